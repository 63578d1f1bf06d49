// Package queue accepts evaluations and sees them through. The stored record is the truth, a stored job says
// what is left to do, and an Asynq task only says where to look.
//
//   - [Queue.Submit] accepts companies, and [Queue.Retry] an old one again (retry.go).
//     Submissions that arrive together share one write (batch.go, gather.go).
//     What could not finish in time is refused, by the rate limits of sources (bookings.go) and by the measured
//     backlog (backlog.go). A background job submits with [Queue.Feed], which waits for room instead (feeding.go).
//   - [Queue.Work] runs jobs under leases (worker.go, leases.go): selecting and running in place (begin.go),
//     runs that call out (runs.go), and the background jobs of features (background.go).
//     Idle workers poll less often (polling.go), and bulk work gives way to live traffic (pace.go).
//   - Runs that ask about stored companies are made in place too (connect.go), from the indexes of fields.go.
//   - The sweep hands out the jobs of dead workers again and closes evaluations past their deadline (sweep.go).
//   - What finishes is counted in counts.go, and [Queue.Announce] shares the counts with the other processes.
//   - A background job reads stored evaluations with [Scan], or the feed of finished ones with [Queue.Follow].
package queue

import (
	"context"
	"log/slog"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/hibiken/asynq"
	"github.com/redis/go-redis/v9"

	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/history/links"
	"github.com/assay-engine/assay/internal/source"
	"github.com/assay-engine/assay/internal/store"
)

// Config is what a queue works with.
type Config struct {
	Store   *store.Store
	DB      *db.DB
	History *history.History
	Catalog *catalog.Catalog
	Sources *source.Pool
	Log     *slog.Logger

	// Tasks is a connection to the store's Redis, for Asynq alone.
	Tasks redis.UniversalClient

	// Timeout is how long an evaluation may stay open.
	Timeout time.Duration
}

// Queue is safe for concurrent use.
type Queue struct {
	Config
	Links *links.Stored

	client   *asynq.Client
	polling  *polling
	handlers map[string]Handler
	batch    batch
	slots    slots
	backlog  backlog
	*pace
	feedEnd     feedEnd
	fed         senders
	lastAskers  *lru.Cache[uint64, uint64] // by hashes: the company for which each recent question was asked
	counts      counts
	reporter    reporter
	dispatching sync.WaitGroup

	releaseHooks []ReleaseHook
}

// Handler does one kind of job. It may be called again for the same job, so it must be idempotent, and a long one
// must keep its own checkpoint. It should return soon after ctx ends. After an error the job is tried again.
type Handler func(ctx context.Context, job *store.Job) error

// New makes a queue that accepts work. It does none until [Queue.Work].
func New(config Config) *Queue {
	q := &Queue{
		Links:   links.NewStored(config.History, config.Catalog),
		Config:  config,
		client:  asynq.NewClientFromRedisClient(config.Tasks),
		polling: newPolling(config.Tasks, longestIdleWait),
		pace:    newPace(config.Tasks),
	}
	q.lastAskers, _ = lru.New[uint64, uint64](4096) // it refuses only a size of 0
	q.handlers = map[string]Handler{beginKind: q.capAttempts(q.begin), runKind: q.capAttempts(q.run)}
	Register(q, Kind[fill]{Name: fillKind, Step: q.fillStep})
	return q
}

// Close waits for the tasks still on their way to Redis.
func (q *Queue) Close() { q.dispatching.Wait() }
