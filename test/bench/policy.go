package main

// benchPolicy reads what a usual policy does: a result, a reason and the score.
const benchPolicy = `return {
  name = "default",
  decide = function(evaluation)
    if evaluation.results.jurisdiction == "negative" then
      return "decline", evaluation.runs.jurisdiction.reason
    end
    return evaluation.trust_score >= 0 and "approve" or "decline"
  end,
}`

// withPolicy sets ?wait with a policy against ?wait with none. The policy opens no case, so it alone is measured.
func (b *bench) withPolicy() {
	var without, with [rounds]float64
	for i := range rounds {
		b.with(b.startAssay(), func(s *server) { without[i] = b.wrkWaiting(s, 64, loadTime).rate })
		b.with(b.startAssay(), func(s *server) {
			s.deploy(benchPolicy)
			with[i] = b.wrkWaiting(s, 64, loadTime).rate
		})
	}
	report("?wait with no policy", "%.0f/s", medianOf(without[:]))
	report("?wait with a policy", "%s", against("the other", without[:], with[:]))
}
