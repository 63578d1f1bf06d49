-- The log shows how far the memory lasts, and so pins the prices.
return {
  name = "memory",
  should_run_for = "true",

  generate_context = function(company)
    for round = 1, math.huge do
      local kept = { company.name:rep(100) .. round, member = table.copy(company.members[1]) }
      kept[2] = function() return json.decode(json.encode(kept.member)) end
      if kept[2]() and round % 250 == 0 then
        log(round)
      end
    end
  end,

  evaluate_context = error,
}
