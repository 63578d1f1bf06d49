package queue

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/hibiken/asynq"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/pause"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
)

const sweepInterval = time.Second

// sweep runs in every worker, so that none is special.
func (q *Queue) sweep(ctx context.Context) {
	inspector := asynq.NewInspectorFromRedisClient(q.Tasks)
	for failing, delay := false, sweepInterval; pause.For(ctx, delay) == nil; {
		err := errors.Join(q.Catalog.Refresh(ctx), q.sweepJobs(ctx))
		more, shardErr := q.sweepShards(ctx, inspector)
		if err, delay = cmp.Or(shardErr, err), sweepInterval; more {
			delay = 0
		}
		if err != nil && !failing && ctx.Err() == nil {
			q.Log.Warn("the sweep is failing", "error", err)
		}
		failing = err != nil
	}
}

// sweepShards does a little of each, so that one that is crowded or failing does not keep the sweep from the others.
// The order is random: under a backlog a round is long, and workers that keep restarting would never reach its end.
func (q *Queue) sweepShards(ctx context.Context, inspector *asynq.Inspector) (more bool, err error) {
	for _, shard := range rand.Perm(int(store.Control) + 1) {
		moreHere, shardErr := q.sweepShard(ctx, record.Shard(shard), inspector)
		more, err = more || moreHere, cmp.Or(err, shardErr)
	}
	return more, err
}

func (q *Queue) sweepShard(ctx context.Context, shard record.Shard, inspector *asynq.Inspector) (more bool, err error) {
	found, err := q.Store.Sweep(ctx, shard)
	if err != nil {
		return false, err
	}
	for _, job := range found.Jobs {
		if err := q.revive(ctx, job, inspector); err != nil {
			return false, err
		}
	}
	timeOut := func(evaluation *score.Evaluation, company *score.Company) (bool, error) {
		release, err := q.Catalog.BareRelease(ctx, evaluation.Release)
		if err != nil {
			return false, err
		}
		release.TimeOut(evaluation, company)
		return true, nil
	}
	more = max(len(found.Jobs), len(found.Overdue)) == store.SweepLimit
	const closedAtOnce = 32 // since any of them may be very large
	for overdue := range slices.Chunk(found.Overdue, closedAtOnce) {
		if err := q.update(ctx, store.Update{IDs: overdue, Change: timeOut, CloseDamaged: true}); err != nil {
			return false, err
		}
	}
	return more, nil
}

// revive sends a new task for a quiet job, unless its task is merely waiting its turn: a backlog would double.
func (q *Queue) revive(ctx context.Context, job store.QuietJob, inspector *asynq.Inspector) error {
	if job.Task > 0 {
		job.Queue = requeued(job.Queue)
	}
	if !job.Taken {
		task, err := inspector.GetTaskInfo(q.lane(job.Queue, job.Shard), taskID(job.JobRef, job.Task))
		if err == nil && task.State == asynq.TaskStatePending {
			return nil
		}
		if err != nil && !errors.Is(err, asynq.ErrTaskNotFound) && !errors.Is(err, asynq.ErrQueueNotFound) {
			return err
		}
	}
	number, err := q.Store.RevokeLease(ctx, job.JobRef)
	if err != nil || number == 0 {
		return err
	}
	job.Queue = requeued(job.Queue)
	return q.enqueue(ctx, job.Job, number)
}

// requeued spares a bulk job a second wait in its long queue.
func requeued(queue string) string {
	if queue == bulkQueue {
		return liveQueue
	}
	return queue
}
