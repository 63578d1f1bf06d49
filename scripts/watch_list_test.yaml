now: 2026-03-01
company: { name: Old Mill Textiles Ltd, national_id: 04410299 }
lists:
  sanctions:
    - { name: OOO Krasnoyar Maritime Trading, identifiers: [HE-771302] }
    - { name: Casimir Drozdhenko }
    - { name: Zephyr Petrochemical, kind: company, identifiers: ["54769346"], countries: [RU] }
    - { name: Ilse Brandauer, kind: person, birth_dates: ["1961-04-02"], weak_aliases: [Edmund Harrowby] }
    - { name: Polar Wren, kind: vessel, identifiers: [IMO 9000001] }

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

  - name: every match is reported
    company: { national_id: he771302, members: [{ name: Casimir Drozdhenko }, { name: Zephyr Petrochemical }] }
    expect:
      result: negative
      reason: >-
        the company matches the entry OOO Krasnoyar Maritime Trading by identifier;
        the member Casimir Drozdhenko matches the entry Casimir Drozdhenko by name (1.00);
        the member Zephyr Petrochemical matches the entry Zephyr Petrochemical by name (1.00)

  - name: a weak alias is no match
    company: { members: [{ name: Edmund Harrowby }] }
    expect: { result: positive }

  - name: a ship is neither a company nor a member
    company: { name: Polar Wren, national_id: "9000001", members: [{ name: Polar Wren }] }
    expect: { result: positive }

  - name: a company may be a sole trader
    company: { name: Ilse Brandauer }
    expect: { result: negative }

  - name: a stated kind rules the others out
    company: { name: Ilse Brandauer, kind: company, members: [{ name: Zephyr Petrochemical, kind: Person }] }
    expect: { result: positive }

  - name: a namesake of another age is no match
    company: { members: [{ name: Ilse Brandauer, birth_date: "1990-04-02" }, { name: Ilse Brandauer, birth_date: "1985-07" }] }
    expect: { result: positive }

  - name: an unreadable birth date rules nobody out
    company: { members: [{ name: Ilse Brandauer, birth_date: "02/04/90" }] }
    expect: { result: negative }

  - name: nor does a stand-in for one
    company: { members: [{ name: Ilse Brandauer, birth_date: "1900-01-01" }] }
    expect: { result: negative }

  - name: a foreign company's equal number is not identity
    company: { national_id: "54769346", country: GB }
    expect:
      result: positive
      reason: the company is not listed; the foreign entry Zephyr Petrochemical has an equal number

  - name: in the entry's own country it is
    company: { national_id: "54769346", country: RU }
    expect: { result: negative, reason: the company matches the entry Zephyr Petrochemical by identifier }

  - name: a member of no stated country may be that foreign company
    company: { country: GB, members: [{ name: ZP Holding, document: "54769346" }] }
    expect:
      result: negative
      reason: the member ZP Holding matches the entry Zephyr Petrochemical by identifier, which may be another country's

  - name: an entry that both number and name find is one match
    company: { name: Zephyr Petrochemical, national_id: "54769346" }
    expect: { result: negative, reason: the company matches the entry Zephyr Petrochemical by identifier }

  - name: a long reason is cut, and says so
    company:
      members: [{ document: HE771302 }, { document: HE771302 }, { document: HE771302 }, { document: HE771302 },
        { document: HE771302 }, { document: HE771302 }, { document: HE771302 }, { document: HE771302 },
        { document: HE771302 }, { document: HE771302 }, { document: HE771302 }]
    expect:
      result: negative
      reason: >-
        the member HE771302 matches the entry OOO Krasnoyar Maritime Trading by identifier;
        the member HE771302 matches the entry OOO Krasnoyar Maritime Trading by identifier;
        the member HE771302 matches the entry OOO Krasnoyar Maritime Trading by identifier;
        the member HE771302 matches the entry OOO Krasnoyar Maritime Trading by identifier;
        the member HE771302 matches the entry OOO Krasnoyar Maritime Trading by identifier;
        the member HE771302 matches the entry OOO Krasnoyar Maritime Trading by identifier;
        the member HE771302 matches the entry OOO Krasnoyar Maritime Trading by identifier;
        the member HE771302 matches the entry OOO Krasnoyar Maritime Trading by identifier;
        the member HE771302 matches the entry OOO Krasnoyar Maritime Trading by identifier;
        the member HE771302 matches the entry OOO Krasnoyar Maritime Trading by identifier;
        and 1 more
