package model

import (
	"fmt"
	"net/http"

	"github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

// change is a stricter or a milder rule of size, with a policy, and perhaps without the rule on sanctions.
type change struct {
	Versions map[string]int `json:"versions"`
	Retire   []string       `json:"retire,omitempty"`

	leastEmployees int
	leastScore     float64
}

func (w *world) anyChange() change {
	c := change{leastEmployees: 1 + w.random.IntN(20), leastScore: pick(w, []float64{-5, 1, 11})}
	policy := fmt.Sprintf(`return { name = "default", decide = function(evaluation)
	  return evaluation.trust_score >= %g and "approve" or "decline" end }`, c.leastScore)
	unique := fmt.Sprintf("\n-- %d", w.random.Uint64()) // the same text twice would be one version
	c.Versions = map[string]int{
		"size":    w.server.Upload(servertest.Threshold("size", c.leastEmployees) + unique).Version,
		"default": w.server.Upload(policy + unique).Version,
	}
	if w.oneIn(2) {
		c.Retire = []string{"sanctions"}
	}
	return c
}

// decision is what the change's policy makes of an evaluation.
func (c change) decision(e *evaluation) string {
	sign := map[bool]float64{true: 1, false: -1}
	score := e.score() - sign[isLarge(e)] + sign[e.facts.Employees >= c.leastEmployees]
	if c.Retire != nil {
		score -= 9 * sign[!isSanctioned(e)]
	}
	switch {
	case !e.complete:
		return "review"
	case score >= c.leastScore:
		return "approve"
	}
	return "decline"
}

// backtestSome judges a change on all that has happened, erasures and retries included.
func (w *world) backtestSome() {
	type report struct {
		created
		Decisions []struct {
			After string `json:"after"`
			Count int    `json:"count"`
		} `json:"decisions"`
	}
	c := w.anyChange()
	w.t.Logf("backtest %+v", c)
	backtest := servertest.Decode[report](w.server.Call("POST /admin/backtests", c).Want(http.StatusAccepted))
	testkit.Eventually(w.t, "the backtest finishes", func() bool {
		backtest = servertest.Get[report](w.server.Caller, "/admin/backtests/"+backtest.ID)
		return backtest.Status == "processed"
	})
	want, got := map[string]int{}, map[string]int{}
	for _, e := range w.where(func(e *evaluation) bool { return !e.tombstone }) {
		want[c.decision(e)]++
	}
	for _, cell := range backtest.Decisions {
		got[cell.After] += cell.Count
	}
	same(w, "the decisions after the change", want, got)
}

// publishAndRollBack must leave no trace in any score, which the checks that follow see to.
func (w *world) publishAndRollBack() {
	type release struct {
		Number     int            `json:"number"`
		Algorithms map[string]int `json:"algorithms"`
	}
	before, c := list[release](w, "/admin/releases?")[0], w.anyChange()
	w.t.Logf("publish and roll back %+v", c)
	published := servertest.Decode[release](w.server.Call("POST /admin/releases", c).Want(http.StatusCreated))
	same(w, "the new release's number", before.Number+1, published.Number)
	reply := w.server.Call(fmt.Sprintf("POST /admin/releases/%d/rollback", published.Number), nil)
	same(w, "what is live again", before.Algorithms, servertest.Decode[release](reply.Want(http.StatusCreated)).Algorithms)
}
