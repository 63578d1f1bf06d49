package queue

import (
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/assay-engine/assay/internal/store"
	"github.com/assay-engine/assay/test/testkit"
)

func TestAnotherProcessWakesAPollThatFoundNothing(t *testing.T) {
	t.Parallel()
	url, ctx := testkit.Redis(t), t.Context()
	process := func() *polling {
		client, err := store.Connect(ctx, url)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = client.Close() })
		return newPolling(client, time.Hour)
	}
	worker, api := process(), process()
	go worker.listen(ctx)
	polled := make(chan *redis.Cmd)
	go func() { polled <- worker.client.Eval(ctx, `return redis.call("LPOP", KEYS[1])`, []string{"tasks"}) }()
	testkit.Eventually(t, "the worker to listen and poll", func() bool {
		return api.client.PubSubNumSub(ctx, store.TasksChannel).Val()[store.TasksChannel] == 1 &&
			strings.Contains(api.client.Info(ctx, "commandstats").Val(), "lpop")
	})

	api.client.LPush(ctx, "tasks", "one")
	api.ring(ctx)
	if task, err := (<-polled).Text(); task != "one" {
		t.Errorf("got %q, %v", task, err)
	}
}
