now: 2026-03-01
company: { name: Old Mill Textiles Ltd, national_id: 04410299 }

tests:
  - name: a year to the day is enough
    company: { incorporated_on: 2025-03-01 }
    expect: { result: positive, reason: incorporated 1 year ago }

  - name: a day less is not
    company: { incorporated_on: 2025-03-02 }
    expect: { result: negative, reason: incorporated only 364 days ago }

  - name: a date in the future
    company: { incorporated_on: 2026-03-02 }
    expect: { result: negative, reason: "the date of incorporation, 2026-03-02, is in the future" }

  - name: an ambiguous date is not guessed at
    company: { incorporated_on: 01/02/2020 }
    expect: { result: inconclusive }

  - name: no date, no run
    expect: { selected: false }
