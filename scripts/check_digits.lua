-- Brazil's CNPJ. Since 2026 its first twelve places may hold letters, each worth its ASCII code less 48.
local function is_cnpj(id)
  if #id ~= 14 or not id:match("^%w+%d%d$") or id == id:sub(1, 1):rep(14) then
    return false
  end
  for last = 12, 13 do
    local sum = 0
    for place = 1, last do
      sum = sum + (id:byte(place) - 48) * (2 + (last - place) % 8)
    end
    local remainder = sum % 11
    if id:byte(last + 1) - 48 ~= (remainder < 2 and 0 or 11 - remainder) then
      return false
    end
  end
  return true
end

local ABN_WEIGHTS = { 10, 1, 3, 5, 7, 9, 11, 13, 15, 17, 19 }

-- The Australian Business Number.
local function is_abn(id)
  if #id ~= 11 or not id:match("^%d+$") then
    return false
  end
  local sum = -ABN_WEIGHTS[1] -- the first digit counts for one less
  for place, weight in ipairs(ABN_WEIGHTS) do
    sum = sum + tonumber(id:sub(place, place)) * weight
  end
  return sum % 89 == 0
end

-- The Legal Entity Identifier: ISO 7064 MOD 97-10, with A to Z standing for 10 to 35.
local function is_lei(id)
  if #id ~= 20 or not id:match("^%w+%d%d$") then
    return false
  end
  local remainder = 0
  for character in id:gmatch(".") do
    local value = tonumber(character, 36)
    remainder = (remainder * (value < 10 and 10 or 100) + value) % 97
  end
  return remainder == 1
end

local CHECKS = { CNPJ = is_cnpj, ABN = is_abn, LEI = is_lei }
local NATIONAL_SCHEMES = { BR = "CNPJ", AU = "ABN" }

return {
  name = "check_digits",
  description = "The company's CNPJ, ABN or LEI has the right check digits.",
  should_run_for = 'upper(company.country ?? "") in ["BR", "AU"] || (company.lei ?? "") != ""',
  weight = 2,

  generate_context = function(company)
    local identifiers = {}
    local scheme = NATIONAL_SCHEMES[(company.country or ""):upper()]
    if scheme then
      table.insert(identifiers, { scheme = scheme, value = company.national_id })
    end
    if (company.lei or "") ~= "" then
      table.insert(identifiers, { scheme = "LEI", value = company.lei })
    end
    return { identifiers = identifiers }
  end,

  evaluate_context = function(context)
    local schemes = {}
    for _, identifier in ipairs(context.identifiers) do
      local bare = identifier.value:upper():gsub("[%s%p]", "")
      if not CHECKS[identifier.scheme](bare) then
        return "negative", identifier.value .. " is not a valid " .. identifier.scheme
      end
      table.insert(schemes, identifier.scheme)
    end
    return "positive", "valid " .. table.concat(schemes, " and ")
  end,
}
