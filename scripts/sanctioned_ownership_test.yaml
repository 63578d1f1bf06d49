now: 2026-03-01
lists:
  sanctions:
    - { name: Viktor Blackwater, kind: person }
    - { name: Yelena Marchetti, kind: person, identifiers: [P-4471] }
    - { name: Zephyr Petrochemical FZE, kind: company, identifiers: [FZ-20481], countries: [AE] }
    - { name: Sea Marten, kind: vessel, identifiers: [9187629] }
company: { name: Cobalt Freight Ltd, national_id: C1, country: GB }
stored: []

tests:
  - name: two listed owners with a quarter each
    company:
      members:
        - { name: Viktor Blackwater, share: 25 }
        - { name: Y. M., document: p4471, share: 25 }
        - { name: Ann Lee, share: 50 }
    expect:
      result: negative
      reason: "blocked owners hold 50%; listed among the owners: Viktor Blackwater, Yelena Marchetti"

  - name: half of a half is enough, through a stored company
    stored:
      - name: Alder Holdings
        national_id: A1
        country: GB
        members: [{ name: Viktor Blackwater, share: 50 }, { name: Ann Lee, share: 50 }]
    company:
      members: [{ name: Alder Holdings, document: A1, share: 50 }, { name: Tom Hale, share: 50 }]
    expect: { result: negative }

  - name: a direct share and a blocked company's add up
    company:
      members:
        - { name: Viktor Blackwater, share: 10 }
        - { name: Alder Holdings, share: 40, members: [{ name: Viktor Blackwater, share: 50 }, { name: Ann Lee, share: 50 }] }
        - { name: Tom Hale, share: 50 }
    expect: { result: negative }

  - name: a company that is not blocked passes nothing on
    company:
      members:
        - { name: Alder Holdings, share: 25, members: [{ name: Viktor Blackwater, share: 50 }, { name: Ann Lee, share: 50 }] }
        - { name: Birch Holdings, share: 25, members: [{ name: Viktor Blackwater, share: 25 }, { name: Ann Lee, share: 75 }] }
        - { name: Tom Hale, share: 50 }
    expect: { result: positive, points: 0, reason: blocked owners hold only 25% }

  - name: minority stakes in both owners block nothing
    company:
      members:
        - { name: Alder Holdings, share: 50, members: [{ name: Viktor Blackwater, share: 25 }, { name: Ann Lee, share: 75 }] }
        - { name: Birch Holdings, share: 50, members: [{ name: Viktor Blackwater, share: 25 }, { name: Ann Lee, share: 75 }] }
    expect: { result: positive, reason: no owner is blocked }

  - name: companies that hold each other do not block each other
    stored:
      - name: Alder Holdings
        national_id: A1
        country: GB
        members: [{ name: Cobalt Freight Ltd, document: C1, share: 60 }, { name: Viktor Blackwater, share: 40 }]
    company:
      members: [{ name: Alder Holdings, document: A1, share: 60 }, { name: Tom Hale, share: 40 }]
    expect: { result: positive }

  - name: a holding company whose owners are unknown clears nobody
    company:
      members: [{ name: Alder Holdings, kind: company, document: A1, share: 100 }]
    expect: { result: inconclusive, reason: "blocked owners hold 0%, and with those that are unknown could hold 100%" }

  - name: a listed company's number counts in its own country
    company:
      members: [{ name: ZPC, document: FZ-20481, country: AE, share: 100 }]
    expect: { result: negative }

  - name: and in no other
    company:
      members: [{ name: ZPC, document: FZ-20481, country: GB, share: 100 }]
    expect: { result: positive }

  - name: an owner with a listed number and no country clears nobody
    company:
      members: [{ name: Alder Holdings, share: 100, members: [{ name: ZPC, document: FZ-20481, share: 100 }] }]
    expect: { result: inconclusive }

  - name: nor does one who cannot be screened
    company:
      members: [{ name: Alder Holdings, share: 100, members: [{ full_name: Viktor Blackwater, share: 100 }] }]
    expect: { result: inconclusive }

  - name: nor a ring that nobody outside it holds
    stored:
      - { name: Alder Holdings, national_id: A1, country: GB, members: [{ name: Cobalt, document: C1, share: 100 }] }
    company:
      members: [{ name: Alder Holdings, document: A1, share: 100 }]
    expect: { result: inconclusive }

  - name: a sole trader is no ring
    company:
      members: [{ name: Ann Lee, document: C1, share: 100 }]
    expect: { result: positive }

  - name: an owner is screened under the name that it was stored with
    stored:
      - { name: Zephyr Petrochemical, national_id: Z1, country: GB, members: [{ name: Ann Lee, share: 100 }] }
    company:
      members: [{ name: ZP Holdings, document: Z1, share: 100 }]
    expect: { result: negative }

  - name: and under every name that its document comes with
    company:
      members:
        - { name: Tom Hale, document: P22, share: 1 }
        - { name: Alder Holdings, share: 99, members: [{ name: Viktor Blackwater, document: P22, share: 100 }] }
    expect: { result: negative }

  - name: a person stays one though a company has the same number
    stored:
      - { name: Corner Bakery, national_id: "12345678", country: GB, members: [{ name: Ann Lee, share: 100 }] }
    company:
      members: [{ name: Viktor Blackwater, kind: person, document: "12345678", share: 100 }]
    expect: { result: negative }

  - name: a nested document that was sent as a number is looked up
    lists:
      sanctions: [{ name: Yelena Marchetti, kind: person, identifiers: ["7724244406"] }]
    company:
      members: [{ name: Alder Holdings, share: 100, members: [{ name: Y. M., document: 7724244406, share: 100 }] }]
    expect: { result: negative }

  - name: a ship's number is of another register
    company:
      members: [{ name: Ann Lee, document: 9187629, share: 100 }]
    expect: { result: positive }

  - name: the company is listed itself
    company: { name: Zephyr Petrochemical, members: [{ name: Ann Lee, share: 100 }] }
    expect: { result: negative, reason: the company itself matches the entry Zephyr Petrochemical FZE }

  - name: no members, no owners
    expect: { selected: false }
