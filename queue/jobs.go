package queue

import (
	"context"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
)

// The two kinds of job that an evaluation can need.
const (
	beginKind = "evaluations:begin"
	runKind   = "evaluations:run" // its subject is the algorithm
)

// A task costs far more than an evaluation, so each carries many, unless they are large.
const (
	evaluationsPerJob = 128
	runsPerJob        = 32
	bytesPerJob       = 1 << 20
)

// jobsFor gives the jobs that evaluations of one shard need next.
func jobsFor(evaluations []*score.Evaluation, bulk bool) []store.Job {
	var unbegun []*score.Evaluation
	waitingRuns := map[string][]*score.Evaluation{}
	for _, evaluation := range evaluations {
		if evaluation.Status == score.Waiting {
			unbegun = append(unbegun, evaluation)
		}
		for i := range evaluation.Runs {
			if run := &evaluation.Runs[i]; run.Status == score.Waiting {
				waitingRuns[run.Name] = append(waitingRuns[run.Name], evaluation)
			}
		}
	}
	begin := store.Job{Queue: liveQueue, Kind: beginKind, Bulk: bulk}
	if bulk {
		begin.Queue = bulkQueue
	}
	jobs := split(begin, unbegun, evaluationsPerJob)
	for algorithm, waiting := range waitingRuns {
		run := store.Job{Queue: runsQueue, Kind: runKind, Subject: algorithm, Bulk: bulk}
		jobs = append(jobs, split(run, waiting, runsPerJob)...)
	}
	return jobs
}

// JobsToResume gives the jobs that open evaluations of one shard need when they come back from a backup.
func JobsToResume(open []*score.Evaluation) []store.Job { return jobsFor(open, true) }

// split makes jobs like the model, each with at most size of the evaluations.
func split(model store.Job, evaluations []*score.Evaluation, size int) (jobs []store.Job) {
	for _, evaluation := range evaluations {
		id, bytes, last := record.IDOf(evaluation), len(evaluation.Company), len(jobs)-1
		if last < 0 || len(jobs[last].Evaluations) == size || jobs[last].Bytes+bytes > bytesPerJob {
			jobs = append(jobs, jobLike(model, id, bytes))
		} else {
			jobs[last].Evaluations, jobs[last].Bytes = append(jobs[last].Evaluations, id), jobs[last].Bytes+bytes
		}
	}
	return jobs
}

// jobLike makes a job like the model, for one evaluation.
func jobLike(model store.Job, id record.ID, bytes int) store.Job {
	job := store.NewJob(id.Shard(), model.Queue, model.Kind, model.Subject)
	job.Evaluations, job.Bulk, job.Bytes = []record.ID{id}, model.Bulk, bytes
	return job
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
		var singles []store.Job
		for _, id := range job.Evaluations {
			singles = append(singles, jobLike(*job, id, job.Bytes/len(job.Evaluations)))
		}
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
	q.followUp(updated)
	return err
}

func (q *Queue) followUp(updated store.Updated) {
	for _, evaluation := range updated.Evaluations {
		q.counts.add(evaluation)
	}
	q.dispatch(updated.Jobs)
	if len(updated.Evaluations) > 0 {
		q.History.Finished()
	}
}
