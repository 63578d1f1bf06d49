package queue

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/store"
)

const (
	backlogInterval = 500 * time.Millisecond
	backlogSample   = 64
	longestRetry    = 30 * time.Second
)

// backlog refuses work that would only time out. While there are submissions or a backlog, a watcher takes
// readings and judges them (drain.go), so a request only looks at the verdict.
type backlog struct {
	watching, asked atomic.Bool
	jams            atomic.Pointer[[]jam]
}

// admit refuses a submission that could not finish in time. Unbook is as for [Queue.book].
func (q *Queue) admit(ctx context.Context, submission *Submission, release *engine.Release) (unbook func(), err error) {
	if err = q.checkBacklog(submission, release); err == nil {
		unbook, err = q.book(ctx, submission, release)
	}
	if err == nil || submission.Idempotency == nil || !fault.Throttled.Is(err) {
		return unbook, err
	}
	// A repeat adds no work: its caller only wants to go on waiting. Redis is asked first, as receipts move from there.
	if accepted, err := q.Store.Accepted(ctx, submission.Idempotency); accepted || err != nil {
		return nil, err
	}
	if filed, err := q.History.Receipt(ctx, submission.Idempotency); filed != nil || err != nil {
		return nil, err
	}
	return nil, err
}

// checkBacklog goes by the backlog that is there, never by the size of the submission.
func (q *Queue) checkBacklog(submission *Submission, release *engine.Release) error {
	if !q.backlog.asked.Load() {
		q.backlog.asked.Store(true)
	}
	if !q.backlog.watching.Load() && q.backlog.watching.CompareAndSwap(false, true) {
		go q.watchBacklog(context.Background())
	}
	jams := q.backlog.jams.Load()
	if jams == nil {
		return nil
	}
	i := slices.IndexFunc(*jams, func(j jam) bool { return submission.joins(j, release) })
	if i < 0 {
		return nil
	}
	return (*jams)[i].refusal(q.Timeout)
}

// joins reports whether any of a submission would wait behind a jam.
func (s *Submission) joins(j jam, release *engine.Release) bool {
	if j.algorithm == anyWorker {
		return s.Wait <= 0 || s.isBulk() // otherwise it is begun in place
	}
	return slices.ContainsFunc(release.AlgorithmsUnder(s.Policy), func(algorithm *engine.Algorithm) bool {
		return algorithm.Name == j.algorithm && slices.ContainsFunc(s.Companies, algorithm.WouldRun)
	})
}

func (j jam) refusal(timeout time.Duration) error {
	cause := "a worker"
	if j.algorithm != anyWorker {
		cause = fmt.Sprintf("the algorithm %q", j.algorithm)
	}
	return &fault.Error{
		Kind: fault.Throttled, Fits: new(0),
		Message: fmt.Sprintf("about %.0f evaluations are waiting for %s, more than can finish within the deadline of %s",
			j.size, cause, timeout),
		RetryAfter: time.Duration(min(j.seconds-timeout.Seconds(), longestRetry.Seconds()) * float64(time.Second)),
	}
}

// watchBacklog ends once there is nothing to watch, or Redis fails or is closed. The next submission starts it again.
func (q *Queue) watchBacklog(ctx context.Context) {
	defer q.backlog.watching.Store(false)
	defer q.backlog.jams.Store(nil)
	var reading store.BacklogReading
	measured := drain{timeout: q.Timeout}
	for ; q.backlog.asked.Swap(false) || reading.Open >= smallBacklog; time.Sleep(backlogInterval) {
		var err error
		if reading, err = q.Store.ReadBacklog(ctx, reading); err != nil {
			return
		}
		measured.add(time.Now(), reading.Cleared)
		var sample []waiter
		if measured.inDoubt(reading.Open) {
			if sample, err = q.sampleBacklog(ctx, reading); err != nil {
				return
			}
		}
		q.backlog.jams.Store(new(measured.jams(reading.Open, sample)))
	}
}

func (q *Queue) sampleBacklog(ctx context.Context, reading store.BacklogReading) ([]waiter, error) {
	records, err := q.Store.SampleBacklog(ctx, reading, backlogSample)
	sample := make([]waiter, len(records))
	for i, record := range records {
		evaluation, company, err := record.Open()
		if err != nil {
			continue // it is damaged, and waits for nothing but its deadline
		}
		sample[i].since = evaluation.CreatedAt
		if sample[i].algorithms, err = q.awaitedBy(ctx, evaluation, company); err != nil {
			return nil, err
		}
	}
	return sample, err
}

// awaitedBy names what keeps an evaluation open. One that will go on to wait for a source counts as waiting for it
// already, or a hanging source would look like workers that finish nothing.
func (q *Queue) awaitedBy(
	ctx context.Context, evaluation *score.Evaluation, company *score.Company,
) (algorithms []string, err error) {
	for _, run := range evaluation.Runs {
		if run.Status == score.Waiting {
			algorithms = append(algorithms, run.Name)
		}
	}
	if evaluation.Status != score.Waiting || evaluation.Erased() {
		return algorithms, nil
	}
	release, err := q.Catalog.BareRelease(ctx, evaluation.Release)
	if err != nil {
		return nil, err
	}
	for _, algorithm := range release.AlgorithmsUnder(evaluation.Policy) {
		if algorithm.CallsOut() && algorithm.WouldRun(company) {
			algorithms = append(algorithms, algorithm.Name)
		}
	}
	if algorithms == nil {
		return []string{anyWorker}, nil
	}
	return algorithms, nil
}
