-- Only runtime 1 can run this top level.
assert(names.similarity("Ben Hallam", "HALLAM, Benjamin", "anything") < names.MATCH)

return {
  name = "bound",
  should_run_for = "true",
  generate_context = function(company) return { score = names.similarity(company.name, company.listed) } end,
  evaluate_context = function(context) return "inconclusive", tostring(context.score) end,
}
