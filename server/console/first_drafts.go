package console

// What the editor holds before anything is written. Each script passes its tests.
var (
	firstAlgorithm = editorPage{Source: `return {
  name = "headcount",
  description = "The company has at least five employees.",
  should_run_for = "company.employees != nil",

  -- Gathers what the decision needs. What it returns is stored with the evaluation.
  generate_context = function(company, world)
    return { employees = company.employees }
  end,

  -- Decides from the context alone: "positive", "negative", "inconclusive" or points, with a reason.
  evaluate_context = function(context)
    if context.employees >= 5 then
      return "positive", context.employees .. " employees"
    end
    return "negative", "only " .. context.employees .. " employees"
  end,
}
`, Tests: `# What stands above "tests" is shared by all of them.
now: 2026-03-01
company: { name: Acme Ltd, national_id: 01234567 }

tests:
  - name: five employees are enough
    company: { employees: 5 }
    expect: { result: positive, reason: 5 employees }

  - name: four are too few
    company: { employees: 4 }
    expect: { result: negative }
`}

	firstPolicy = editorPage{Policy: true, Source: `return {
  name = "default",
  description = "Declines a company that scores below zero.",

  -- Turns the algorithms' results into "approve", "review" or "decline", with a reason.
  decide = function(evaluation, company)
    if evaluation.trust_score < 0 then
      return "decline", "the score is " .. evaluation.trust_score
    end
    return evaluation.complete and "approve" or "review"
  end,
}
`, Tests: `# "runs" gives each algorithm's result or points.
company: { name: Acme Ltd, national_id: 01234567 }

tests:
  - name: a good score is approved
    runs: { headcount: positive }
    expect: { decision: approve }

  - name: a score below zero is declined
    runs: { headcount: negative }
    expect: { decision: decline }
`}
)
