now: 2026-03-01
company: { name: Old Mill Textiles Ltd, national_id: 04410299 }

tests:
  - name: rounded thirds add up
    company:
      members: [{ document: 1, share: 33.34 }, { document: 2, share: 33.34 }, { document: 3, share: 33.34 }]
    expect: { result: positive, reason: "every member is identified, and 100% is accounted for" }

  - name: shares are optional
    company:
      members: [{ name: Edmund Harrowby, document: 1 }]
    expect: { result: positive, reason: every member is identified }

  - name: more than a quarter is unexplained
    company:
      members: [{ document: 1, share: 60 }]
    expect: { result: negative, reason: declared shares add up to 60% }

  - name: one document in two spellings
    company:
      members: [{ document: gb-123, share: 50 }, { document: GB 123, share: 50 }]
    expect: { result: negative, reason: a member is listed twice }

  - name: a member with no document
    company:
      members: [{ name: Edmund Harrowby }]
    expect: { result: negative, context: { unidentified: 1 } }

  - name: no members, no run
    expect: { selected: false }
