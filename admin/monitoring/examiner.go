package monitoring

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/lists"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/queue"
)

// examiner judges current evaluations for one step of a pass. It is safe for concurrent use.
type examiner struct {
	queue  *queue.Queue
	pass   Pass
	live   *engine.Release
	update *lists.Update // of a list's pass

	withLiveLists sync.Map // from a release's number to its scripts with the live lists
	sequels       atomic.Int64
}

// listUpdate lasts from step to step, with its index and the words that it has met.
type listUpdate struct {
	pass int
	*lists.Update
}

func (m *Monitoring) newExaminer(ctx context.Context, pass *Pass) (e *examiner, err error) {
	if m.queue.Catalog.Current().Number < pass.Release {
		if err := m.queue.Catalog.Refresh(ctx); err != nil {
			return nil, err
		}
	}
	e = &examiner{queue: m.queue, pass: *pass, live: m.queue.Catalog.Current()}
	if pass.Kind != ForList {
		return e, nil
	}
	known := m.update.Load()
	if known == nil || known.pass != pass.ID {
		known = &listUpdate{pass: pass.ID}
		if known.Update, err = m.loadUpdate(ctx, pass); err != nil {
			return nil, err
		}
		m.update.Store(known)
	}
	e.update = known.Update
	return e, nil
}

func (m *Monitoring) loadUpdate(ctx context.Context, pass *Pass) (*lists.Update, error) {
	earlier, err := catalog.GetRelease(ctx, m.queue.DB, pass.Release-1)
	if err != nil {
		return nil, err
	}
	var before engine.List
	if version := earlier.Lists[pass.List]; version > 0 {
		if before, err = m.queue.Catalog.List(ctx, pass.List, version); err != nil {
			return nil, err
		}
	}
	after, err := m.queue.Catalog.List(ctx, pass.List, pass.Version)
	if err != nil {
		return nil, err
	}
	return lists.NewUpdate(before.List, after.List), nil
}

// verdict is what came of one evaluation. It is zero for nearly all of them.
type verdict struct {
	outcome       Outcome
	before, after score.Decision

	sequel *queue.Sequel // to store
	made   record.ID     // a sequel that is stored already
	of     record.ID     // and the evaluation that it followed
	asker  record.ID     // the evaluation whose answers a re-check is to replace
}

type verdicts map[record.ID]verdict

func (e *examiner) examine(ctx context.Context, stored record.Record, found *verdicts) error {
	v, err := e.judge(ctx, stored)
	if err != nil || v == (verdict{}) {
		return err
	}
	if v.sequel != nil {
		e.sequels.Add(1)
	}
	if *found == nil {
		*found = verdicts{}
	}
	(*found)[stored.ID] = v
	return nil
}

func (e *examiner) judge(ctx context.Context, stored record.Record) (verdict, error) {
	current, damage := stored.Evaluation()
	switch {
	case damage != nil:
		return verdict{outcome: Damaged}, nil //nolint:nilerr // the report counts it
	case current.Erased():
		return verdict{outcome: Erased}, nil
	}
	switch e.pass.Kind {
	case ForList:
		return e.screen(ctx, stored, current)
	case ForReturn:
		return e.rescreen(ctx, stored, current)
	case ForRetry:
		metOutage := func(run score.Run) bool { return run.MetOutage() }
		if current.Status == score.TimedOut || slices.ContainsFunc(current.Runs, metOutage) {
			return needsLiveData(current), nil
		}
		return verdict{}, nil
	default:
		return e.apply(ctx, stored, current)
	}
}

func needsLiveData(current *score.Evaluation) verdict {
	asker, _ := record.ParseID(current.Asker())
	return verdict{outcome: Recheck, before: current.Decision, asker: asker}
}

// screen puts an evaluation's recorded questions to the update of a list, even if some have been erased.
func (e *examiner) screen(ctx context.Context, stored record.Record, current *score.Evaluation) (verdict, error) {
	coverage := verdict{outcome: coverageOf(current, e.pass.List)}
	switch {
	case current.ListsFrom() >= e.pass.Release:
		return e.lookBack(ctx, current, coverage)
	case !e.isAltered(current):
		return coverage, nil
	}
	v, err := e.rescreen(ctx, stored, current)
	return cmp.Or(v, coverage), err
}

// coverageOf tells whether an evaluation's recorded questions are all that it had for a list.
func coverageOf(evaluation *score.Evaluation, list string) Outcome {
	asks := func(call score.Call) bool { return call.ReadsList() && call.Target == list }
	asked, cutShort := false, false
	for i := range evaluation.Runs {
		if run := &evaluation.Runs[i]; run.ListVersions[list] > 0 {
			if run.Status == score.ErasedRun {
				return Erased
			}
			asked, cutShort = asked || slices.ContainsFunc(run.Calls, asks), cutShort || run.Status != score.Processed
		}
	}
	if !asked || cutShort {
		return NeverScreened
	}
	return unaffected
}

func (e *examiner) isAltered(evaluation *score.Evaluation) bool {
	for i := range evaluation.Runs {
		calls := evaluation.Runs[i].Calls
		for j := range calls {
			if call := &calls[j]; call.ReadsList() && call.Target == e.pass.List && e.update.Alters(call) {
				return true
			}
		}
	}
	return false
}

// lookBack counts as affected a company that monitoring has dealt with already: in another pass, or in a step of this
// one that stored its evaluations and then crashed.
func (e *examiner) lookBack(ctx context.Context, sequel *score.Evaluation, otherwise verdict) (verdict, error) {
	for sequel.Previous != "" {
		stored, err := e.queue.History.Record(ctx, sequel.Previous)
		if err != nil {
			return verdict{}, err
		}
		previous, damage := stored.Evaluation()
		switch {
		case damage != nil:
			return otherwise, nil //nolint:nilerr // it proves nothing about the company
		case previous.ListsFrom() >= e.pass.Release:
			sequel = previous
		case sequel.HasChanged() && e.isAltered(previous):
			return madeAlready(sequel), nil
		default:
			return otherwise, nil
		}
	}
	return otherwise, nil
}

