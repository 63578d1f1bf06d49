package queue

import (
	"strings"
	"testing"

	"github.com/hibiken/asynq"

	"github.com/assay-engine/assay/internal/store"
	"github.com/assay-engine/assay/test/testkit"
)

// A worker that is killed early in every round deals only with the shard that comes first.
func TestAnyShardCanBeSweptFirst(t *testing.T) {
	t.Parallel()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	url, ctx := testkit.Redis(t), t.Context()
	jobs, err := store.Open(ctx, url)
	check(err)
	defer jobs.Close()
	tasks, err := store.Connect(ctx, url)
	check(err)
	defer tasks.Close()
	q, inspector := New(Config{Store: jobs, Tasks: tasks}), asynq.NewInspectorFromRedisClient(tasks)

	neverFirst := map[string]bool{}
	var holdings []store.Holding
	for shard := range store.Control + 1 {
		job := store.NewJob(shard, liveQueue, beginKind, "")
		_, err := jobs.AddJobs(ctx, []store.Job{job})
		check(err)
		neverFirst[job.ID], holdings = true, append(holdings, store.Holding{JobRef: job.JobRef, Holder: "a worker"})
	}
	for round := 0; len(neverFirst) > 0; round++ {
		if round == 500 { // by chance, once in a million million
			t.Fatalf("%d shards never came first", len(neverFirst))
		}
		for _, holding := range holdings {
			_, err := jobs.TakeJob(ctx, holding.JobRef, holding.Holder)
			check(err)
			check(jobs.ReturnJob(ctx, holding, 0))
		}
		_, err := q.sweepShards(ctx, inspector)
		check(err)
		sent, err := inspector.ListPendingTasks(liveQueue)
		if err != nil || len(sent) != len(holdings) {
			t.Fatalf("%d of %d jobs were handed out again: %v", len(sent), len(holdings), err)
		}
		first, _, _ := strings.Cut(sent[0].ID, "-")
		delete(neverFirst, first)
		_, err = inspector.DeleteAllPendingTasks(liveQueue)
		check(err)
	}
}
