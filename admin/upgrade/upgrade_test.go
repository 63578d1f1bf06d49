package upgrade_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/redis/go-redis/v9"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"golang.org/x/sync/errgroup"

	"github.com/assay-engine/assay/admin/backtests"
	"github.com/assay-engine/assay/admin/leaderboards"
	"github.com/assay-engine/assay/admin/upgrade"
	"github.com/assay-engine/assay/cli"
	"github.com/assay-engine/assay/internal/backup"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/redisd"
	"github.com/assay-engine/assay/internal/store"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

func TestTheReleasedDataOpensWhole(t *testing.T) {
	if *oldBinary != "" {
		makeFixture(t)
		return // this test binary has taken the old OpenAPI document for the present one
	}
	t.Parallel()
	storage := oldStorage(t)
	var lines []string
	Check(t, storage.Upgrade(t.Context(), func(line string) { lines = append(lines, line) }))
	if said := strings.Join(lines, "\n"); strings.Count(said, "could not be re-keyed") != 1 || !strings.Contains(said, "entries verify") {
		t.Errorf("it said:\n%s", said)
	}
	wantWhole(t, storage)
}

// oldStorage is the fixture in a Redis of its own, and an empty database.
func oldStorage(t *testing.T) cli.Storage {
	testkit.Need(t, "redis-server")
	dir := t.TempDir()
	Check(t, os.CopyFS(filepath.Join(dir, "redis", "appendonlydir"), os.DirFS(fixtureRedis)))
	server, err := redisd.Start(t.Context(), dir, slog.New(slog.DiscardHandler))
	Check(t, err)
	t.Cleanup(func() { Check(t, server.Stop()) })
	return cli.Storage{Redis: server.URL(), Database: testkit.Database(t)}
}

func clientOf(t *testing.T, storage cli.Storage) redis.UniversalClient {
	client, err := store.Connect(t.Context(), storage.Redis)
	Check(t, err)
	t.Cleanup(func() { Check(t, client.Close()) })
	return client
}

func readAnswers(t *testing.T) (known answers) {
	file, err := os.Open(fixtureAnswers)
	Check(t, err)
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	Check(t, err)
	Check(t, json.UnmarshalRead(unpacked, &known))
	return known
}

// differences names what an old reply has and a new one lacks, or has otherwise. A new one may have more fields.
func differences(path string, old, now any) (found []string) {
	switch old := old.(type) {
	case map[string]any:
		fields, _ := now.(map[string]any)
		for name, value := range old {
			found = append(found, differences(path+"."+name, value, fields[name])...)
		}
	case []any:
		items, _ := now.([]any)
		if len(items) != len(old) {
			return []string{fmt.Sprintf("%s has %d items, and had %d", path, len(items), len(old))}
		}
		for i := range old {
			found = append(found, differences(fmt.Sprintf("%s[%d]", path, i), old[i], items[i])...)
		}
	default:
		if !reflect.DeepEqual(old, now) {
			return []string{fmt.Sprintf("%s is %v, and was %v", path, now, old)}
		}
	}
	return found
}

func wantWhole(t *testing.T, storage cli.Storage) {
	known := readAnswers(t)
	s := Start(t, Options{Redis: storage.Redis, Database: storage.Database, NoWorkers: true})
	for path, text := range known.Replies {
		var old any
		Check(t, json.Unmarshal(text, &old))
		for _, difference := range differences(path, old, Get[any](s.Caller, path)) {
			t.Error(difference)
		}
	}
	var after []string
	for _, event := range Get[db.Page[identified]](s.Caller, "/events?limit=1000&cursor="+known.Cursor).Items {
		after = append(after, event.ID)
	}
	if !slices.Equal(after, known.AfterIt) {
		t.Errorf("an old cursor gives %v, want %v", after, known.AfterIt)
	}
	s.Call("POST /score_evaluations", List(Company(4, `"employees":"many"`)), "Idempotency-Key", "once").Want(http.StatusAccepted, known.Keyed)
	s.Call("GET /companies/GB:00000005", nil).Want(http.StatusOK, known.Current)
	s.Call("GET /companies/UK:00000003", nil).Want(http.StatusOK, `"company":"GB:00000003"`, `"trust_score":-1`)
	wantPeople(t, s, known)
	wantWorkResumed(t, s, known)

	for _, key := range clientOf(t, storage).Keys(t.Context(), "assay:*").Val() {
		if regexp.MustCompile(`:(evaluations|timeline|feed|idempotency|audit|table:.*|links:.*)$`).MatchString(key) {
			t.Errorf("the old key %q is left", key)
		}
	}
}

