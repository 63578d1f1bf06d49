package demo

import (
	"math/rand/v2"
	"strings"
	"time"
)

// Outcomes tells, by their places in the crowd, which of two thirds of the companies turned out bad. The young, the
// opaque and those in risky trades do so more often, so the starters catch some and miss others.
func Outcomes(crowd []Company, now time.Time) (bad map[int]bool) {
	random, bad := rand.New(rand.NewPCG(2, 2)), map[int]bool{}
	for i, company := range crowd[:len(crowd)*2/3] {
		risk, declared := 0.02, 0
		for _, member := range company.Members {
			declared += member.Share
		}
		if company.IncorporatedOn > now.AddDate(-2, 0, 0).Format(time.DateOnly) {
			risk += 0.2
		}
		if declared < 75 {
			risk += 0.15
		}
		if strings.Contains(company.Description, "betting") || strings.Contains(company.Description, "Payday") {
			risk += 0.25
		}
		bad[i] = random.Float64() < risk
	}
	return bad
}
