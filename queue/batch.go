package queue

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
)

// batch is how small submissions share their writes.
type batch struct {
	accepting  gatherer[*pendingWrite]
	connecting gatherer[*pendingWrite] // see connect.go

	// host is the newest job of small submissions. Later ones join it until a worker takes it,
	// since a job costs six writes.
	host atomic.Pointer[store.JobRef]

	moves              atomic.Uint64 // from shard to shard
	mu                 sync.Mutex
	movedAt, crowdedAt time.Time
}

// largestJoiner keeps a host, which gains evaluations by count, from gaining too many bytes.
const largestJoiner = 16 << 10

type pendingWrite struct {
	submission *store.Submission
	outcome    store.Outcome
	done       sync.WaitGroup
}

// shard is where new evaluations go just now.
func (b *batch) shard() record.Shard { return record.Shard(b.moves.Load() % record.Shards) }

// moveOn spreads the records. Under load it lingers, because a group that straddles two shards costs two writes.
func (b *batch) moveOn(groupSize int) {
	const linger = 250 * time.Millisecond
	b.mu.Lock()
	defer b.mu.Unlock()
	now := time.Now()
	if groupSize > 1 {
		b.crowdedAt = now
	}
	if now.Sub(b.crowdedAt) > linger || now.Sub(b.movedAt) > linger {
		b.movedAt = now
		b.moves.Add(1)
	}
}

// write stores a submission. A bulk one goes by itself, so that nobody waits behind it.
func (q *Queue) write(ctx context.Context, submission *store.Submission, bulk bool) store.Outcome {
	write := &pendingWrite{submission: submission}
	write.done.Add(1)
	if bulk {
		q.batch.moves.Add(1)
		q.writeShard(ctx, []*pendingWrite{write}, true)
		return write.outcome
	}
	q.batch.accepting.add(write, func(writes []*pendingWrite) {
		q.batch.moveOn(len(writes))
		eachShard(writes, func(group []*pendingWrite) { q.writeShard(ctx, group, false) })
	})
	write.done.Wait()
	return write.outcome
}

func (w *pendingWrite) shard() record.Shard { return w.submission.Entries[0].ID.Shard() }

// writeShard stores submissions with one set of jobs for all of them. A job skips any that were refused.
func (q *Queue) writeShard(ctx context.Context, writes []*pendingWrite, bulk bool) {
	submissions := make([]*store.Submission, len(writes))
	var open []*score.Evaluation
	for i, write := range writes {
		submissions[i] = write.submission
		for j := range write.submission.Entries {
			entry, standby := &write.submission.Entries[j], write.submission.Standby
			if !entry.Evaluation.Status.Finished() && (standby == nil || !slices.Contains(standby.Evaluations, entry.ID)) {
				open = append(open, entry.Evaluation)
			}
		}
	}
	acceptance := store.Acceptance{
		Shard: writes[0].shard(), Submissions: submissions, Timeout: q.Timeout, Jobs: jobsFor(open, bulk),
	}
	mayJoin := !bulk && len(acceptance.Jobs) == 1 && acceptance.Jobs[0].Kind == beginKind &&
		acceptance.Jobs[0].Bytes <= len(open)*largestJoiner
	if mayJoin {
		acceptance.Host = q.batch.host.Load()
	}
	outcomes, jobs, err := q.Store.Accept(ctx, acceptance)
	if mayJoin && jobs != nil {
		q.batch.host.Store(&jobs[0].JobRef)
	}
	for i, write := range writes {
		if write.outcome.Err = err; err == nil {
			write.outcome = outcomes[i]
		}
		if write.outcome.Err == nil && write.outcome.Earlier == nil {
			for j := range write.submission.Entries {
				q.observe(write.submission.Entries[j].Evaluation)
			}
		}
		write.done.Done()
	}
	if err == nil {
		q.dispatch(jobs)
		q.History.Finished()
	}
}
