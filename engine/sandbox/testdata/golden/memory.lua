-- The log shows how far the memory lasts, and so pins the prices.
return {
  name = "memory",
  should_run_for = "true",

  generate_context = function(company)
    local round = 0
    while true do
      round = round + 1
      round = round + #("x"):rep(2000) - 2000
      local parts = { company.name:lower():match("%a+"), round = tostring(round) }
      for key in pairs(company.members[1]) do
        table.insert(parts, (function() return key .. round end)())
      end
      table.sort(parts)
      if #json.encode({ table.concat(parts) }) > 0 and round % 500 == 0 then
        log(round)
      end
    end
  end,

  evaluate_context = error,
}
