package queue

import (
	"context"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/history/links"
	"github.com/assay-engine/assay/internal/pause"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
)

// This file makes the runs that ask about stored companies. They come after acceptance, which is when others can see
// the evaluation: of two that arrive together, at least one then sees the other. They are made in place, by the job
// that begins the evaluation or by the request that waits for it, and get a task only if they have to wait.

// View is for questions about stored companies that no evaluation asks.
func (q *Queue) View(ctx context.Context) (*links.View, error) {
	return q.Links.View(ctx, q.Catalog.Current())
}

// ViewOf is [Queue.View] with a stored company to ask about. Others' scores are preferably those under the policy.
func (q *Queue) ViewOf(ctx context.Context, key score.CompanyKey, policy string) (*links.View, *links.Asker, error) {
	view, err := q.View(ctx)
	if err != nil {
		return nil, nil, err
	}
	asker, err := view.AskerFor(ctx, key, policy)
	return view, asker, err
}

// connector makes the local runs of the evaluations of one job. They were all accepted before it was taken,
// and so can share a view.
type connector struct {
	queue   *Queue
	records []store.Opened
	release int
	view    *links.View
	told    bool // the view expects the records
	failed  bool
}

// read is [store.Update.Read].
func (c *connector) read(records []store.Opened) { c.records, c.told = records, false }

func (c *connector) hasWork(ctx context.Context, evaluation *score.Evaluation) bool {
	release, err := c.queue.Catalog.BareRelease(ctx, evaluation.Release)
	return err != nil || links.FieldsOf(release, evaluation) != nil // whoever goes on will meet the error
}

// run leaves the runs waiting if a store is out. They are then fanned out, and tried until it is back.
func (c *connector) run(
	ctx context.Context, release *engine.Release, evaluation *score.Evaluation, company *score.Company,
) {
	if c.failed || links.FieldsOf(release, evaluation) == nil {
		return
	}
	at := slices.IndexFunc(c.records, func(stored store.Opened) bool { return stored.Evaluation == evaluation })
	var err error
	if c.view == nil || c.release != release.Number {
		c.release, c.told = release.Number, false
		c.view, err = c.queue.Links.View(ctx, release)
	}
	if err == nil && !c.told {
		c.told = true
		err = c.view.Expect(ctx, askersOf(c.records[at:]), links.FieldsOf(release, evaluation))
	}
	if err == nil {
		err = c.view.RunInPlace(ctx, release, evaluation, links.AskerOf(c.records[at].Record, evaluation, company))
	}
	if c.failed = err != nil; c.failed {
		c.queue.Log.Debug("leaving runs to tasks", "error", err)
	}
	release.Settle(evaluation, company)
}

func askersOf(records []store.Opened) []*links.Asker {
	askers := make([]*links.Asker, len(records))
	for i, stored := range records {
		askers[i] = links.AskerOf(stored.Record, stored.Evaluation, stored.Company)
	}
	return askers
}

// standbyFor gives a job for the evaluations that were begun before their acceptance and have local runs, or nil.
// It gets no task unless their request dies before [Queue.connectNow] is done.
func standbyFor(release *engine.Release, entries []store.Entry) *store.Job {
	var job *store.Job
	for i := range entries {
		if links.FieldsOf(release, entries[i].Evaluation) == nil {
			continue
		}
		if job == nil {
			job = new(store.NewJob(entries[i].ID.Shard(), liveQueue, beginKind, ""))
		}
		job.Evaluations, job.Bytes = append(job.Evaluations, entries[i].ID), job.Bytes+len(entries[i].Evaluation.Company)
	}
	return job
}

// connectNow does a submission's standby job, and brings its entries up to date. Those that wait together share their
// reads and their write. A large one goes by itself, so that nobody waits behind it.
func (q *Queue) connectNow(ctx context.Context, submission *store.Submission) {
	write := &pendingWrite{submission: submission}
	write.done.Add(1)
	if submission.Standby.Bytes > largestJoiner {
		q.connectShard(ctx, []*pendingWrite{write})
		return
	}
	q.batch.connecting.add(write, func(writes []*pendingWrite) {
		eachShard(writes, func(group []*pendingWrite) { q.connectShard(ctx, group) })
	})
	write.done.Wait()
}

func (q *Queue) connectShard(ctx context.Context, writes []*pendingWrite) {
	c, standbys, entries := &connector{queue: q}, make([]store.Job, len(writes)), map[record.ID]*store.Entry{}
	update := store.Update{
		Read: c.read,
		Change: func(evaluation *score.Evaluation, company *score.Company) (bool, error) {
			release, err := q.Catalog.Release(ctx, evaluation.Release)
			if err == nil {
				c.run(ctx, release, evaluation, company)
			}
			return true, err
		},
		Jobs: func(changed []*score.Evaluation) []store.Job { return jobsFor(changed, false) },
	}
	for i, write := range writes {
		defer write.done.Done()
		standbys[i] = *write.submission.Standby
		update.IDs, update.Done = append(update.IDs, standbys[i].Evaluations...), append(update.Done, standbys[i].JobRef)
		for j := range write.submission.Entries {
			if entry := &write.submission.Entries[j]; slices.Contains(standbys[i].Evaluations, entry.ID) {
				entries[entry.ID], update.Known = entry, append(update.Known, entry.Opened())
			}
		}
	}
	var updated store.Updated
	err := recovered(func() (err error) {
		updated, err = q.Store.Update(ctx, update)
		return err
	})
	if q.followUp(updated); err != nil {
		q.dispatch(standbys)
	}
	for _, evaluation := range updated.Evaluations {
		entries[record.IDOf(evaluation)].Evaluation = evaluation
	}
}

// strangerPatience is how long a run waits for the scores of neighbours that came in other requests.
// For those of its own request it waits up to half of its time.
const strangerPatience = 2 * time.Second

// askStored answers a run that has a task of its own, and so can wait for neighbours whose sources have yet to answer.
func (q *Queue) askStored(
	ctx context.Context, release *engine.Release, asker *links.Asker, request score.Request,
) (jsontext.Value, error) {
	for patience := time.Now().Add(strangerPatience); ; {
		view, err := q.Links.View(ctx, release)
		if err != nil {
			return nil, err
		}
		answer, err := view.Answer(ctx, asker, request)
		if err != nil {
			return nil, err
		}
		waited := false
		for _, id := range view.TakeAwaited() {
			until := patience
			if id.IsBeside(asker.ID) {
				until = asker.ID.Time().Add(q.Timeout / 2)
			}
			if time.Now().After(until) {
				continue
			}
			if err := q.awaitScore(ctx, id, until); err != nil {
				return nil, err
			}
			waited = true
		}
		if !waited {
			return answer, nil
		}
	}
}

func (q *Queue) awaitScore(ctx context.Context, id record.ID, until time.Time) error {
	for delay := 5 * time.Millisecond; time.Now().Before(until); delay = min(delay*3/2, time.Second) {
		if awaited, err := q.Links.IsAwaited(ctx, id); err != nil || !awaited {
			return err
		}
		if err := pause.For(ctx, min(delay, time.Until(until))); err != nil {
			return err
		}
	}
	return nil
}
