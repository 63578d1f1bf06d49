package history_test

import (
	"net/http"
	"testing"

	"github.com/assay-engine/assay/cli"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/history"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

func wantRefused(t *testing.T, redis, database, reason string) {
	t.Helper()
	_, err := cli.Storage{Redis: redis, Database: database}.Open(t.Context())
	wantError(t, err, reason)
}

func TestStoresThatDoNotBelongTogetherAreRefused(t *testing.T) {
	testkit.OnBoth(t, func(t *testing.T, database string) {
		s, other := newStores(t, database), newStores(t, testkit.SQLite(t))
		accepted := s.acceptFinished()
		wantRefused(t, other.urls.Redis, database, "different deployments")
		wantRefused(t, s.urls.Redis, other.urls.Database, "different deployments")
		wantRefused(t, testkit.Redis(t), database, "run assay pair")
		wantRefused(t, s.urls.Redis, testkit.SQLite(t), "this database is empty")
		wantError(t, history.Pair(t.Context(), other.Store, s.DB), "only an empty one")
		s.wantFiled(accepted)
		other.wantFiled(nil)
	})
}

func TestAnOlderCopyIsRefusedOnceRedisHasDroppedWhatItLacks(t *testing.T) {
	testkit.OnBoth(t, func(t *testing.T, database string) {
		s := newStores(t, database)
		accepted := s.acceptFinished()
		s.wantFiled(accepted)
		older := cli.Storage{Redis: s.urls.Redis, Database: s.copyDatabase()}

		s = openStores(t, s.urls)
		accepted = append(accepted, s.acceptFinished()...)
		Check(t, s.History.CatchUp(t.Context()))
		rival := openStores(t, older) // Redis can still give it all that it lacks
		s.wantFiled(accepted)

		wantRefused(t, older.Redis, older.Database, "older copy")
		accepted = append(accepted, s.acceptFinished()...)
		wantError(t, rival.History.Drain(t.Context()), "older copy")
		s.wantFiled(accepted)
	})
}

func TestPairingKeepsWhatAnEmptiedRedisHasAcceptedSince(t *testing.T) {
	testkit.OnBoth(t, func(t *testing.T, database string) {
		s := newStores(t, database)
		accepted := s.acceptFinished()
		s.wantFiled(accepted)
		Check(t, s.redis.FlushAll(t.Context()).Err())
		accepted = append(accepted, s.acceptFinished()...) // before any process has noticed
		wantError(t, s.History.Drain(t.Context()), "run assay pair")
		Check(t, history.Pair(t.Context(), s.Store, s.DB))
		s.wantFiled(append(accepted, s.acceptFinished()...))
	})
}

func TestAKeyWhoseEvaluationsWereLostWithRedisSaysSo(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{Redis: testkit.Redis(t), NoWorkers: true})
	server.Deploy(Threshold("size", 1))
	send := func(key string) Reply {
		return server.Call("POST /score_evaluations", List(Company(1)), "Idempotency-Key", key)
	}
	send("order-1").Want(http.StatusAccepted, string(score.Waiting))
	Check(t, server.History.Drain(t.Context()))
	s := openStores(t, server.Storage)
	server.Stop()
	Check(t, s.redis.FlushAll(t.Context()).Err())
	Check(t, history.Pair(t.Context(), s.Store, s.DB))

	server = Start(t, Options{Redis: s.urls.Redis, NoWorkers: true})
	send("order-1").Want(http.StatusGone, "under a new key")
	send("order-2").Want(http.StatusAccepted)
}
