now: 2026-03-01
company:
  name: Vellmann Logistik GmbH
  national_id: HRB88213
  members: [{ name: Oskar Vellmann, document: DE-70112458 }]

tests:
  - name: the worst neighbour decides
    links:
      companies: [{ name: Good, trust_score: 17 }, { name: Bad, trust_score: -3 }, { name: Fair, trust_score: 2 }]
    expect: { result: negative, reason: "shares a member with Bad, which scores -3" }

  - name: a neighbour that lost only this algorithm's point is not bad
    links:
      companies: [{ name: Fair, trust_score: -1 }]
    expect: { result: positive, reason: no linked company has a bad score }

  - name: a sibling of the same request is judged by the score that it has so far
    links:
      companies: [{ name: Sibling, trust_score: -10, pending: true }]
    expect: { result: negative }

  - name: a neighbour with no full score is not taken for a good one
    links:
      companies: [{ name: Slow, trust_score: 3, pending: true, unscored: true }]
    expect: { result: inconclusive, reason: "shares a member with Slow, which has no full score" }

  - name: a placeholder links nothing, and proves nothing
    company: { members: [{ name: Oskar Vellmann, document: N/A }] }
    stored:
      - { name: Bad, national_id: 1, trust_score: -3, members: [{ name: Ann Lee, document: N/A }] }
    expect: { result: inconclusive, reason: no member has a document by which to find links }

  - name: a nominee hides the real links
    links: { crowded: [DE70112458] }
    expect: { result: inconclusive }

  - name: links that were cut short clear nobody
    links: { truncated: true }
    expect: { result: inconclusive }

  - name: no members, no links
    company: { members: [] }
    expect: { selected: false }
