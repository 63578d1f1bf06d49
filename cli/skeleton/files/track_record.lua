-- An algorithm: it looks at one side of a company, and gives a result or points.
local wording = require("wording")

local MOST_POINTS = 5

---@type Algorithm
local algorithm = {
  name = "track_record",
  description = "A point for each year in business, up to five.",
  should_run_for = "company.incorporated_on != nil",

  -- Gathers what the decision needs. What it returns is stored, so that the decision can be replayed.
  generate_context = function(company, world)
    return { years = date.years_between(company.incorporated_on, world.today) }
  end,

  -- Decides from the context alone: "positive", "negative", "inconclusive" or points, and then a reason.
  evaluate_context = function(context)
    if context.years < 1 then
      return "negative", "less than a year in business"
    end
    return math.min(context.years, MOST_POINTS), wording.plural(context.years, "year") .. " in business"
  end,
}

return algorithm
