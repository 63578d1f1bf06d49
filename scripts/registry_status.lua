return {
  name = "registry_status",
  description = "The national registry lists the company as active.",
  should_run_for = '(company.country ?? "") != ""',
  weight = 2,
  sources = { "registry" },

  generate_context = function(company, world)
    -- One spelling for each company, so that every submission of it shares a cached answer.
    local id = company.national_id:upper():gsub("[%s%p]", "")
    local reply = world.get("registry", "/companies/{id}", { id = id, country = company.country:upper() })
    return { http_status = reply.status, status = reply.status == 200 and reply.body.status or nil }
  end,

  evaluate_context = function(context)
    if context.http_status == 404 then
      return "negative", "not in the registry"
    elseif not context.status then
      return "inconclusive", "the registry answered " .. context.http_status .. " with no status"
    elseif context.status:upper() == "ACTIVE" then
      return "positive", "active in the registry"
    end
    return "negative", "registry status is " .. context.status
  end,
}
