now: 2026-03-01T12:00:00Z
company: { name: Vellmann Logistik GmbH, national_id: HRB88213, email: post@vellmann.example, phone: "+49 40 5550142" }

tests:
  - name: three others with the email, however it is typed
    stored:
      - { name: A, national_id: 1, email: POST@vellmann.example }
      - { name: B, national_id: 2, email: " post@vellmann.example" }
      - { name: C, national_id: 3, email: post@vellmann.example, submitted_at: 2026-02-28T13:00:00Z }
    expect: { result: negative, reason: 3 other companies have applied with the same email in 24h }

  - name: its own earlier tries and those of last week are no run
    stored:
      - { name: Vellmann Logistik GmbH, national_id: HRB88213, email: post@vellmann.example }
      - { name: A, national_id: 1, email: post@vellmann.example }
      - { name: B, national_id: 2, email: post@vellmann.example }
      - { name: C, national_id: 3, email: post@vellmann.example, submitted_at: 2026-02-22 }
    expect: { result: positive, points: 0 }

  - name: an address counts as a whole
    company: { address: { street: 1 Kai, city: Hamburg } }
    stored:
      - { name: A, national_id: 1, address: { street: 1 KAI, city: Hamburg } }
      - { name: B, national_id: 2, address: { city: Hamburg, street: 1 Kai } }
      - { name: C, national_id: 3, address: { city: Hamburg, street: 1 Kai } }
      - { name: D, national_id: 4, address: { city: Hamburg, street: 2 Kai } }
    expect: { result: negative, reason: 3 other companies have applied with the same address in 24h }

  - name: a count that was cut short clears nobody
    stored: []
    counts:
      phone: { 24h: { submissions: 10000, companies: 1, truncated: true } }
    expect: { result: inconclusive }

  - name: nothing to count
    company: { email: null, phone: null }
    expect: { selected: false }
