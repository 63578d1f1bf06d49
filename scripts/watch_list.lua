-- An identifier is certain, so it is tried before the name.
local function screen(world, name, identifier)
  local entry = identifier and identifier ~= "" and world.lookup("sanctions", identifier)[1]
  if entry then
    return { subject = name or identifier, entry = entry.name, by = "identifier" }
  end
  entry = name and name ~= "" and world.search("sanctions", name, { limit = 1 })[1]
  if entry then
    return { subject = name, entry = entry.name, by = "name", score = entry.score }
  end
  return nil
end

return {
  name = "watch_list",
  description = "Neither the company nor any member is on the sanctions list.",
  should_run_for = "true",
  weight = 10, -- more than all the other starters together, so no good record outweighs a match
  lists = { "sanctions" },

  generate_context = function(company, world)
    local context = { company = screen(world, company.name, company.national_id), screened = #company.members }
    for _, member in ipairs(company.members) do
      context.member = context.member or screen(world, member.name, member.document)
    end
    return context
  end,

  evaluate_context = function(context)
    local match = context.company or context.member
    if not match then
      return "positive", context.screened == 0 and "the company is not listed" or "neither the company nor a member is listed"
    end
    local who = context.company and "the company" or "the member " .. match.subject
    local how = match.score and string.format("by name (%.2f)", match.score) or "by identifier"
    return "negative", who .. " matches the entry " .. match.entry .. " " .. how
  end,
}
