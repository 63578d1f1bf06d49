-- Whoever holds a quarter is a beneficial owner, so no more than that may go unexplained.
local LEAST_DECLARED = 75

return {
  name = "ownership",
  description = "The members are identified, none is listed twice, and their shares account for the company.",
  should_run_for = "len(company.members) > 0",

  generate_context = function(company)
    local context, seen = { unidentified = 0, repeated = 0 }, {}
    for _, member in ipairs(company.members) do
      local document = (member.document or ""):upper():gsub("[%s%p]", "")
      if document == "" then
        context.unidentified = context.unidentified + 1
      elseif seen[document] then
        context.repeated = context.repeated + 1
      end
      seen[document] = true
      if member.share then
        context.declared = (context.declared or 0) + member.share
      end
    end
    return context
  end,

  evaluate_context = function(context)
    if context.unidentified > 0 then
      return "negative", "members with no document: " .. context.unidentified
    elseif context.repeated > 0 then
      return "negative", "a member is listed twice"
    elseif not context.declared then
      return "positive", "every member is identified"
    end
    local declared = math.round(context.declared) -- three thirds of 33.34 are no fraud
    if declared < LEAST_DECLARED or declared > 100 then
      return "negative", "declared shares add up to " .. declared .. "%"
    end
    return "positive", "every member is identified, and " .. declared .. "% is accounted for"
  end,
}
