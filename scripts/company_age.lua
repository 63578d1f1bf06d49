local LEAST_YEARS = 1

return {
  name = "company_age",
  description = "The company was incorporated at least a year ago.",
  should_run_for = "company.incorporated_on != nil",

  generate_context = function(company, world)
    return { incorporated_on = tostring(company.incorporated_on), today = world.today }
  end,

  evaluate_context = function(context)
    local incorporated, problem = date.parse(context.incorporated_on)
    if not incorporated then
      return "inconclusive", problem
    end
    if incorporated > context.today then
      return "negative", "the date of incorporation, " .. incorporated .. ", is in the future"
    end
    local years = date.years_between(incorporated, context.today)
    if years < LEAST_YEARS then
      return "negative", "incorporated only " .. date.days_between(incorporated, context.today) .. " days ago"
    end
    return "positive", "incorporated " .. years .. (years == 1 and " year ago" or " years ago")
  end,
}
