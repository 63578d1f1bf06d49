package history_test

import (
	"database/sql"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/assay-engine/assay/cli"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

// stores is a deployment in which nothing runs unless the test does it.
type stores struct {
	*cli.Stores
	t     *testing.T
	urls  cli.Storage
	redis redis.UniversalClient
}

func newStores(t *testing.T, database string) stores {
	return openStores(t, cli.Storage{Redis: testkit.Redis(t), Database: database})
}

func openStores(t *testing.T, urls cli.Storage) stores {
	t.Helper()
	opened, err := urls.Open(t.Context())
	Check(t, err)
	client, err := store.Connect(t.Context(), urls.Redis)
	Check(t, err)
	t.Cleanup(func() { _, _ = opened.Close(), client.Close() })
	return stores{opened, t, urls, client}
}

// accept stores one evaluation with an idempotency key.
func (s stores) accept(shard record.Shard, status score.Status) record.ID {
	s.t.Helper()
	id := record.NewID(shard)
	company, err := score.ParseCompany(fmt.Appendf(nil, `{"name":"Company","national_id":%q}`, id))
	Check(s.t, err)
	evaluation := score.NewEvaluation(company, id.Time())
	evaluation.ID, evaluation.Status = id.String(), status
	submission := &store.Submission{
		Idempotency: store.NewIdempotency("test", id.String(), nil), CheckedAt: time.Now(),
		Entries: []store.Entry{store.NewEntry(id, record.Summary{Evaluation: evaluation, Subject: &company.Subject})},
	}
	acceptance := store.Acceptance{Shard: shard, Timeout: time.Hour, Submissions: []*store.Submission{submission}}
	outcomes, _, err := s.Store.Accept(s.t.Context(), acceptance)
	Check(s.t, err)
	Check(s.t, outcomes[0].Err)
	return id
}

// acceptFinished stores a few in each of two shards.
func (s stores) acceptFinished() (ids []record.ID) {
	for i := range 4 {
		ids = append(ids, s.accept(record.Shard(i%2), score.Processed))
	}
	return ids
}

func (s stores) finish(id record.ID) {
	s.t.Helper()
	change := func(evaluation *score.Evaluation, _ *score.Company) (bool, error) {
		evaluation.Status = score.Processed
		return true, nil
	}
	_, err := s.Store.Update(s.t.Context(), store.Update{IDs: []record.ID{id}, Change: change})
	Check(s.t, err)
}

// wantFiled drains, and wants just these evaluations, each whole and once in every table, and none left in Redis.
func (s stores) wantFiled(ids []record.ID) {
	s.t.Helper()
	ctx := s.t.Context()
	Check(s.t, s.History.Drain(ctx))
	page, err := s.History.Feed(ctx, store.FeedCursor{}, len(ids)+1)
	Check(s.t, err)
	var fed []record.ID
	for _, filed := range page.Records {
		_, err := filed.Evaluation()
		Check(s.t, err)
		fed = append(fed, filed.ID)
	}
	slices.SortFunc(fed, record.ID.Compare)
	if want := slices.SortedFunc(slices.Values(ids), record.ID.Compare); !slices.Equal(fed, want) {
		s.t.Fatalf("the feed has %v, want %v", fed, want)
	}
	for _, table := range []string{"evaluation_records", "current_evaluations", "evaluation_terms", "receipts"} {
		if count, err := db.One[int](ctx, s.DB, "SELECT count(*) FROM "+table); count != len(ids) {
			s.t.Fatalf("%s has %d rows, want %d: %v", table, count, len(ids), err)
		}
	}
	left, err := s.Store.Records(ctx, ids)
	Check(s.t, err)
	if unfiled, err := s.Store.FilingBacklog(ctx); err != nil || unfiled.Count > 0 || len(left) > 0 {
		s.t.Fatalf("Redis still has %d records and %d entries: %v", len(left), unfiled.Count, err)
	}
}

// saveRedis gives a function that takes Redis back to this moment, as if it had lost all later writes.
func (s stores) saveRedis() (rewind func()) {
	ctx, dumps := s.t.Context(), map[string]string{}
	for _, key := range s.redis.Keys(ctx, "*").Val() {
		dumps[key] = s.redis.Dump(ctx, key).Val()
	}
	return func() {
		Check(s.t, s.redis.FlushAll(ctx).Err())
		for key, dump := range dumps {
			Check(s.t, s.redis.Restore(ctx, key, 0, dump).Err())
		}
	}
}

// copyDatabase closes the stores, and gives the URL of a copy of the database.
func (s stores) copyDatabase() (copied string) {
	Check(s.t, s.Close())
	if path, ok := strings.CutPrefix(s.urls.Database, "sqlite:"); ok {
		copied = testkit.SQLite(s.t)
		s.execOn("sqlite", path, "VACUUM INTO '"+strings.TrimPrefix(copied, "sqlite:")+"'")
		return copied
	}
	nameOf := func(database string) string {
		parsed, err := url.Parse(database)
		Check(s.t, err)
		return parsed.Path[1:]
	}
	copied = testkit.Postgres(s.t)
	s.execOn("pgx", s.urls.Database, "DROP DATABASE "+nameOf(copied))
	s.execOn("pgx", s.urls.Database, "CREATE DATABASE "+nameOf(copied)+" TEMPLATE "+nameOf(s.urls.Database))
	return copied
}

func (s stores) execOn(driver, address, statement string) {
	pool, err := sql.Open(driver, address)
	Check(s.t, err)
	defer pool.Close()
	_, err = pool.Exec(statement)
	Check(s.t, err)
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got %v, want an error with %q", err, text)
	}
}
