package queue

import (
	"context"
	"slices"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
)

// The two kinds of job that an evaluation can need.
const (
	beginKind = "evaluations:begin"
	runKind   = "evaluations:run" // its subject is the algorithm
)

// A task costs far more than an evaluation, so each carries many.
const (
	evaluationsPerJob = 128
	runsPerJob        = 32
)

// jobsFor gives the jobs that evaluations of one shard need next.
func jobsFor(evaluations []*score.Evaluation, queue string) []store.Job {
	var unbegun []record.ID
	waitingRuns := map[string][]record.ID{}
	for _, evaluation := range evaluations {
		if evaluation.Status == score.Waiting {
			unbegun = append(unbegun, record.IDOf(evaluation))
		}
		for i := range evaluation.Runs {
			if run := &evaluation.Runs[i]; run.Status == score.Waiting {
				waitingRuns[run.Name] = append(waitingRuns[run.Name], record.IDOf(evaluation))
			}
		}
	}
	jobs := split(store.Job{Queue: queue, Kind: beginKind}, unbegun, evaluationsPerJob)
	for algorithm, ids := range waitingRuns {
		jobs = append(jobs, split(store.Job{Queue: runsQueue, Kind: runKind, Subject: algorithm}, ids, runsPerJob)...)
	}
	return jobs
}

// JobsToResume gives the jobs that open evaluations of one shard need when they come back from a backup.
func JobsToResume(open []*score.Evaluation) []store.Job { return jobsFor(open, bulkQueue) }

// split makes jobs like the model, each with at most size of the evaluations.
func split(model store.Job, ids []record.ID, size int) (jobs []store.Job) {
	for some := range slices.Chunk(ids, size) {
		job := store.NewJob(some[0].Shard(), model.Queue, model.Kind, model.Subject)
		job.Evaluations = some
		jobs = append(jobs, job)
	}
	return jobs
}

// maxAttempts is how many workers may die or fail on one job.
const maxAttempts = 5

// capAttempts keeps a poisonous evaluation from looping, and from taking its neighbours with it.
// A job that keeps failing is split into one for each evaluation. One that fails alone is left to its deadline.
func (q *Queue) capAttempts(handle Handler) Handler {
	return func(ctx context.Context, job *store.Job) error {
		switch {
		case job.Attempts <= maxAttempts:
			return handle(ctx, job)
		case len(job.Evaluations) == 1:
			q.Log.Error("giving up on an evaluation, which will time out", "evaluation", job.Evaluations[0], "kind", job.Kind)
			return nil
		}
		singles := split(*job, job.Evaluations, 1)
		if err := q.Store.FinishJob(ctx, job.JobRef, singles...); err != nil {
			return err
		}
		q.dispatch(singles)
		return nil
	}
}

// update stores changes to evaluations, and starts what follows from them.
func (q *Queue) update(ctx context.Context, update store.Update) error {
	updated, err := q.Store.Update(ctx, update)
	for _, evaluation := range updated.Evaluations {
		q.counts.add(evaluation)
	}
	q.dispatch(updated.Jobs)
	if len(updated.Evaluations) > 0 {
		q.History.Finished()
	}
	return err
}
