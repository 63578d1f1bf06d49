package backup_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/assay-engine/assay/admin/leaderboards"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/backup"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/pause"
	"github.com/assay-engine/assay/internal/record"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

// receiver counts the deliveries of each event.
type receiver struct {
	sync.Mutex
	seen map[string]int
}

func (r *receiver) ServeHTTP(_ http.ResponseWriter, request *http.Request) {
	r.Lock()
	defer r.Unlock()
	r.seen[request.Header.Get("Webhook-Id")]++
}

func TestABackupUnderLoadIsConsistent(t *testing.T) {
	hook := &receiver{seen: map[string]int{}}
	listening := httptest.NewServer(hook)
	defer listening.Close()
	s := Start(t, Options{})
	s.Deploy(Threshold("size", 5))
	s.Upload(Threshold("size", 6))
	s.Call("POST /admin/leaderboards", `{"name":"top","size":10}`).Want(http.StatusCreated)
	s.Call("POST /admin/webhooks", fmt.Sprintf(`{"name":"all","url":%q}`, listening.URL)).Want(http.StatusCreated)
	s.Call("POST /admin/algorithms/size/versions/2/shadow", nil)
	s.Call("PUT /admin/lists/large", "name\n"+strings.Repeat("A company whose name is long enough to fill the table\n", 30_000)).Want(http.StatusCreated)

	var acknowledged []record.ID
	submit := func(round int) (ids []record.ID) {
		companies := make([]string, 20)
		for i := range companies {
			companies[i] = Company(round*20+i, `"employees":9`)
		}
		reply := s.Call("POST /score_evaluations", List(companies...), "Idempotency-Key", fmt.Sprint(round)).Want(http.StatusAccepted)
		for _, evaluation := range Decode[[]score.Evaluation](reply) {
			ids = append(ids, record.IDOf(&evaluation))
		}
		return ids
	}
	ctx, stop := context.WithCancel(t.Context())
	var load sync.WaitGroup
	repeat := func(act func(round int)) {
		load.Go(func() {
			for round := 0; pause.For(ctx, 10*time.Millisecond) == nil; round++ {
				act(round)
			}
		})
	}
	repeat(func(round int) { submit(round + 1000) })
	repeat(func(round int) { s.Activate("size", 2-round%2) })
	for round := range 30 {
		acknowledged = append(acknowledged, submit(round)...)
	}
	path := filepath.Join(t.TempDir(), "backup")
	saved, err := backup.Write(t.Context(), s.Store, s.DB, s.History, path)
	stop()
	load.Wait()
	s.Stop()
	Check(t, err)
	listening.CloseClientConnections()

	storage, contents := restore(t, path, testkit.Database(t))
	if contents != saved {
		t.Errorf("restored %+v of %+v", contents, saved)
	}
	hook.Lock()
	before := hook.seen
	hook.seen = map[string]int{}
	hook.Unlock()
	s = Start(t, Options{Redis: storage.Redis, Database: storage.Database})
	ids := wantWhole(t, s, contents)
	for _, id := range acknowledged {
		if !ids[id] {
			t.Fatalf("evaluation %s is lost", id)
		}
	}
	if repeated := submit(29); !slices.Equal(repeated, acknowledged[len(acknowledged)-len(repeated):]) {
		t.Errorf("a repeated request made %v", repeated)
	}
	log, err := s.DB.AuditLog(t.Context(), db.AuditQuery{}, db.Paging{Limit: db.MaxPageSize})
	Check(t, err)
	releases := 0
	for _, entry := range log.Items {
		if entry.Action == "algorithm.activate" || entry.Action == "list.upload" {
			releases++
		}
	}
	if current := s.Queue.Catalog.Current().Number; current != releases {
		t.Errorf("release %d, and %d in the audit log", current, releases)
	}
	testkit.Eventually(t, "the board holds each company once", func() bool {
		return Get[leaderboards.Leaderboard](s.Caller, "/leaderboards/top").Companies == len(ids)
	})
	testkit.Eventually(t, "every evaluation is delivered, and none twice since the restore", func() bool {
		hook.Lock()
		defer hook.Unlock()
		for id := range ids {
			if count := hook.seen[id.String()]; count > 1 {
				t.Fatalf("evaluation %s was delivered %d times", id, count)
			} else if count+before[id.String()] == 0 {
				return false
			}
		}
		return true
	})
}
