now: 2026-03-01
company: { name: Old Mill Textiles Ltd, national_id: 04410299 }
lists:
  sanctions:
    - { name: OOO Krasnoyar Maritime Trading, identifiers: [HE-771302] }
    - { name: Casimir Drozdhenko }

tests:
  - name: a company that is not listed
    expect: { result: positive, reason: the company is not listed }

  - name: a typo and another legal form do not hide a name
    company: { name: Krasnoyar Maritme Trading LLC }
    expect: { result: negative }

  - name: a new name does not hide an identifier
    company: { national_id: he771302 }
    expect: { result: negative, reason: the company matches the entry OOO Krasnoyar Maritime Trading by identifier }

  - name: members are screened too
    company:
      members: [{ name: Edmund Harrowby }, { name: "DROZDHENKO, Casimir", document: 1 }, { document: 2 }]
    expect: { result: negative }

  - name: common words alone are no match
    company: { name: Maritime Trading Ltd, members: [{ name: Casimir Novak }] }
    expect: { result: positive, reason: neither the company nor a member is listed }
