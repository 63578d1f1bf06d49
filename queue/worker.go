package queue

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"runtime"
	"runtime/debug"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/hibiken/asynq"

	"github.com/assay-engine/assay/internal/pause"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
)

// shutdownGrace is how long evaluations in hand may go on after a stop. Background jobs get none: they resume elsewhere.
const shutdownGrace = 5 * time.Second

// Work runs jobs and the sweep until ctx ends, and then finishes or hands back what it holds.
func (q *Queue) Work(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	graced, endGrace := context.WithCancel(context.WithoutCancel(ctx))
	context.AfterFunc(ctx, func() { time.AfterFunc(shutdownGrace, endGrace) })

	held := newLeases(q.Store, q.Log)
	var loops, servers sync.WaitGroup
	loops.Go(func() { held.renew(graced) })
	loops.Go(func() { q.sweep(ctx) })
	loops.Go(func() { q.declareLive(ctx) })
	loops.Go(func() { q.polling.listen(ctx) })
	defer func() {
		stop()
		servers.Wait()
		endGrace()
		loops.Wait()
	}()

	processors := runtime.GOMAXPROCS(0)
	for _, pool := range []workerPool{
		{liveQueue, 8 * processors, 8 * time.Millisecond, graced},
		{bulkQueue, 4 * processors, 100 * time.Millisecond, graced},
		{runsQueue, 4096, 40 * time.Millisecond, graced}, // these mostly wait; each algorithm's allowance bounds the work
		{backgroundQueue, 4096, 200 * time.Millisecond, ctx},
	} {
		server, err := q.start(pool, held)
		if err != nil {
			return err
		}
		servers.Go(func() {
			<-ctx.Done()
			server.Shutdown()
		})
	}
	<-ctx.Done()
	return nil
}

type workerPool struct {
	queue   string
	size    int
	poll    time.Duration   // Asynq polls, and this is the mean pause after finding nothing
	jobsCtx context.Context // not Asynq's own, which ends with Asynq's lease
}

func (q *Queue) start(pool workerPool, held *leases) (*asynq.Server, error) {
	lanes := map[string]int{}
	for shard := range record.Shard(record.Shards) {
		lanes[q.lane(pool.queue, shard)] = 1
	}
	server := asynq.NewServerFromRedisClient(q.Tasks, asynq.Config{
		Queues:            lanes,
		Concurrency:       pool.size,
		TaskCheckInterval: pool.poll,
		ShutdownTimeout:   shutdownGrace + 3*time.Second,
		Logger:            asynqLog{q.Log},
	})
	return server, server.Start(asynq.HandlerFunc(func(_ context.Context, task *asynq.Task) error {
		defer q.polling.wake() // more may be waiting in a backlog that nobody rings for
		var ref store.JobRef
		if err := json.Unmarshal(task.Payload(), &ref); err != nil {
			return err
		}
		// The task has done its part either way: a job that is not finished comes round again by the sweep.
		if err := q.work(pool.jobsCtx, ref, held); err != nil {
			q.Log.Warn("a job failed and will be tried again", "kind", task.Type(), "job", ref.ID, "error", err)
		}
		return nil
	}))
}

func (q *Queue) work(ctx context.Context, ref store.JobRef, held *leases) error {
	lasting := context.WithoutCancel(ctx)
	holding := store.Holding{JobRef: ref, Holder: rand.Text()}
	job, err := q.Store.TakeJob(lasting, ref, holding.Holder)
	if job == nil || err != nil {
		return err
	}
	leased, release := held.hold(ctx, holding)
	defer release()

	giveBack := func(delay time.Duration) error {
		return outlast(leased, func() error { return q.Store.ReturnJob(lasting, holding, delay) })
	}
	switch err := q.handle(leased, job); {
	case err == nil:
		return outlast(leased, func() error { return q.Store.FinishJob(lasting, ref) })
	case leased.Err() != nil:
		return giveBack(0)
	case errors.Is(err, errCrowded):
		return giveBack(time.Second + mathrand.N(store.Lease))
	case store.IsOutage(err):
		q.Log.Debug("an outage put off a job", "kind", job.Kind, "job", ref.ID, "error", err)
		return giveBack(time.Second) // no fault of the job, so it costs no attempt
	default:
		return err
	}
}

// outlast repeats a write for as long as Redis is out and ctx lasts.
func outlast(ctx context.Context, write func() error) error {
	for {
		if err := write(); !store.IsOutage(err) || pause.For(ctx, sweepInterval) != nil {
			return err
		}
	}
}

// recovered turns a panic into an error.
func recovered(do func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return do()
}

func (q *Queue) handle(ctx context.Context, job *store.Job) error {
	handler, ok := q.handlers[job.Kind]
	if !ok {
		return fmt.Errorf("this worker knows no job of kind %q", job.Kind)
	}
	return recovered(func() error { return handler(ctx, job) })
}
