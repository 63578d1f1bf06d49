package queue

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/history/keys"
	"github.com/assay-engine/assay/internal/pause"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
)

const (
	// MaxSubmission is the most companies in one submission.
	MaxSubmission = 10_000

	// MaxWait is the longest that a caller is kept waiting for results.
	MaxWait = time.Minute

	// A submission of more companies, or of several with more bytes, yields to smaller ones.
	bulkSize  = 100
	bulkBytes = 1 << 20
	// bulkPatience is how many batches of a filer that is far behind such a submission waits for.
	bulkPatience = 25
)

// Submission is companies to score, accepted all or none.
type Submission struct {
	Companies   []*score.Company
	Policy      string             // the default one, if empty
	By          string             // who submits
	Idempotency *store.Idempotency // may be nil
	Wait        time.Duration      // how long to wait for the results

	// TakesRecords lets results of many megabytes, as the links of a ring make, come as [Receipt.Records].
	TakesRecords bool

	fed, large bool
	retryOf    *score.Evaluation
	facts      record.ID // of a retry: see [record.Summary]
}

// Receipt is the stored evaluations, in the order of their companies.
type Receipt struct {
	Evaluations []*score.Evaluation
	Finished    bool // all of them

	// Records stand in place of the evaluations, where a submission that takes them has finished and they are large.
	Records []record.Record
}

// Submit returns once the evaluations are safely stored and, if asked to wait, have finished or the wait is over.
// The end of ctx only cuts the wait short.
func (q *Queue) Submit(ctx context.Context, submission Submission) (*Receipt, error) {
	if len(submission.Companies) == 0 {
		return &Receipt{Finished: true}, nil
	}
	if err := q.History.Ready(); err != nil {
		return nil, err
	}
	submission.Policy = cmp.Or(submission.Policy, score.DefaultPolicy)
	submission.Idempotency = keyUnder(submission.Idempotency, submission.Policy)
	submission.large = len(submission.Companies) > 1 && sizeOf(submission.Companies) > bulkBytes
	patience := time.Now().Add(min(submission.Wait, MaxWait))
	receipt, err := q.accept(ctx, &submission, patience)
	if err != nil || receipt.Finished || submission.Wait <= 0 {
		return receipt, err
	}
	return q.await(ctx, receipt, patience, submission.TakesRecords), nil
}

// keyUnder makes the policy a part of the request that a key stands for.
func keyUnder(key *store.Idempotency, policy string) *store.Idempotency {
	if key == nil || policy == score.DefaultPolicy {
		return key
	}
	return key.Under(policy)
}

func (s *Submission) isBulk() bool { return len(s.Companies) > bulkSize || s.large || s.fed }

func (s *Submission) urgency() store.Urgency {
	switch {
	case s.fed:
		return store.Fed
	case s.isBulk():
		return store.Bulk
	}
	return store.Live
}

func sizeOf(companies []*score.Company) (bytes int) {
	for _, company := range companies {
		bytes += len(company.Snapshot)
	}
	return bytes
}

// keepsRunOf reports whether a retry has no need to run an algorithm again.
func (s *Submission) keepsRunOf(algorithm *engine.Algorithm) bool {
	if s.retryOf == nil {
		return false
	}
	run := s.retryOf.Run(algorithm.Name)
	return run != nil && run.Result.Concluded() && run.Version == algorithm.Version
}

// accept lets the end of waiting cut short only the waits before the write.
func (q *Queue) accept(waiting context.Context, submission *Submission, patience time.Time) (*Receipt, error) {
	for ctx := context.WithoutCancel(waiting); ; {
		release, err := q.releaseWith(ctx, submission.Policy)
		if err != nil {
			return q.repeatOr(ctx, submission.Idempotency, err)
		}
		unbook, err := q.admit(ctx, submission, release)
		if err != nil {
			return nil, err
		}
		endTurn := q.awaitTurn(waiting, submission)
		prepared := q.prepare(submission, release, patience)
		outcome := q.writeOnce(ctx, prepared, submission.isBulk())
		endTurn()
		if unbook != nil && (outcome.Err != nil || outcome.Earlier != nil) {
			unbook()
		}
		switch {
		case errors.Is(outcome.Err, store.ErrStaleRelease):
			if err := q.Catalog.Refresh(ctx); err != nil {
				return nil, err
			}
		case outcome.Err != nil:
			return nil, outcome.Err
		case outcome.Earlier != nil:
			return q.read(ctx, outcome.Earlier, submission.TakesRecords)
		default:
			if prepared.Standby != nil {
				q.connectNow(ctx, prepared)
			}
			return receiptOf(prepared.Entries), nil
		}
	}
}

// awaitTurn holds a submission back for a filer that is behind, and a bulk one for live traffic too.
func (q *Queue) awaitTurn(ctx context.Context, submission *Submission) (end func()) {
	if !submission.isBulk() {
		q.History.Admit(ctx, 1)
		q.beginLive()
		return q.endLive
	}
	q.History.Admit(ctx, bulkPatience)
	q.Yield(ctx, 0) // for the work before it, since its own is one write that cannot be cut
	started := time.Now()
	return func() { q.charge(writing, time.Since(started)) }
}

// releaseWith gives the current release, if it has the policy. Another process may have activated that just now.
func (q *Queue) releaseWith(ctx context.Context, policy string) (*engine.Release, error) {
	if release := q.Catalog.Current(); release.CheckPolicy(policy) == nil {
		return release, nil
	}
	if err := q.Catalog.Refresh(ctx); err != nil {
		return nil, err
	}
	release := q.Catalog.Current()
	return release, release.CheckPolicy(policy)
}

