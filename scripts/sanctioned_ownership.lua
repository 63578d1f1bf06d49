-- OFAC's 50 percent rule: a company is blocked when listed or blocked owners together hold half of it or more.
-- Shares are not multiplied along a chain: an owner that is blocked counts with all that it holds.
local LIST = "sanctions"
local HALF = 50 - 1e-6 -- so that 16.7 + 16.6 + 16.7 is half, whatever binary fractions make of it
local MOST_IN_REASON = 10

-- Registers number their companies alike, so a company's number counts only in a country of the entry.
local function may_be(party, entry)
  if entry.kind == "vessel" or entry.kind == "aircraft" then
    return false
  elseif entry.kind ~= "company" or not (entry.countries and party.country) or #party.document >= 20 then
    return true
  end
  for _, country in ipairs(entry.countries) do
    if country == party.country or not country:match("^%u%u$") then
      return true
    end
  end
  return false
end

-- A date that is unreadable, or a stand-in for "not known", must rule nobody out.
local function birth_date_of(party, today)
  local given = party.birth_date
  local born = given and (given:match("^%d%d%d%d$") or date.parse(given) or date.parse(given .. "-01") and given)
  return born and born >= "1901" and born < today and born or nil
end

-- Takes a party, or one of its aliases.
local function named_as(party, world)
  local kind = (party.kind == "person" or party.kind == "company") and party.kind or { "person", "company" }
  local options = { kind = kind, birth_date = birth_date_of(party, world.today), limit = 100 }
  local hit = party.name ~= "" and world.search(LIST, party.name, options)[1]
  return hit and hit.name or nil
end

-- Gives the name of the entry that a party matches, or else nil and whether it may be listed all the same.
local function listed_as(party, world)
  local doubtful = party.name == "" and not party.document and not party.aliases
  for _, entry in ipairs(party.document and world.lookup(LIST, party.document) or {}) do
    if may_be(party, entry) then
      return entry.name
    end
    local country_known = party.id == 1 or party.country_stated or party.stored
    doubtful = doubtful or entry.kind == "company" and not country_known
  end
  local entry = named_as(party, world)
  for _, alias in ipairs(party.aliases or {}) do
    entry = entry or named_as(alias, world)
  end
  return entry, doubtful or party.cut_short and party.aliases ~= nil
end

-- Nobody is known to hold what only goes round a ring. A sole trader who is their own member is no ring.
local function lost_in_rings(owners)
  for _, holding in ipairs(owners.cyclic and owners.holdings or {}) do
    if holding.owner == holding.owned and holding.share == 100 then
      return 0
    end
  end
  return owners.cyclic and owners.unknown_share or 0
end

-- Spreads blocking from the listed parties to what they hold, and gives how much of each party the blocked hold.
-- At worst, every share that nobody is known to hold is a blocked owner's too.
local function spread(owners, listed, at_worst)
  local holds, held, blocked, queue = {}, {}, {}, {}
  for _, holding in ipairs(owners.holdings) do
    holds[holding.owner] = holds[holding.owner] or {}
    table.insert(holds[holding.owner], holding)
  end
  local function add(id, share)
    held[id] = (held[id] or 0) + share
    if not blocked[id] and (listed[id] or held[id] >= HALF) then
      blocked[id] = true
      table.insert(queue, id)
    end
  end
  for id, party in ipairs(owners.parties) do
    add(id, at_worst and party.undeclared or 0)
  end
  for _, id in ipairs(queue) do -- which grows meanwhile
    for _, holding in ipairs(holds[id] or {}) do
      add(holding.owned, holding.share or 0)
    end
  end
  return blocked, held
end

return {
  name = "sanctioned_ownership",
  description = "Listed owners do not hold half of the company, directly or through the companies that they hold.",
  should_run_for = "len(company.members) > 0",
  weight = 25, -- more than all the other starters together, watch_list included
  lists = { "sanctions" },
  links = true,

  generate_context = function(company, world)
    local owners, listed, suspects = world.owners(), {}, {}
    local context = { listed = {}, blocked = {}, truncated = owners.truncated }
    for id, party in ipairs(owners.parties) do
      local entry, doubtful = listed_as(party, world)
      listed[id], suspects[id] = entry, entry or doubtful
      if listed[id] then
        table.insert(context.listed, { party = id, name = party.name, entry = listed[id] })
      end
    end
    local blocked, held = spread(owners, listed, false)
    for id, party in ipairs(owners.parties) do
      if blocked[id] and not listed[id] then
        table.insert(context.blocked, { party = id, name = party.name, held = held[id] })
      end
    end
    local _, held_at_worst = spread(owners, suspects, true)
    context.held, context.held_at_worst = held[1], math.max(held_at_worst[1], lost_in_rings(owners))
    return context
  end,

  evaluate_context = function(context)
    local entries = {}
    for i = 1, math.min(#context.listed, MOST_IN_REASON) do
      entries[i] = context.listed[i].entry
    end
    local function percent(share)
      return math.round(share * 100) / 100 .. "%"
    end
    if context.held >= HALF then
      return "negative",
        "blocked owners hold " .. percent(context.held) .. "; listed among the owners: " .. table.concat(entries, ", ")
    elseif context.listed[1] and context.listed[1].party == 1 then
      return "negative", "the company itself matches the entry " .. entries[1]
    elseif context.held_at_worst >= HALF then
      return "inconclusive", "blocked owners hold " .. percent(context.held) .. ", and with those that are unknown could hold "
        .. percent(context.held_at_worst)
    end
    -- Clean owners earn nothing, or they would outweigh a match of watch_list.
    return 0, context.held > 0 and "blocked owners hold only " .. percent(context.held) or "no owner is blocked"
  end,
}
