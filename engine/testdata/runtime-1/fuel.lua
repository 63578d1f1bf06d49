-- The log shows how far the fuel lasts.
return {
  name = "fuel",
  should_run_for = "company.national_id == '1'",

  generate_context = function()
    local long = ("习近平 "):rep(20)
    for round = 1, math.huge do
      names.similarity(long, long, { kind = "person" })
      if round % 100 == 0 then log(round) end
    end
  end,

  evaluate_context = error,
}
