-- This algorithm's own verdict costs a company one point. Only scores below that count, so distrust does not spread by itself.
local DISTRUSTED_BELOW = -1

return {
  name = "linked_companies",
  description = "No company that shares a member with this one has a bad score.",
  should_run_for = "len(company.members) > 0",
  links = true,

  generate_context = function(company, world)
    local links = world.links()
    local context = { linked = #links.companies, nominees = #links.crowded, truncated = links.truncated }
    context.anonymous = links.unidentified == #company.members or nil
    for _, other in ipairs(links.companies) do
      -- One that came at the same time is pending, with the score of its runs that use no links. That is enough here.
      if other.unscored and not context.unscored then
        context.unscored = other.name
      end
      if not context.worst or other.trust_score < context.worst.trust_score then
        context.worst = { name = other.name, trust_score = other.trust_score }
      end
    end
    return context
  end,

  evaluate_context = function(context)
    if context.worst and context.worst.trust_score < DISTRUSTED_BELOW then
      return "negative", "shares a member with " .. context.worst.name .. ", which scores " .. context.worst.trust_score
    elseif context.unscored then
      return "inconclusive", "shares a member with " .. context.unscored .. ", which has no full score"
    elseif context.anonymous then
      return "inconclusive", "no member has a document by which to find links"
    elseif context.truncated then
      return "inconclusive", "too many links to check them all"
    elseif context.nominees > 0 then
      return "inconclusive", "a member serves too many companies to check, as a nominee would"
    end
    return "positive", context.linked == 0 and "no linked company" or "no linked company has a bad score"
  end,
}
