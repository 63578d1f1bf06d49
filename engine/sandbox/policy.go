package sandbox

import (
	"math"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/assay-engine/assay/engine/sandbox/internal/vm"
	"github.com/assay-engine/assay/engine/score"
)

const (
	decideKey = "decide"

	// policiesSince is the first runtime with policies and points.
	policiesSince = 2

	maxRecheckDays = 36500
)

var policyKeys = []string{
	"name", "description", "algorithms", "optional", "recheck_after_days", "second_person", decideKey,
}

// isPolicy also takes a table that misspells decide, so that its faults are those of a policy.
func (r *declarationReader) isPolicy() bool {
	has := func(key string) bool { return r.machine.Get(r.table, lua.LString(key)) != lua.LNil }
	switch {
	case r.machine.Runtime() < policiesSince:
		return false
	case has(decideKey):
		return true
	}
	return !has(generateKey) && !has(evaluateKey) && slices.ContainsFunc(policyKeys[2:], has)
}

func (r *declarationReader) readPolicy() {
	r.checkKeys(policyKeys)
	d := score.Declaration{
		Name:             r.name(),
		Kind:             score.KindPolicy,
		Description:      r.text("description", false),
		Algorithms:       r.names("algorithms"),
		Optional:         r.names("optional"),
		RecheckAfterDays: r.recheckDays(),
		SecondPerson:     r.value("second_person", lua.LTBool, false) == lua.LTrue,
	}
	r.value(decideKey, lua.LTFunction, true)
	if list, given := r.machine.Get(r.table, lua.LString("algorithms")).(*vm.Table); given && r.isEmpty(list) {
		r.fault("algorithms", "is empty; leave it out to run all that are live")
	}
	for _, name := range d.Optional {
		if len(d.Algorithms) > 0 && !slices.Contains(d.Algorithms, name) {
			r.fault("optional", "%q is not in `algorithms`%s", name, score.DidYouMean(name, d.Algorithms))
		}
	}
	r.declaration = d
}

func (r *declarationReader) isEmpty(table *vm.Table) bool {
	for range r.machine.Pairs(table) {
		return false
	}
	return true
}

func (r *declarationReader) recheckDays() int {
	const key = "recheck_after_days"
	days, given := r.value(key, lua.LTNumber, false).(lua.LNumber)
	if valid := days >= 1 && days <= maxRecheckDays && float64(days) == math.Trunc(float64(days)); given && !valid {
		r.fault(key, "must be a whole number from 1 to %d", maxRecheckDays)
		return 0
	}
	return int(days)
}

// Decide runs a policy on an evaluation whose runs have ended. The trace may be nil.
func (p *Program) Decide(evaluation *score.Evaluation, company *score.Company, trace *Trace) Outcome {
	return p.run(decideKey, trace, func(m *vm.Machine, decide *lua.LFunction) Outcome {
		returned, reason := m.Call2(decide,
			m.WatchedView("evaluation", evaluation.PolicyInput()), m.WatchedView("company", company.Data))
		decision, ok := oneOf(returned, score.Decisions)
		if !ok {
			m.Fail(`decide must return "approve", "review" or "decline", but it returned %s`,
				notOneOf(returned, score.Decisions))
		}
		return Outcome{Decision: decision, Reason: reasonOf(m, decideKey, reason)}
	})
}
