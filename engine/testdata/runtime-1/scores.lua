-- Scores that runtime 2 changed, in every place where a script can ask for one.
local at_top = names.similarity("Ben Hallam", "HALLAM, Benjamin")

return {
  name = "scores",
  should_run_for = at_top < names.MATCH and "company.national_id != '3'" or "company.national_id != '2'",
  weight = at_top < names.MATCH and 2 or 3,

  generate_context = function(company)
    return { at_top = at_top, score = names.similarity(company.name, company.listed, { kind = "person" }) }
  end,

  evaluate_context = function(context)
    log(names.similarity("Samuel Banks", "BANKS, Samuel Peter"))
    return context.score >= names.MATCH and "negative" or "positive", tostring(context.score)
  end,
}
