package queue

import (
	"context"
	"errors"
	"time"

	"github.com/hibiken/asynq"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/store"
)

const sweepInterval = 500 * time.Millisecond

// sweep runs in every worker, so that none is special.
func (q *Queue) sweep(ctx context.Context) {
	inspector := asynq.NewInspectorFromRedisClient(q.Tasks)
	for failing := false; Sleep(ctx, sweepInterval) == nil; {
		err := q.catchUpRelease(ctx)
		for shard := range store.Control + 1 {
			// One master of a cluster being down is no reason to neglect the others.
			if shardErr := q.sweepShard(ctx, shard, inspector); shardErr != nil {
				err = shardErr
			}
		}
		if err != nil && !failing && ctx.Err() == nil {
			q.Log.Warn("the sweep is failing", "error", err)
		}
		failing = err != nil
	}
}

// catchUpRelease has a new release compiled before work needs it, and pinned even if its activation died halfway.
func (q *Queue) catchUpRelease(ctx context.Context) error {
	current, err := q.Store.CurrentRelease(ctx)
	if err != nil || current.Number == q.Catalog.Current().Number {
		return err
	}
	return q.Catalog.Refresh(ctx)
}

func (q *Queue) sweepShard(ctx context.Context, shard store.Shard, inspector *asynq.Inspector) error {
	for {
		found, err := q.Store.Sweep(ctx, shard)
		if err != nil {
			return err
		}
		for _, job := range found.Jobs {
			if err := q.revive(ctx, job, inspector); err != nil {
				return err
			}
		}
		err = q.update(ctx, store.Update{IDs: found.Overdue, Change: timeOut})
		if err != nil || max(len(found.Jobs), len(found.Overdue)) < store.SweepLimit {
			return err
		}
	}
}

func timeOut(evaluation *score.Evaluation) (bool, error) {
	if evaluation.Status.Finished() {
		return false, nil
	}
	evaluation.TimeOut(score.Now())
	return true, nil
}

// revive sends a new task for a quiet job, unless its task is merely waiting its turn: a backlog would double.
func (q *Queue) revive(ctx context.Context, job store.QuietJob, inspector *asynq.Inspector) error {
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
	if job.Queue == bulkQueue {
		job.Queue = liveQueue // it has queued once already
	}
	return q.enqueue(ctx, job.Job, number)
}
