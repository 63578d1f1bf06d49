now: 2026-03-01
company: { name: Padaria Aurora Ltda, national_id: 11.222.333/0001-81, country: br }

tests:
  - name: an active company
    calls:
      - get: registry
        path: /companies/{id}
        params: { id: "11222333000181", country: BR }
        reply: { body: { status: Active } }
    expect: { result: positive, reason: active in the registry }

  - name: any other status
    calls: [{ get: registry, path: "/companies/{id}", reply: { body: { status: DISSOLVED } } }]
    expect: { result: negative, reason: registry status is DISSOLVED }

  - name: a company that the registry does not know
    calls: [{ get: registry, path: "/companies/{id}", reply: { status: 404 } }]
    expect: { result: negative, reason: not in the registry }

  - name: an answer with no status decides nothing
    calls: [{ get: registry, path: "/companies/{id}", reply: { status: 400 } }]
    expect: { result: inconclusive }

  - name: an outage fails the run
    calls: [{ get: registry, path: "/companies/{id}", error: timed out }]
    expect: { error: timed out }

  - name: no country, no registry
    company: { country: "" }
    expect: { selected: false }