func wantPeople(t *testing.T, s *Server, known answers) {
	as := func(user string) Caller { return Caller{T: t, URL: s.URL, Key: known.Keys[user]} }
	as("gone").Call("GET /me", nil).Want(http.StatusUnauthorized)
	s.Call("POST /admin/users", `{"name":"gone","roles":["author"]}`).Want(http.StatusConflict)
	as("ana").Call("GET /me/notifications", nil).Want(http.StatusOK, `"approved"`, `"commented"`)
	s.Call("GET /me/notifications", nil).Want(http.StatusOK, `"actor":"rui"`)
	const comments = "POST /admin/algorithms/size/versions/2/comments"
	as("rui").Call(comments, `{"body":"Too strict?","line":8}`, "Idempotency-Key", "c").Want(http.StatusOK, `"id":1,`)
	as("rui").Call(comments, `{"body":"Another"}`).Want(http.StatusCreated, `"id":4,`)
	if _, err := s.Admin.Sessions.SignIn(t.Context(), "rui", "a password of rui's", netip.IPv6Loopback()); err != nil {
		t.Errorf("signing in with the old password: %v", err)
	}
}

func wantWorkResumed(t *testing.T, api *Server, known answers) {
	delivered := make(chan string, 100)
	outside := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if verifier, _ := standardwebhooks.NewWebhook(known.Secret); verifier.Verify(body, r.Header) == nil {
			delivered <- r.Header.Get("Webhook-Id")
		}
		fmt.Fprint(w, "{}")
	}))
	defer outside.Close()
	api.Call("PUT /admin/sources/registry", fmt.Sprintf(`{"kind":"http","base_url":%q}`, outside.URL)).Want(http.StatusOK)
	api.Call("PATCH /admin/webhooks/crm", fmt.Sprintf(`{"url":%q}`, outside.URL)).Want(http.StatusOK)
	s := Start(t, Options{Redis: api.Redis})
	defer s.Stop()

	for _, id := range known.InFlight {
		if evaluation := s.Await(id); !evaluation.Complete {
			t.Errorf("%s ended as %s, incomplete", id, evaluation.Status)
		}
	}
	if id := <-delivered; id != known.Current {
		t.Errorf("the webhook got %s, want %s", id, known.Current)
	}
	if events := Get[db.Page[identified]](s.Caller, "/events?limit=1000").Items; len(events) != known.Finished+len(known.InFlight) {
		t.Errorf("the feed has %d events, want %d and %d", len(events), known.Finished, len(known.InFlight))
	}
	s.Call("POST /admin/replays", nil).Want(http.StatusOK, fmt.Sprintf(`"matched":%d,"skipped":1,"mismatches":[]`, known.Finished+1))
	testkit.Eventually(t, "the backtest, the shadow and the board go on", func() bool {
		backtest := Get[backtests.Backtest](s.Caller, "/admin/backtests/"+known.Backtest)
		return backtest.Status == backtests.Processed && backtest.Flipped == 19 && backtest.Shortfall() == "" &&
			Get[backtests.Backtest](s.Caller, "/admin/backtests/"+known.Shadow).Examined == 3 &&
			Get[leaderboards.Leaderboard](s.Caller, "/leaderboards/top").Companies == 67
	})

	erasure := Decode[identified](s.Call("POST /admin/erasures", `{"country":"GB","national_id":"00000003"}`).Want(http.StatusAccepted))
	testkit.Eventually(t, "the erasure ends", func() bool { return Get[identified](s.Caller, "/admin/erasures/"+erasure.ID).Status == "processed" })
	s.Call("GET /admin/erasures/"+erasure.ID, nil).Want(http.StatusOK, `"erased":0,`, `"held":{"count":2,`)
}

