now: 2026-03-01
company: { name: Padaria Aurora Ltda, national_id: 11.222.333/0001-81, country: BR }

tests:
  - name: a CNPJ is valid with or without punctuation
    expect: { result: positive, reason: valid CNPJ }

  - name: a CNPJ may hold letters
    company: { national_id: 12.abc.345/01de-35 }
    expect: { result: positive }

  - name: a wrong check digit
    company: { national_id: 11.222.333/0001-82 }
    expect: { result: negative, reason: 11.222.333/0001-82 is not a valid CNPJ }

  - name: one digit repeated adds up, but is no CNPJ
    company: { national_id: 00000000000000 }
    expect: { result: negative }

  - name: an ABN
    company: { country: AU, national_id: 51 824 753 556 }
    expect: { result: positive, reason: valid ABN }

  - name: an ABN that is too short
    company: { country: AU, national_id: 51 824 753 }
    expect: { result: negative }

  - name: an LEI is checked beside the national id
    company: { lei: 5493001KJTIIGC8Y1R12 }
    expect: { result: positive, reason: valid CNPJ and LEI }

  - name: an LEI is checked in any country
    company: { country: GB, lei: 5493001KJTIIGC8Y1R }
    expect: { result: negative }

  - name: there is nothing to check elsewhere
    company: { country: GB }
    expect: { selected: false }
