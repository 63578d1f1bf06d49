# The tests of track_record.lua. What stands above `tests` is shared by all of them.
now: 2026-03-01
company: { name: Old Mill Textiles Ltd, national_id: 04410299 }

tests:
  - name: a point for each year
    company: { incorporated_on: 2023-01-15 }
    expect: { points: 3, reason: 3 years in business }

  - name: no more than five
    company: { incorporated_on: 1990-06-01 }
    expect: { points: 5 }

  - name: a new company is negative
    company: { incorporated_on: 2025-09-01 }
    expect: { result: negative }

  - name: no date, no run
    expect: { selected: false }