// killer ends a context at one of the commands that go to Redis, after which nothing more reaches either store.
type killer struct {
	left atomic.Int64
	kill context.CancelFunc
}

func (k *killer) count() {
	if k.left.Add(-1) == 0 {
		k.kill()
	}
}

func (*killer) DialHook(next redis.DialHook) redis.DialHook { return next }

func (k *killer) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, command redis.Cmder) error {
		if strings.Contains(fmt.Sprint(command.Args()), "It has copied") {
			k.left.Store(1) // or the last phase would be over before the next kill
		}
		defer k.count()
		return next(ctx, command)
	}
}

func (k *killer) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, commands []redis.Cmder) error {
		defer k.count()
		return next(ctx, commands)
	}
}

func TestAnUpgradeThatIsKilledAgainAndAgainResumes(t *testing.T) {
	t.Parallel()
	storage := oldStorage(t)
	client := clientOf(t, storage)
	s, err := store.Unchecked(t.Context(), storage.Redis)
	Check(t, err)
	defer s.Close()
	database, err := db.Connect(t.Context(), storage.Database)
	Check(t, err)
	defer database.Close()
	hook := new(killer)
	s.Client().AddHook(hook)

	// Each try lives a little longer, and each new phase starts short again.
	kills, phases := 0, map[string]int64{}
	for format := "1"; format != "2"; format = client.Get(t.Context(), "assay:{control}:format").Val() {
		if opened, err := storage.Open(t.Context()); err == nil {
			t.Fatalf("it served in the phase %q: %v", format, opened.Close())
		}
		ctx, kill := context.WithCancel(t.Context())
		phases[format] += 1 + phases[format]/20
		hook.kill = kill
		hook.left.Store(phases[format])
		if err := upgrade.Run(ctx, s, database, func(string) {}); err != nil && ctx.Err() == nil {
			t.Fatal(err)
		}
		kill()
		kills++
		client.Del(t.Context(), "assay:{control}:upgrading") // as if its lease had lapsed
	}
	if len(phases) != 3 || kills < 50 {
		t.Errorf("%d kills in the phases %v", kills, phases)
	}
	wantWhole(t, storage)
}

func TestProcessesThatStartTogetherUpgradeOnce(t *testing.T) {
	t.Parallel()
	storage := oldStorage(t)
	var finished atomic.Int64
	var processes errgroup.Group
	for range 3 {
		processes.Go(func() error {
			return storage.Upgrade(t.Context(), func(line string) {
				if line == "the upgrade has finished" {
					finished.Add(1)
				}
			})
		})
	}
	if err := processes.Wait(); err != nil || finished.Load() != 1 {
		t.Errorf("%d upgrades: %v", finished.Load(), err)
	}
}

func wantRefusal(t *testing.T, storage cli.Storage, report upgrade.Reporter, texts ...string) {
	t.Helper()
	err := storage.Upgrade(t.Context(), report)
	for _, text := range texts {
		if err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("got %v, want %q", err, text)
		}
	}
	client := clientOf(t, storage)
	if format := client.Get(t.Context(), "assay:{control}:format").Val(); format != "1" || client.LLen(t.Context(), "assay:{control}:audit").Val() == 0 {
		t.Errorf("the earlier release cannot go on: the format is %q", format)
	}
}

func TestALiveProcessOfTheEarlierReleaseStopsIt(t *testing.T) {
	t.Parallel()
	storage := oldStorage(t)
	client := clientOf(t, storage)
	beat := func(string) {
		client.ZAdd(t.Context(), "assay:{statistics}:heartbeats", redis.Z{Member: "p", Score: float64(time.Now().Add(time.Hour).UnixMicro()) / 1000})
	}
	client.HSet(t.Context(), "assay:{statistics}:processes", "p", `{"host":"worker-3","pid":77}`)
	beat("")
	wantRefusal(t, storage, beat, "is running (77 on worker-3)")
}

