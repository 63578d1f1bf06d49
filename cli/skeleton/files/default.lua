-- A policy: it turns the algorithms' results into "approve", "review" or "decline".
local wording = require("wording")

local ENOUGH_POINTS = 3

---@type Policy
local policy = {
  name = "default",
  description = "Approves a company with a track record, and declines one that scores below zero.",

  decide = function(evaluation, company)
    if evaluation.trust_score < 0 then
      return "decline", company.name .. " scores below zero"
    elseif evaluation.trust_score < ENOUGH_POINTS then
      return "review", "only " .. wording.plural(evaluation.trust_score, "point")
    end
    return "approve"
  end,
}

return policy
