-- Whatever could differ between processors, or between versions of Go and of Unicode.
return {
  name = "library",
  should_run_for = "true",

  generate_context = function(company, world)
    for _, x in ipairs({ 1e-300, 0.001, 0.3, 1.0000001, 2.5, 10, 123.456, 700 }) do
      log({ math.exp(x), math.exp(-x), math.log(x), math.log10(x), x ^ 0.37, x ^ -0.9, x ^ 7, x % 0.7, x * 0.1 + 0.7, math.round(x, 2) })
      log(x / 3, string.format("%.20f %g %e %5.1f %d", x, x, x, x, x))
    end
    log(0 / 0, -(0 / 0), 2 ^ 63, ("abc"):sub(-1e300, 1e300), ("abc"):sub(0 / 0), string.format("%x %f", -1, 0 / 0))
    log(text.fold("İSTANBUL Straße Ǆ ﬁ Ωμέγα"), text.upper("ǆ ß ÿ"), text.lower("İ Σ"))
    log(names.similarity("Acme Holdings Ltd", "ACME Holding Limited"), names.similarity("João da Silva", "SILVA, Joao"))
    log(date.days_between(company.incorporated_on, world.now), date.years_between(company.incorporated_on, world.today))

    local mixed = { "first", zebra = 1, [10] = 1, apple = 1, [2.5] = 1 }
    mixed.zebra, mixed[2] = nil, "second"
    mixed.zebra = 1
    log(table.keys(mixed), table.keys(company), #{ 1, nil, 3, nil }, tostring(mixed))

    local order, list = {}, { 5, 3, 8, 1, 9, 2, 7 }
    table.sort(list, function(a, b)
      order[#order + 1] = a .. b
      return a % 3 < b % 3
    end)
    log(list, order)
    log(pcall(function() return company.missing.field end))
    return { odds = 1 / (1 + math.exp(3.2 - 0.41 * math.log(company.annual_revenue))) }
  end,

  evaluate_context = function(context)
    return context.odds > 0.5 and "positive" or "negative", "odds of " .. context.odds
  end,
}