// repeatOr gives a repeated request its evaluations, though a new one like it would now be refused.
func (q *Queue) repeatOr(ctx context.Context, key *store.Idempotency, refusal error) (*Receipt, error) {
	if key == nil || q.History.CatchUp(ctx) != nil {
		return nil, refusal
	}
	filed, err := q.History.Receipt(ctx, key)
	if err != nil || filed == nil {
		return nil, refusal
	}
	outcome := key.Repeating(*filed)
	if outcome.Err != nil {
		return nil, outcome.Err
	}
	return q.read(ctx, outcome.Earlier, false)
}

// writeOnce looks for the idempotency key in the database. The write itself looks for it in Redis.
func (q *Queue) writeOnce(ctx context.Context, submission *store.Submission, bulk bool) store.Outcome {
	if key := submission.Idempotency; key != nil {
		submission.CheckedAt = time.Now()
		filed, err := q.History.Receipt(ctx, key)
		if err != nil {
			return store.Outcome{Err: err}
		}
		if filed != nil {
			return key.Repeating(*filed)
		}
	}
	return q.write(ctx, submission, bulk)
}

// prepare makes the records. A caller who waits has them begun here, which spares a task and a second write.
func (q *Queue) prepare(submission *Submission, release *engine.Release, patience time.Time) *store.Submission {
	shard := q.batch.shard()
	if submission.Idempotency != nil {
		shard = submission.Idempotency.Shard()
	}
	entries := make([]store.Entry, len(submission.Companies))
	id, fields := record.NewID(shard), keys.FieldsOf(release.Algorithms...)
	for i, company := range submission.Companies {
		if i > 0 {
			id = record.NewIDBeside(id)
		}
		evaluation := submission.newEvaluation(id, company, release)
		if submission.Wait > 0 && !submission.isBulk() && (i == 0 || time.Now().Before(patience)) {
			release.Begin(evaluation, company)
		}
		entries[i] = store.NewEntry(id,
			record.Summary{Evaluation: evaluation, Subject: &company.Subject, Facts: submission.facts})
		entries[i].Company, entries[i].Keys = company, history.KeysOf(company, fields, !submission.facts.IsZero())
	}
	return &store.Submission{
		Release: release.Number, Idempotency: submission.Idempotency, Entries: entries, Standby: standbyFor(release, entries),
	}
}

func (s *Submission) newEvaluation(id record.ID, company *score.Company, release *engine.Release) *score.Evaluation {
	evaluation := score.NewEvaluation(company, id.Time())
	evaluation.ID, evaluation.Release = id.String(), release.Number
	evaluation.Policy, evaluation.SubmittedBy = s.Policy, s.By
	if old := s.retryOf; old != nil {
		evaluation.Cause, evaluation.RetryOf, evaluation.AsOf = score.CauseRetry, old.ID, old.FixedTime()
		for _, run := range old.Runs {
			// Only runs of versions that are still live, because a record must replay under its own release.
			if live := release.Algorithm(run.Name); run.Result.Concluded() && live != nil && live.Version == run.Version {
				evaluation.Runs = append(evaluation.Runs, run)
			}
		}
	}
	return evaluation
}

func receiptOf(entries []store.Entry) *Receipt {
	receipt := &Receipt{Finished: true}
	for i := range entries {
		receipt.add(entries[i].Evaluation)
	}
	return receipt
}

func (r *Receipt) add(evaluation *score.Evaluation) {
	r.Evaluations, r.Finished = append(r.Evaluations, evaluation), r.Finished && evaluation.Status.Finished()
}

func (r *Receipt) ids() []record.ID {
	ids := make([]record.ID, len(r.Evaluations))
	for i, evaluation := range r.Evaluations {
		ids[i] = record.IDOf(evaluation)
	}
	return ids
}

// errLost meets a key that was filed, though some of its evaluations were still open when their Redis was lost.
var errLost = fault.Gone.Errorf(
	"evaluations made under this Idempotency-Key were lost with Redis: submit them again under a new key")

func (q *Queue) read(ctx context.Context, ids []record.ID, takesRecords bool) (*Receipt, error) {
	records, err := q.History.Records(ctx, ids)
	if err != nil {
		return nil, err
	}
	if len(records) < len(ids) {
		return nil, errLost
	}
	receipt := &Receipt{Finished: true}
	if takesRecords && areLargeAndFinished(records) {
		receipt.Records, records = records, nil
	}
	for _, rec := range records {
		evaluation, err := rec.Evaluation()
		if err != nil {
			return nil, err
		}
		receipt.add(evaluation)
	}
	return receipt, q.Store.Confirm(ctx, ids[0].Shard()) // the caller is about to rely on what a worker wrote
}

func areLargeAndFinished(records []record.Record) bool {
	const large = 512 << 10 // as stored, and several times that once decoded
	size := 0
	for _, rec := range records {
		if size += len(rec.Data); !rec.Status().Finished() {
			return false
		}
	}
	return size > large
}

// await cannot fail: the work is accepted, so the caller must get its ids whatever happens to Redis meanwhile.
func (q *Queue) await(ctx context.Context, accepted *Receipt, patience time.Time, takesRecords bool) *Receipt {
	ids := accepted.ids()
	waiting, cancel := context.WithDeadline(ctx, patience)
	defer cancel()
	// It looks less often as time passes, since nothing tells us if the caller has gone.
	const soonest, latest = 2 * time.Millisecond, time.Second
	for started := time.Now(); pause.For(waiting, min(soonest+time.Since(started)/10, latest)) == nil; {
		if open, err := q.Store.AnyOpen(waiting, ids); err == nil && !open {
			break
		}
	}
	if latest, err := q.read(context.WithoutCancel(ctx), ids, takesRecords); err == nil {
		return latest
	}
	return accepted
}