func madeAlready(sequel *score.Evaluation) verdict {
	v := verdict{outcome: Affected, before: sequel.PreviousDecision, after: sequel.Decision, made: record.IDOf(sequel)}
	v.of, _ = record.ParseID(sequel.Previous)
	return v
}

// rescreen keeps the scripts that decided, and replaces only the lists.
func (e *examiner) rescreen(ctx context.Context, stored record.Record, current *score.Evaluation) (verdict, error) {
	company, damage := engine.CompanyOf(current)
	if damage != nil {
		return verdict{outcome: Damaged}, nil //nolint:nilerr // the report counts it
	}
	v, err := e.reevaluate(ctx, stored, current, company, current.Release, score.CauseList)
	if v.sequel == nil {
		return v, err
	}
	if !v.sequel.Decided.HasChanged() {
		return verdict{}, nil
	}
	v.outcome, v.sequel.By = Affected, db.System
	return v, nil
}

// apply stores a new evaluation wherever another script has a part in it, even with the same result: that is the
// script with which the next list will screen the company.
func (e *examiner) apply(ctx context.Context, stored record.Record, current *score.Evaluation) (v verdict, err error) {
	if current.Release >= e.pass.Release {
		if current.Cause == score.CauseRelease && !current.CreatedAt.Before(e.pass.CreatedAt) && e.pass.Kind == ForRelease {
			return e.countApplied(ctx, current)
		}
		return v, nil
	}
	company, damage := engine.CompanyOf(current)
	switch scripts, err := e.scriptsOf(ctx, e.pass.Release); {
	case err != nil:
		return v, err
	case damage != nil:
		return verdict{outcome: Damaged}, nil //nolint:nilerr // the report counts it
	case lacksPolicyOf(scripts, current):
		return verdict{outcome: NoPolicy}, nil
	case current.NeverBegan():
		return needsLiveData(current), nil
	}
	v, err = e.reevaluate(ctx, stored, current, company.Normalized(), e.pass.Release, score.CauseRelease)
	if v.sequel == nil {
		return v, err
	}
	next := v.sequel.Decided
	sameScript := func(a, b score.Run) bool { return a.AlgorithmVersion == b.AlgorithmVersion }
	sameScripts := next.PolicyVersion == current.PolicyVersion && slices.EqualFunc(next.Runs, current.Runs, sameScript)
	if sameScripts && !next.HasChanged() {
		return verdict{}, nil
	}
	if v.outcome = outcomeOfRelease(current, next); e.pass.Kind == ForBacktest {
		v.sequel = nil
	}
	return v, nil
}

// lacksPolicyOf reports whether a new evaluation would have no policy to decide it, though this one had.
// A client may submit under the default policy all the same, but monitoring must not wipe a decision.
func lacksPolicyOf(release *engine.Release, e *score.Evaluation) bool {
	return release.CheckPolicy(e.Policy) != nil || e.Decision != "" && release.Policy(e.Policy) == nil
}

// outcomeOfRelease goes by the decision, or where there is none by the trust score.
func outcomeOfRelease(before, after *score.Evaluation) Outcome {
	if before.Decision != after.Decision || after.Decision == "" && before.TrustScore != after.TrustScore {
		return Affected
	}
	return renewed
}

// countApplied is for a step that stored its evaluations and then crashed.
func (e *examiner) countApplied(ctx context.Context, sequel *score.Evaluation) (verdict, error) {
	previous, err := e.queue.History.Evaluation(ctx, sequel.Previous)
	if err != nil {
		return verdict{}, err
	}
	v := madeAlready(sequel)
	v.outcome = outcomeOfRelease(previous, sequel)
	return v, nil
}

// reevaluate gives the sequel that a release's scripts and the live lists make from the recorded answers.
func (e *examiner) reevaluate(
	ctx context.Context, stored record.Record, current *score.Evaluation, company *score.Company, release int,
	cause score.Cause,
) (verdict, error) {
	scripts, err := e.scriptsOf(ctx, release)
	if err != nil {
		return verdict{}, err
	}
	again, err := scripts.Rescreen(ctx, current, company)
	if err != nil {
		return verdict{}, err
	}
	if again.Unknown {
		return needsLiveData(current), nil
	}
	next := again.Evaluation
	next.Follow(current, cause)
	next.Company, next.Release, next.RetryOf, next.AsOf = company.Snapshot, release, "", current.FixedTime()
	next.AnswersOf, next.ListRelease = current.Asker(), e.live.Number
	timedOut := func(run score.Run) bool { return run.Status == score.TimedOut }
	if !slices.ContainsFunc(next.Runs, timedOut) && !next.NeverBegan() {
		next.Status = score.Processed
	}
	next.CompareWithPrevious()
	sequel := &queue.Sequel{Of: stored, Previous: current, Company: company, By: e.pass.CreatedBy, Decided: next}
	return verdict{before: current.Decision, after: next.Decision, sequel: sequel}, nil
}

func (e *examiner) scriptsOf(ctx context.Context, release int) (*engine.Release, error) {
	if known, ok := e.withLiveLists.Load(release); ok {
		return known.(*engine.Release), nil
	}
	bare, err := e.queue.Catalog.BareRelease(ctx, release)
	if err != nil {
		return nil, err
	}
	known, _ := e.withLiveLists.LoadOrStore(release, bare.With(nil, nil, e.live.Lists))
	return known.(*engine.Release), nil
}
