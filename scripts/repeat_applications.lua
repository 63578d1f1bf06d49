local WINDOW = "24h"
local FIELDS = { "email", "phone", "address" } -- a nested field is written "contact.email"
local MOST_OTHERS = 2 -- an accountant may apply for a client or two in a day

return {
  name = "repeat_applications",
  description = "Few other companies have applied in the last day with the same email, phone or address.",
  should_run_for = "company.email != nil or company.phone != nil or company.address != nil",
  counts = FIELDS,

  generate_context = function(company, world)
    local context = {}
    for _, field in ipairs(FIELDS) do
      context[field] = world.count(field, WINDOW)
    end
    return context
  end,

  evaluate_context = function(context)
    for _, field in ipairs(FIELDS) do
      local count = context[field]
      if count.companies > MOST_OTHERS then
        return "negative", count.companies .. " other companies have applied with the same " .. field .. " in " .. WINDOW
      elseif count.truncated then
        return "inconclusive", "too many applications with the same " .. field .. " to count them all"
      end
    end
    -- Details of its own are no merit, so they earn nothing.
    return 0, "no run of applications with the same email, phone or address"
  end,
}
