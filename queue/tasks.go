package queue

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/hibiken/asynq"

	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
)

// The Asynq queues. Each has workers of its own, so none waits behind another.
const (
	liveQueue       = "evaluations"
	bulkQueue       = "bulk"
	runsQueue       = "runs"
	backgroundQueue = "background"
)

// clusterLanes is how many ways a queue is split on a cluster, where one Asynq queue lives on one master.
const clusterLanes = 4

func (q *Queue) lane(queue string, shard record.Shard) string {
	if !q.Store.IsCluster() {
		return queue
	}
	return queue + "-" + strconv.Itoa(int(shard)%clusterLanes)
}

// taskID holds the task's number because an orphaned task keeps its id taken.
func taskID(job store.JobRef, number int) string { return job.ID + "-" + strconv.Itoa(number) }

// dispatch sends the first task of each job. Nobody need wait for that: the sweep makes up for a task that is lost.
func (q *Queue) dispatch(jobs []store.Job) {
	if len(jobs) == 0 {
		return
	}
	q.dispatching.Go(func() {
		for _, job := range jobs {
			if err := q.enqueue(context.Background(), job, 0); err != nil {
				q.Log.Debug("leaving jobs to the sweep", "error", err)
				return
			}
		}
	})
}

func (q *Queue) enqueue(ctx context.Context, job store.Job, number int) error {
	payload, err := json.Marshal(job.JobRef)
	if err != nil {
		return err
	}
	const never = 10 * 365 * 24 * time.Hour // leases and deadlines are ours, and Asynq's default is 30 minutes
	_, err = q.client.EnqueueContext(ctx, asynq.NewTask(job.Kind, payload), asynq.Queue(q.lane(job.Queue, job.Shard)),
		asynq.TaskID(taskID(job.JobRef, number)), asynq.MaxRetry(0), asynq.Timeout(never))
	if err != nil && !errors.Is(err, asynq.ErrTaskIDConflict) { // which is a task sent twice after a lost reply
		return err
	}
	q.polling.ring(ctx)
	return nil
}

// asynqLog passes Asynq's complaints to the structured log.
type asynqLog struct{ log *slog.Logger }

func (l asynqLog) Debug(...any)      {}
func (l asynqLog) Info(...any)       {}
func (l asynqLog) Warn(args ...any)  { l.log.Warn("asynq: " + fmt.Sprint(args...)) }
func (l asynqLog) Error(args ...any) { l.log.Error("asynq: " + fmt.Sprint(args...)) }
func (l asynqLog) Fatal(args ...any) { l.Error(args...) }
