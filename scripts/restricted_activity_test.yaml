now: 2026-03-01
company: { name: Lucky Heron Leisure Ltd, national_id: 09911204 }

tests:
  - name: a restricted word
    company: { business_description: "Online CASINO, and bingo" }
    expect: { result: negative, reason: 'gambling: the description says "casino"' }

  - name: accents do not hide one
    company: { business_description: Comércio varejista de munições }
    expect: { result: negative }

  - name: part of a word is not one
    company: { business_description: Salmon spawning at Montecassino }
    expect: { result: positive }

  - name: a blank description is none
    company: { business_description: " " }
    expect: { selected: false }