func TestAWriteDuringTheCopyStopsIt(t *testing.T) {
	t.Parallel()
	storage := oldStorage(t)
	client := clientOf(t, storage)
	wantRefusal(t, storage, func(string) { client.Incr(t.Context(), "assay:{control}:revision") }, "wrote to Redis meanwhile")
	Check(t, storage.Upgrade(t.Context(), func(string) {}))
	wantWhole(t, storage)
}

func TestACopyThatDiffersStopsIt(t *testing.T) {
	t.Parallel()
	storage := oldStorage(t)
	wantRefusal(t, storage, func(line string) {
		if strings.HasPrefix(line, "copying algorithms") {
			database, err := db.Connect(t.Context(), storage.Database)
			Check(t, err)
			defer database.Close()
			Check(t, database.Write(t.Context(), func(tx *db.Tx) error {
				return tx.Exec("UPDATE evaluation_records SET record = $1 WHERE seq = 40", []byte("altered"))
			}))
		}
	}, "differs from it")
}

func TestALiveRuleWithAnotherSpellingOfACountryStopsIt(t *testing.T) {
	t.Parallel()
	storage := oldStorage(t)
	client := clientOf(t, storage)
	edit := func(table, id, from, to string) {
		key := "assay:{control}:table:" + table
		client.HSet(t.Context(), key, id, strings.Replace(client.HGet(t.Context(), key, id).Val(), from, to, 2))
	}
	edit("version", "size/0000000001", "company.employees != nil", `company.country == 'UK'`)
	edit("leaderboard", "top", `"rank_by"`, `"where":"company.country == 'br'","rank_by"`)
	edit("webhook", "crm", "trust_score", `company.country in ['GBR'] && trust_score`)
	wantRefusal(t, storage, func(string) {}, "version 1 of the algorithm size: line 3",
		"the leaderboard top: line 1: where", "the webhook crm: line 1: where", `"BR"`)
}

func TestTheReleasedBackupRestoresAndReplays(t *testing.T) {
	t.Parallel()
	file, err := backup.Open("testdata/format-1.backup")
	Check(t, err)
	defer file.Close()
	storage := cli.Storage{Redis: testkit.Redis(t), Database: testkit.Database(t)}
	contents, err := storage.Restore(t.Context(), file, func(string) {})
	if err != nil || contents.Evaluations != 6 || contents.Open != 1 {
		t.Fatalf("got %+v: %v", contents, err)
	}
	s := Start(t, Options{Redis: storage.Redis, Database: storage.Database})
	testkit.Eventually(t, "the open one finishes, and is ranked", func() bool {
		return bytes.Contains(s.Call("GET /leaderboards/top", nil).Body, []byte("Company 6"))
	})
	for path, text := range map[string]string{
		"/admin/holds": "case 12", "/admin/erasures": `"runs_erased":1`, "/admin/retention": "36500", "/admin/audit/verify": `"intact":true`,
		"/admin/algorithms/size/versions/2/comments": "Too strict?", "/admin/algorithms/size/versions/2/backtests": `"flipped":`,
		"/score_evaluations?national_id=00000002": `"status":"erased"`, "/score_evaluations?status=timed_out": "Company 5",
		"/admin/webhooks": "silent", "/admin/lists": "watch",
	} {
		s.Call("GET "+path, nil).Want(http.StatusOK, text)
	}
	s.Call("POST /score_evaluations?wait=1m", List(Company(4, `"employees":"many"`)), "Idempotency-Key", "once").Want(http.StatusOK, `"failed"`)
	s.Call("POST /admin/replays", nil).Want(http.StatusOK, `"matched":5,"skipped":1,"mismatches":[]`)
	if events := Get[db.Page[identified]](s.Caller, "/events").Items; len(events) != 6 {
		t.Errorf("the feed has %d events", len(events))
	}
}
