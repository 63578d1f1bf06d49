# The tests of default.lua. `runs` gives each algorithm's result or points.
company: { name: Old Mill Textiles Ltd, national_id: 04410299 }

tests:
  - name: enough points are approved
    runs: { track_record: 3 }
    expect: { decision: approve }

  - name: a few are reviewed
    runs: { track_record: 1 }
    expect: { decision: review, reason: only 1 point }

  - name: a score below zero is declined
    runs: { track_record: negative }
    expect: { decision: decline }
