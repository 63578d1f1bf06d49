local LIST = "sanctions"
local MOST_MATCHES = 100 -- for one subject; the most that a search gives
local MOST_IN_REASON = 10 -- the context has them all
local LEI_LENGTH = 20 -- a number this long is unique in the world

-- A member may be a company, and a company a sole trader, so the kind is never inferred.
local PERSON_OR_COMPANY = { "person", "company" }

local function stated(value)
  return type(value) == "string" and value ~= "" and value or nil
end

local function kind_of(party)
  local kind = stated(party.kind) and party.kind:lower()
  return (kind == "person" or kind == "company" or kind == "vessel" or kind == "aircraft") and kind or nil
end

-- A date that is unreadable, or a stand-in for "not known", must rule nobody out.
local function birth_date_of(party, today)
  local given = stated(party.birth_date)
  local born = given and (given:match("^%d%d%d%d$") or date.parse(given) or date.parse(given .. "-01") and given)
  return born and born >= "1901" and born < today and born or nil
end

-- Registers number their companies alike. A number is foreign only if all the entry's countries are known to be others.
local function is_foreign(entry, country)
  if not (entry.countries and country and country:match("^%u%u$")) then
    return false
  end
  for _, listed in ipairs(entry.countries) do
    if listed == country or not listed:match("^%u%u$") then
      return false
    end
  end
  return true
end

-- Lists that older releases stored may have no ids.
local function key_of(entry)
  return entry.id .. " " .. entry.name
end

-- Adds the matches of the company, or of one member, to the context.
local function screen(context, world, company, member)
  local party = member or company
  local name, identifier = stated(party.name), stated(party[member and "document" or "national_id"])
  local kind, found = kind_of(party), {}

  local function match(entry, by)
    return { member = member ~= nil, subject = name or identifier, entry = entry.name, entry_id = entry.id, by = by }
  end

  for _, entry in ipairs(identifier and world.lookup(LIST, identifier) or {}) do
    local is_craft = entry.kind == "vessel" or entry.kind == "aircraft"
    local is_national = #identifier < LEI_LENGTH
    local may_be_person = member and entry.kind ~= "company" -- who may hold the documents of several countries
    if is_craft and entry.kind ~= kind then
      -- Its number is of another register altogether.
    elseif is_national and is_foreign(entry, stated(party.country)) and not may_be_person then
      -- Only its name can make it a match.
      table.insert(context.foreign_numbers, match(entry, "identifier"))
    else
      local hit = match(entry, "identifier")
      hit.doubtful = is_national and is_foreign(entry, stated(party.country) or stated(company.country)) or nil
      table.insert(context.matches, hit)
      found[key_of(entry)] = true
    end
  end

  local born = birth_date_of(party, world.today)
  local options = { kind = kind or PERSON_OR_COMPANY, birth_date = born, limit = MOST_MATCHES }
  for _, entry in ipairs(name and world.search(LIST, name, options) or {}) do
    if not found[key_of(entry)] then
      local hit = match(entry, "name")
      hit.score, hit.why = entry.score, entry.why
      table.insert(context.matches, hit)
    end
    context.truncated = context.truncated or entry.truncated
  end
end

local function describe(match)
  local who = match.member and "the member " .. match.subject or "the company"
  local how = match.score and string.format("by name (%.2f)", match.score) or "by identifier"
  local entry = match.entry ~= "" and match.entry or match.entry_id
  local doubt = match.doubtful and ", which may be another country's" or ""
  return who .. " matches the entry " .. entry .. " " .. how .. doubt
end

return {
  name = "watch_list",
  description = "Neither the company nor any member is on the sanctions list.",
  should_run_for = "true",
  weight = 10, -- more than all the other starters together, so no good record outweighs a match
  lists = { "sanctions" },

  generate_context = function(company, world)
    local context = { matches = {}, foreign_numbers = {}, screened = #company.members }
    screen(context, world, company)
    for _, member in ipairs(company.members) do
      screen(context, world, company, member)
    end
    return context
  end,

  evaluate_context = function(context)
    if #context.matches == 0 then
      local reason = context.screened == 0 and "the company is not listed"
        or "neither the company nor a member is listed"
      local foreign = context.foreign_numbers[1]
      if foreign then
        reason = reason .. "; the foreign entry " .. foreign.entry .. " has an equal number"
      end
      return "positive", reason
    end
    local parts = {}
    for i = 1, math.min(#context.matches, MOST_IN_REASON) do
      parts[i] = describe(context.matches[i])
    end
    if #context.matches > #parts then
      table.insert(parts, "and " .. (context.truncated and "over " or "") .. #context.matches - #parts .. " more")
    end
    return "negative", table.concat(parts, "; ")
  end,
}
