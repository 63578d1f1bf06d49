package queue

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/pause"
	"github.com/assay-engine/assay/internal/store"
)

// This file is the one loop of all background work. A job is a row of the database, added in the change that calls
// for it. Redis holds a copy for its lease and its task, which the sweep makes again if it is lost.

// Kind is one kind of background work. State is its checkpoint, which is stored as JSON.
type Kind[State any] struct {
	Name string

	// Step does a little of the work from the job's state, and keeps it with [Job.Save] or [Job.Finish].
	// It is called until the job has finished, each time with what is stored, so a restart is no special case.
	Step func(ctx context.Context, job *Job[State]) error

	// Fail records that a job has been given up, because one step keeps failing. Outages do not count.
	// A kind with no Fail is tried for ever.
	Fail func(ctx context.Context, tx *db.Tx, job *Job[State], cause error) error
}

// Job is a piece of background work as it was last saved.
type Job[State any] struct {
	ID       string
	Kind     string
	Subject  string // what it works on; a kind has one job for each
	State    State
	Revision int

	db *db.DB
}

// ErrSuperseded ends a step whose job has been cancelled or replaced, or saved by a worker that was thought dead.
var ErrSuperseded = errors.New("the job has changed")

const (
	stepAttempts = 3
	stepPause    = 200 * time.Millisecond
)

// Register teaches the queue a kind of job. Call it before [Queue.Work].
func Register[State any](q *Queue, kind Kind[State]) {
	q.handlers[kind.Name] = func(ctx context.Context, leased *store.Job) error { return kind.run(ctx, q, leased.ID) }
}

func (k Kind[State]) run(ctx context.Context, q *Queue, id string) error {
	for failures := 0; ; {
		job, err := db.Find[Job[State]](ctx, q.DB, "SELECT * FROM jobs WHERE id = $1", id)
		if err != nil || job == nil {
			return err
		}
		job.db = q.DB
		switch err := recovered(func() error { return k.Step(ctx, job) }); {
		case err == nil, errors.Is(err, ErrSuperseded):
			failures = 0
		case ctx.Err() != nil, store.IsOutage(err), k.Fail == nil:
			return err
		case failures+1 < stepAttempts:
			failures++
			_ = pause.For(ctx, stepPause)
		default:
			q.Log.Error("giving up on a job", "kind", k.Name, "job", id, "error", err)
			return k.giveUp(ctx, job, err)
		}
	}
}

func (k Kind[State]) giveUp(ctx context.Context, job *Job[State], cause error) error {
	return job.Finish(ctx, func(tx *db.Tx) error { return k.Fail(ctx, tx, job, cause) })
}

// Save stores the job's state together with what write stores, or neither. Write may be nil.
func (j *Job[State]) Save(ctx context.Context, write func(*db.Tx) error) error {
	err := j.change(ctx, write, "UPDATE jobs SET revision = revision + 1 WHERE id = $1 AND revision = $2")
	if err == nil {
		j.Revision++
	}
	return err
}

// Finish removes the job together with what write stores, or neither. Write may be nil.
func (j *Job[State]) Finish(ctx context.Context, write func(*db.Tx) error) error {
	return j.change(ctx, write, "DELETE FROM jobs WHERE id = $1 AND revision = $2")
}

// change stores the state last, so that write may add to it.
func (j *Job[State]) change(ctx context.Context, write func(*db.Tx) error, fence string) error {
	return j.db.Change(ctx, db.System, func(tx *db.Tx) error {
		changed, err := tx.Count(fence, j.ID, j.Revision)
		if err != nil {
			return err
		}
		if changed == 0 {
			return ErrSuperseded
		}
		if write != nil {
			if err := write(tx); err != nil {
				return err
			}
		}
		return tx.Exec("UPDATE jobs SET state = $1 WHERE id = $2", j.State, j.ID)
	})
}

// Check gives [ErrSuperseded] if a save would. A step that runs for long without saving calls it now and then.
func (j *Job[State]) Check(ctx context.Context) error { return j.CheckIn(ctx, j.db) }

// CheckIn is [Job.Check] within a change that the job makes by other means than a save.
func (j *Job[State]) CheckIn(ctx context.Context, q db.Querier) error {
	same, err := db.One[bool](ctx, q, "SELECT 1 FROM jobs WHERE id = $1 AND revision = $2", j.ID, j.Revision)
	if err == nil && !same {
		return ErrSuperseded
	}
	return err
}

// StartJob adds a job with a change, in place of any that the kind has for that subject. The state is a struct.
func (q *Queue) StartJob(tx *db.Tx, kind, subject string, state any) error {
	id, err := AddJob(tx, kind, subject, state)
	tx.AfterCommit(func() {
		q.dispatching.Go(func() {
			_ = q.leaseJobs(context.Background(), []jobName{{id, kind}}) // the sweep makes up for a failure
		})
	})
	return err
}

// AddJob is [Queue.StartJob] for a process with no queue. The sweep of any worker starts the job.
func AddJob(tx *db.Tx, kind, subject string, state any) (id string, err error) {
	text, err := json.Marshal(state)
	if err != nil {
		return "", err
	}
	job := Job[string]{ID: rand.Text(), Kind: kind, Subject: subject, State: string(text)}
	return job.ID, tx.Put("jobs", "kind, subject", job)
}

// CancelJob removes a job, if there is one. Its step under way can save nothing.
func CancelJob(tx *db.Tx, kind, subject string) error {
	return tx.Exec("DELETE FROM jobs WHERE kind = $1 AND subject = $2", kind, subject)
}

// StateOf gives the last checkpoint of a job, or nil if it has finished.
func StateOf[State any](ctx context.Context, q db.Querier, kind, subject string) (*State, error) {
	job, err := db.Find[Job[State]](ctx, q, "SELECT state FROM jobs WHERE kind = $1 AND subject = $2", kind, subject)
	if job == nil {
		return nil, err
	}
	return &job.State, err
}

type jobName struct{ ID, Kind string }

// sweepJobs starts the jobs that Redis does not know of, as after a crash, a restore or the loss of Redis.
func (q *Queue) sweepJobs(ctx context.Context) error {
	names, err := db.All[jobName](ctx, q.DB, "SELECT id, kind FROM jobs")
	if err != nil || len(names) == 0 {
		return err
	}
	return q.leaseJobs(ctx, names)
}

func (q *Queue) leaseJobs(ctx context.Context, names []jobName) error {
	jobs := make([]store.Job, len(names))
	for i, name := range names {
		jobs[i] = store.Job{JobRef: store.JobRef{Shard: store.Control, ID: name.ID}, Queue: backgroundQueue, Kind: name.Kind}
	}
	added, err := q.Store.AddJobs(ctx, jobs)
	q.dispatch(added)
	return err
}
