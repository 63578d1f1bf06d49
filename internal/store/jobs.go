package store

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/redis/go-redis/v9"

	"github.com/assay-engine/assay/internal/record"
)

// Lease is how long a job is left alone after any sign of life. It bounds the wait for a dead worker's work.
const Lease = 8 * time.Second

// Job is stored with the write that calls for it, and stays until a worker finishes it.
// An Asynq task only says that it is there.
type Job struct {
	JobRef      `json:"-"`
	Queue       string      `json:"queue"`
	Kind        string      `json:"kind"`
	Subject     string      `json:"subject,omitempty"` // what its kind works on, such as an algorithm's name
	Evaluations []record.ID `json:"evaluations,omitempty"`
	Bulk        bool        `json:"bulk,omitzero"`  // it gives way to live traffic, in whatever queue
	Bytes       int         `json:"bytes,omitzero"` // of the evaluations' snapshots

	// Attempts counts the workers that took it and never gave it back, the present one included.
	Attempts int `json:"-"`
}

// JobRef finds a job.
type JobRef struct {
	Shard record.Shard `json:"shard"`
	ID    string       `json:"id"`
}

// NewJob makes a job with a fresh id.
func NewJob(shard record.Shard, queue, kind, subject string) Job {
	return Job{JobRef: JobRef{Shard: shard, ID: rand.Text()}, Queue: queue, Kind: kind, Subject: subject}
}

// jobs writes what add_jobs takes.
func (in *invocation) jobs(shard record.Shard, jobs []Job) {
	in.key(dueKey(shard))
	in.arg(len(jobs), Lease.Milliseconds())
	for _, job := range jobs {
		in.key(jobKey(shard, job.ID))
		in.arg(job.ID, must(json.Marshal(job)))
	}
}

var (
	addJobsScript = script("add_jobs")
	takeScript    = script("take_job")
	leaseScript   = script("set_leases")
	finishScript  = script("finish_job")
	sweepScript   = script("sweep")
	revokeScript  = script("revoke_lease")
)

// AddJobs stores those of some jobs of one shard that are not there, and gives them.
func (s *Store) AddJobs(ctx context.Context, jobs []Job) ([]Job, error) {
	var in invocation
	in.jobs(jobs[0].Shard, jobs)
	added, err := addJobsScript.Run(ctx, s.redis, in.keys, in.args...).StringSlice()
	return slices.DeleteFunc(slices.Clone(jobs), func(job Job) bool { return !slices.Contains(added, job.ID) }), err
}

func (r JobRef) keys() []string { return []string{dueKey(r.Shard), jobKey(r.Shard, r.ID)} }

// TakeJob leases a job to a holder. It gives nil if the job is finished or someone else has it.
func (s *Store) TakeJob(ctx context.Context, ref JobRef, holder string) (*Job, error) {
	reply, err := takeScript.Run(ctx, s.redis, ref.keys(), ref.ID, holder, Lease.Milliseconds()).StringSlice()
	if err != nil || len(reply) == 0 {
		return nil, err
	}
	job := &Job{JobRef: ref}
	job.Attempts, _ = strconv.Atoi(reply[1])
	err = json.Unmarshal([]byte(reply[0]), job)
	job.Evaluations = append(job.Evaluations, record.Unpack([]byte(reply[2]))...)
	return job, err
}

// Holding is a job with the holder that it was leased to.
type Holding struct {
	JobRef
	Holder string
}

// RenewLeases extends leases of one shard, and reports for each whether its holder still has it.
func (s *Store) RenewLeases(ctx context.Context, holdings []Holding) ([]bool, error) {
	return s.setLeases(ctx, holdings, Lease, false)
}

// ReturnJob gives up a lease without counting the attempt. The sweep hands the job out again after the delay.
func (s *Store) ReturnJob(ctx context.Context, holding Holding, delay time.Duration) error {
	_, err := s.setLeases(ctx, []Holding{holding}, delay, true)
	return err
}

func (s *Store) setLeases(ctx context.Context, holdings []Holding, length time.Duration, giveUp bool) ([]bool, error) {
	var in invocation
	in.key(dueKey(holdings[0].Shard))
	in.arg(length.Milliseconds(), giveUp, len(holdings))
	for _, holding := range holdings {
		in.key(jobKey(holding.Shard, holding.ID))
		in.arg(holding.ID, holding.Holder)
	}
	return leaseScript.Run(ctx, s.redis, in.keys, in.args...).BoolSlice()
}

// FinishJob removes a job, and stores in its place any that carry on its work in the same shard.
func (s *Store) FinishJob(ctx context.Context, ref JobRef, successors ...Job) error {
	in := invocation{keys: ref.keys(), args: []any{ref.ID}}
	in.jobs(ref.Shard, successors)
	return finishScript.Run(ctx, s.redis, in.keys, in.args...).Err()
}

// Sweeping is what needs attention in one shard.
type Sweeping struct {
	Jobs    []QuietJob
	Overdue []record.ID // open evaluations past their deadline
}

// QuietJob has shown no sign of life for the length of a lease.
type QuietJob struct {
	Job
	Task  int  // how often it has been handed out again
	Taken bool // a worker had it, so its task is spent
}

// SweepLimit is the most jobs, and the most evaluations, that one sweep of a shard gives.
const SweepLimit = 256

// Sweep finds a shard's quiet jobs and overdue evaluations. Other sweepers then leave those jobs alone for a lease.
func (s *Store) Sweep(ctx context.Context, shard record.Shard) (Sweeping, error) {
	var sweeping Sweeping
	keys := []string{dueKey(shard), deadlinesKey(shard)}
	found, err := sweepScript.Run(ctx, s.redis, keys, Lease.Milliseconds(), SweepLimit).Slice()
	if err != nil {
		return sweeping, err
	}
	for _, id := range found[1].([]any) {
		sweeping.Overdue = append(sweeping.Overdue, idOf(id.(string)))
	}
	quiet, pipe := found[0].([]any), s.redis.Pipeline()
	reads := make([]*redis.MapStringStringCmd, len(quiet))
	for i, id := range quiet {
		reads[i] = pipe.HGetAll(ctx, jobKey(shard, id.(string)))
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return sweeping, err
	}
	for i, id := range quiet {
		job, fields := QuietJob{Job: Job{JobRef: JobRef{Shard: shard, ID: id.(string)}}}, reads[i].Val()
		if len(fields) == 0 {
			continue // finished just now
		}
		job.Task, _ = strconv.Atoi(fields["task"])
		job.Taken = fields["holder"] != ""
		if err := json.Unmarshal([]byte(fields["body"]), &job.Job); err != nil {
			return sweeping, err
		}
		sweeping.Jobs = append(sweeping.Jobs, job)
	}
	return sweeping, nil
}

// RevokeLease frees a quiet job for another worker, and gives the number of its next task: 0 if it has finished.
func (s *Store) RevokeLease(ctx context.Context, ref JobRef) (int, error) {
	task, err := revokeScript.Run(ctx, s.redis, []string{jobKey(ref.Shard, ref.ID)}).Int()
	if errors.Is(err, redis.Nil) {
		return 0, nil
	}
	return task, err
}

// Backlog counts the evaluations that have yet to finish.
func (s *Store) Backlog(ctx context.Context) (int64, error) {
	sizes, err := eachShard(ctx, s, func(pipe redis.Pipeliner, shard record.Shard) *redis.IntCmd {
		return pipe.ZCard(ctx, deadlinesKey(shard))
	})
	var total int64
	for _, size := range sizes {
		total += size.Val()
	}
	return total, err
}
