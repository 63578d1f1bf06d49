package links

import (
	"context"
	"errors"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/history/keys"
	"github.com/assay-engine/assay/internal/record"
)

// This file summarizes the evaluations that are still in Redis. One that no worker has reached is scored here, in
// memory: its scripts give the same whoever runs them, so the companies of one request need not wait for each other.

// unfiledSummaries leaves out those that have left Redis since they were found.
func (s *stores) unfiledSummaries(ctx context.Context, v *View, unfiled []record.Keyed) (all []*summary, err error) {
	const recordsAtOnce = 64 // a finished one may be large, with the answers that it has recorded
	var unread []record.ID
	for _, each := range unfiled {
		if known, ok := s.settled.Get(each.ID); ok && !known.Pending {
			all = append(all, known)
		} else {
			unread = append(unread, each.ID)
		}
	}
	for ids := range slices.Chunk(unread, recordsAtOnce) {
		records, err := s.history.InRedis(ctx, ids)
		if err != nil {
			return nil, err
		}
		for _, stored := range records {
			found, err := s.summarize(ctx, v, stored)
			if err != nil {
				return nil, err
			}
			if found != nil {
				all = append(all, found)
			}
		}
	}
	return all, nil
}

// summarize gives nil for a record that is damaged, or does not count.
func (s *stores) summarize(ctx context.Context, v *View, stored record.Record) (found *summary, err error) {
	if stored.Status().Finished() {
		found = finishedSummary(stored)
	} else if known, ok := s.settled.Get(stored.ID); ok {
		return known, nil
	} else if found, err = s.pendingSummary(ctx, v, stored); err != nil {
		return nil, err
	}
	if found != nil && !found.waiting {
		s.settled.Add(stored.ID, found)
	}
	return found, nil
}

func summaryOf(stored record.Record, evaluation *score.Evaluation, subject score.Subject) *summary {
	found := &summary{id: stored.ID, policy: evaluation.Policy, precedence: slices.Clone(stored.Precedence())}
	found.setSubject(subject)
	found.ref, found.EvaluationID = record.RefOf(found.Key), evaluation.ID
	return found
}

func finishedSummary(stored record.Record) *summary {
	whole, damage := stored.Summary()
	if damage == nil && !whole.Complete {
		whole, damage = stored.Whole() // only its runs tell a fault from an inconclusive result
	}
	if damage != nil || whole.Subject == nil || whole.SetAside {
		return nil
	}
	found := summaryOf(stored, whole.Evaluation, *whole.Subject)
	found.TrustScore, found.Complete, found.Decision = whole.TrustScore, whole.Complete, whole.Decision
	found.Unscored = whole.Status == score.TimedOut ||
		slices.ContainsFunc(whole.Runs, func(run score.Run) bool { return run.Status == score.Failed })
	return found
}

func (s *stores) pendingSummary(ctx context.Context, v *View, stored record.Record) (*summary, error) {
	evaluation, company, _ := stored.Open()
	if company == nil || evaluation.Previous != "" { // while a company is checked again, its last score stands
		return nil, nil
	}
	release, err := s.catalog.Release(ctx, evaluation.Release)
	if err != nil {
		return nil, err
	}
	found := summaryOf(stored, evaluation, company.Subject)
	return found, found.scoreWithoutLinks(ctx, v, release, evaluation, AskerOf(stored, evaluation, company))
}

// scoreWithoutLinks makes the runs of an open evaluation that need neither links nor sources, and adds up all that
// need no links.
func (s *summary) scoreWithoutLinks(
	ctx context.Context, v *View, release *engine.Release, evaluation *score.Evaluation, asker *Asker,
) error {
	if evaluation.Status == score.Waiting {
		release.Begin(evaluation, asker.Company)
	}
	evaluation.Runs = withoutLinks(release, evaluation.Runs)
	if err := v.RunInPlace(ctx, release, evaluation, asker); err != nil {
		return err
	}
	s.setPending(evaluation.Runs)
	s.waiting = slices.ContainsFunc(evaluation.Runs, func(run score.Run) bool { return run.Status == score.Waiting })
	return nil
}

func withoutLinks(release *engine.Release, runs []score.Run) []score.Run {
	return slices.DeleteFunc(slices.Clone(runs), func(run score.Run) bool { return release.Algorithm(run.Name).Links })
}

func (c *Company) setPending(runs []score.Run) {
	sum := score.Evaluation{Runs: runs}
	sum.Tally()
	c.Pending, c.TrustScore, c.Complete = true, sum.TrustScore, sum.Complete
	c.Unscored = slices.ContainsFunc(runs, func(run score.Run) bool {
		return run.Status == score.Waiting || run.Status == score.Failed
	})
}

// IsAwaited reports whether a run that uses no links has yet to end in a stored evaluation.
func (s *Stored) IsAwaited(ctx context.Context, id record.ID) (bool, error) {
	records, err := s.history.InRedis(ctx, []record.ID{id})
	if err != nil || len(records) == 0 || records[0].Status().Finished() {
		return false, err
	}
	evaluation, damage := records[0].Evaluation()
	if damage != nil {
		return false, nil //nolint:nilerr // no run of it will ever end
	}
	release, err := s.catalog.BareRelease(ctx, evaluation.Release)
	if err != nil {
		return false, err
	}
	return evaluation.Status == score.Waiting || slices.ContainsFunc(evaluation.Runs, func(run score.Run) bool {
		return run.Status == score.Waiting && !release.Algorithm(run.Name).Links
	}), nil
}

// IsLocal reports whether a run is waiting only for answers about stored companies.
func IsLocal(release *engine.Release, run *score.Run) bool {
	if run.Status != score.Waiting {
		return false
	}
	algorithm := release.Algorithm(run.Name)
	return algorithm.ReadsHistory() && len(algorithm.Sources) == 0
}

var errAwaited = errors.New("a neighbour's score is about to come")

// RunInPlace makes an evaluation's local runs. It waits for nothing, and so leaves waiting a run that is restrained or
// long, and one that meets a neighbour whose score is about to come.
// After an error, the run that met it is left waiting too.
func (v *View) RunInPlace(
	ctx context.Context, release *engine.Release, evaluation *score.Evaluation, asker *Asker,
) (failure error) {
	outside := func(ctx context.Context, _ *score.Company, request score.Request) (jsontext.Value, error) {
		answer, err := v.Answer(ctx, asker, request)
		if len(v.TakeAwaited()) > 0 && err == nil {
			err = errAwaited
		}
		if _, refused := errors.AsType[Refusal](err); err != nil && !refused {
			failure = err
		}
		return answer, err
	}
	for i := range evaluation.Runs {
		run := evaluation.Runs[i]
		if !IsLocal(release, &run) || slices.Contains(release.Restrained(), run.AlgorithmVersion) {
			continue
		}
		switch release.Run(engine.InPlace(ctx), &run, asker.Company, asker.Now, outside); {
		case failure == nil:
			evaluation.Runs[i] = run
		case errors.Is(failure, errAwaited):
			failure = nil
		default:
			return failure
		}
	}
	return nil
}

// FieldsOf gives the fields that an evaluation's local runs will ask about, or none if it has no such run.
func FieldsOf(release *engine.Release, evaluation *score.Evaluation) []keys.Field {
	var algorithms []*engine.Algorithm
	for i := range evaluation.Runs {
		if run := &evaluation.Runs[i]; IsLocal(release, run) {
			algorithms = append(algorithms, release.Algorithm(run.Name))
		}
	}
	return keys.FieldsOf(algorithms...)
}
