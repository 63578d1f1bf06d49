-- The policy for submissions that name none. It runs every live algorithm, and any that fails forces a review.
-- To decide without a check that is down, name it: optional = { "registry_status" }.

-- A match may be a namesake, so a person always looks at it, whatever else is wrong.
local SCREENING = { "watch_list", "sanctioned_ownership" }
-- No analyst can mend these.
local FATAL = { "check_digits", "registry_status" }

local function first_negative(evaluation, names)
  for _, name in ipairs(names) do
    if evaluation.results[name] == "negative" then
      return evaluation.runs[name].reason
    end
  end
end

return {
  name = "default",
  description = "Approve a company that passes every check, decline one that does not exist, and review the rest.",
  recheck_after_days = 365,

  decide = function(evaluation)
    local match = first_negative(evaluation, SCREENING)
    if match then
      return "review", match
    elseif not evaluation.results.watch_list then
      return "review", "the company was not screened"
    end
    local fatal = first_negative(evaluation, FATAL)
    if fatal then
      return "decline", fatal
    end
    for name, result in pairs(evaluation.results) do
      if result ~= "positive" then
        return "review", evaluation.runs[name].reason
      end
    end
    return "approve", "every check passed"
  end,
}
