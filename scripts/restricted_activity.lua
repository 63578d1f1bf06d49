-- Whole words in English, Portuguese and Spanish, without case or accents: "Cassino" counts, "Montecassino" does not.
local RESTRICTED = {
  gambling = { "casino", "casinos", "cassino", "betting", "gambling", "apostas", "apuestas", "jogos de azar" },
  weapons = { "firearm", "firearms", "weapons", "ammunition", "armas", "municoes", "municiones" },
  ["high-cost lending"] = { "payday", "pawn", "pawnshop", "pawnbroker", "pawnbroking", "penhor", "penhores" },
  tobacco = { "tobacco", "tabaco", "tabacaria" },
}

return {
  name = "restricted_activity",
  description = "The business description names no restricted activity.",
  should_run_for = 'trim(company.business_description ?? "") != ""',
  weight = 2,

  generate_context = function(company)
    return { description = company.business_description }
  end,

  evaluate_context = function(context)
    local words = " " .. text.fold(context.description):gsub("%W+", " ") .. " "
    for activity, terms in pairs(RESTRICTED) do
      for _, term in ipairs(terms) do
        if text.contains(words, " " .. term .. " ") then
          return "negative", activity .. ': the description says "' .. term .. '"'
        end
      end
    end
    return "positive", "no restricted activity"
  end,
}
