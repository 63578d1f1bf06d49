package server_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assay-engine/assay/admin"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

const (
	quillon   = `{"name":"Quillon Vexmoor Ltd","national_id":"77-441-902","country":"GB","employees":9,"members":[{"name":"Shared","document":"S1"}]}`
	ysolde    = `"members":[{"name":"Ysolde Prawnberg","document":"905.118.273-64"}]`
	neighbour = `"employees":9,"members":[{"name":"Shared","document":"S1"}]`
)

func gathering(name, access, selector, context string) string {
	return fmt.Sprintf(`return { name = %q, %s, should_run_for = %q,
	  generate_context = function(company, world) return { seen = %s } end,
	  evaluate_context = function(context) return "positive", json.encode(context) end }`, name, access, selector, context)
}

// startWithPress runs a server whose source names Ysolde, once answer lets it.
func startWithPress(t *testing.T, answer func()) *Server {
	t.Parallel()
	press := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		answer()
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"headline":"PRAWNBERG, Ysolde resigns"}`)
	}))
	t.Cleanup(press.Close)
	s := Start(t, Options{Redis: testkit.RealRedis(t)})
	s.Call("PUT /admin/sources/press", fmt.Sprintf(`{"kind":"http","base_url":%q,"cache_ttl":"1h","timeout":"1m"}`, press.URL)).Want(http.StatusOK)
	s.Deploy(Threshold("size", 5), gathering("linked", "links = true", "len(company.members) > 0", "world.links()"),
		gathering("press", `sources = {"press"}`, "company.news != nil", `world.get("press", "/news").body`))
	s.Call("POST /admin/leaderboards", `{"name":"top","size":10}`).Want(http.StatusCreated)
	return s
}

func startErasure(s *Server, body string) string {
	return Decode[store.Erasure](s.Call("POST /admin/erasures", body).Want(http.StatusAccepted)).ID
}

func awaitErasure(s *Server, id string) (erasure store.Erasure) {
	testkit.Eventually(s.T, "the erasure finishes", func() bool {
		erasure = Get[store.Erasure](s.Caller, "/admin/erasures/"+id)
		return erasure.Status.Finished()
	})
	return erasure
}

// traces gives those of the texts that are in any key of Redis, in any record once decompressed, or in any of its files.
func traces(t *testing.T, s *Server, texts ...string) []string {
	var all []byte
	ctx, client := t.Context(), s.Queue.Tasks
	for _, key := range client.Keys(ctx, "*").Val() {
		all = append(append(all, key...), client.Dump(ctx, key).Val()...) // this Redis does not compress
	}
	page, err := s.Store.List(ctx, store.Filter{}, db.Paging{Limit: db.MaxPageSize})
	Check(t, err)
	for _, rec := range page.Items {
		text, err := rec.JSON()
		Check(t, err)
		all = append(all, text...)
	}
	Check(t, filepath.WalkDir(client.ConfigGet(ctx, "dir").Val()["dir"], func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			var text []byte
			text, err = os.ReadFile(path)
			all = append(all, text...)
		}
		return err
	}))
	all = bytes.ToLower(all)
	return slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return !bytes.Contains(all, []byte(text)) })
}

func wantIntact(t *testing.T, s *Server) {
	t.Helper()
	replays, err := s.Queue.Catalog.ReplayPage(t.Context(), "")
	if Check(t, err); len(replays.Mismatches) > 0 {
		t.Errorf("replays differ: %+v", replays.Mismatches)
	}
	s.Call("GET /admin/audit/verify", nil).Want(http.StatusOK, `"intact":true`)
}

func TestErasingACompanyLeavesNoTrace(t *testing.T) {
	s := startWithPress(t, func() {})
	own := s.Score(quillon, quillon)[0]
	next := s.Score(Company(2, neighbour))[0]
	s.Call("POST /admin/algorithms", admin.Upload{Source: Threshold("size", 6), Tests: new("now: 2026-03-01\ntests:\n  - name: saved\n    company: " + quillon + "\n    expect: { result: positive }\n")}).Want(http.StatusCreated)
	s.Call("GET /leaderboards/top", nil).Want(http.StatusOK, "Quillon")
	if texts := []string{"vexmoor", "77-441-902", "77441902"}; !slices.Equal(traces(t, s, texts...), texts) {
		t.Fatal("the search does not find what is there")
	}

	s.Call("POST /admin/erasures", `{"national_id":"77441902"}`).Want(http.StatusUnprocessableEntity, "country")
	s.As("rita", auth.Reviewer).Call("POST /admin/erasures", `{"document":"1"}`).Want(http.StatusForbidden)
	erasure := awaitErasure(s, startErasure(s, `{"country":"gb","national_id":"77441902"}`))
	if erasure.Erased != 2 || erasure.RunsErased != 1 || !erasure.FilesRewritten || len(erasure.Notes) > 0 || !slices.Equal(erasure.TestsRemoved, []string{"size/2"}) {
		t.Errorf("got %+v", erasure)
	}
	ref := record.RefOf("GB:77441902")
	if left := traces(t, s, "vexmoor", "77-441-902", "77441902", string(bytes.ToLower(ref[2:12]))); len(left) > 0 {
		t.Errorf("still stored: %q", left)
	}
	if now := s.Await(own.ID); !now.Erased() || now.Scores != own.Scores || now.Run("size").Result != score.Positive {
		t.Errorf("the tombstone is %+v", now)
	}
	if now := s.Await(next.ID); now.Erased() || now.Scores != next.Scores || now.Run("linked").Status != score.ErasedRun || now.Run("size").Reason == "" {
		t.Errorf("the neighbour is %+v", now)
	}
	s.Call("POST /score_evaluations/"+own.ID+"/replay", nil).Want(http.StatusGone, "erased")
	s.Call("GET /leaderboards/top", nil).Want(http.StatusOK, `"companies":1`, "Company 2")
	wantIntact(t, s)
}

func TestErasingAPersonAwaitsOpenWorkAndOutlivesARestart(t *testing.T) {
	asked, answer := make(chan bool, 8), make(chan bool)
	s := startWithPress(t, func() { asked <- true; <-answer })
	before := s.Score(Company(1, neighbour))[0]
	s.Score(Company(1, `"employees":9`, ysolde))
	s.Call("POST /admin/algorithms/size/versions/1/comments", `{"body":"Ask Ysolde Prawnberg."}`).Want(http.StatusCreated)
	open := s.Submit(Company(2, `"news":true`))[0]
	<-asked
	id := startErasure(s, `{"document":"90511827364"}`)
	close(answer)
	s.Await(open.ID)
	s.Stop()

	s = Start(t, Options{Redis: s.Redis})
	if erasure := awaitErasure(s, id); erasure.Erased != 1 || erasure.RunsErased != 1 || len(erasure.Mentions) != 1 {
		t.Errorf("got %+v", erasure)
	}
	s.Call("GET /leaderboards/top", nil).Want(http.StatusOK, before.ID)
	s.Call("DELETE /admin/comments/1", nil).Want(http.StatusNoContent)
	awaitErasure(s, startErasure(s, `{"document":"90511827364"}`))
	if left := traces(t, s, "prawnberg", "905.118", "90511827364"); len(left) > 0 {
		t.Errorf("still stored: %q", left)
	}
	holders, err := s.Store.Holders(t.Context(), []string{"90511827364", "S1"}, 10)
	if Check(t, err); len(holders[0]) != 0 || len(holders[1]) != 1 {
		t.Errorf("the links index holds %v", holders)
	}
	wantIntact(t, s)
}

func TestANameThatOthersHaveIsLeftToTheAdmin(t *testing.T) {
	s := startWithPress(t, func() {})
	made := s.Score(Company(1, ysolde), Company(2, strings.Replace(ysolde, "905", "111", 1)), Company(3, `"news":true`))
	erasure := awaitErasure(s, startErasure(s, `{"document":"90511827364"}`))
	if erasure.Erased != 1 || erasure.RunsErased != 0 || erasure.Doubtful.Count != 1 || erasure.Doubtful.Evaluations[0].String() != made[2].ID {
		t.Errorf("got %+v", erasure)
	}
	awaitErasure(s, startErasure(s, fmt.Sprintf(`{"document":"90511827364","evaluation_ids":[%q]}`, made[2].ID)))
	if confirmed, namesake := s.Await(made[2].ID), s.Await(made[1].ID); !confirmed.Erased() || namesake.Erased() {
		t.Error("the confirmed evaluation should be erased, and the namesake's kept")
	}
}

// storeAged stores a finished evaluation as of some days ago.
func storeAged(t *testing.T, s *Server, days int, snapshot string) string {
	company, err := score.ParseCompany([]byte(snapshot))
	Check(t, err)
	id, then := record.NewID(3), record.IDAt(time.Now().AddDate(0, 0, -days))
	copy(id[:6], then[:])
	evaluation := score.NewEvaluation(company, id.Time())
	evaluation.ID = id.String()
	evaluation.Settle(id.Time())
	entry := store.NewEntry(id, evaluation, company)
	_, _, err = s.Store.Accept(t.Context(), store.Acceptance{Shard: id.Shard(), Submissions: []*store.Submission{{Entries: []store.Entry{entry}}}, Timeout: time.Minute})
	Check(t, err)
	return evaluation.ID
}

func TestAHoldOverridesErasureAndRetention(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{Redis: testkit.RealRedis(t)})
	held, old, young := storeAged(t, s, 40, Company(1, ysolde)), storeAged(t, s, 31, Company(2)), storeAged(t, s, 29, Company(2))
	wantErased := func(want ...string) {
		t.Helper()
		got := slices.DeleteFunc([]string{held, old, young}, func(id string) bool { return s.Await(id).ErasedAt.IsZero() })
		if !slices.Equal(got, want) {
			t.Errorf("erased %v, want %v", got, want)
		}
	}
	awaitRetention := func() {
		testkit.Eventually(t, "retention catches up", func() bool { return Get[store.Retention](s.Caller, "/admin/retention").ErasedThrough != nil })
	}
	s.Call("POST /admin/holds", `{"document":"90511827364","reason":"about 905.118.273-64"}`).Want(http.StatusUnprocessableEntity, "reason")
	hold := Decode[store.Hold](s.Call("POST /admin/holds", `{"document":"90511827364","reason":"case 12"}`).Want(http.StatusCreated))
	s.Call("GET /admin/holds", nil).Want(http.StatusOK, "case 12")
	if erasure := awaitErasure(s, startErasure(s, `{"country":"GB","national_id":"00000001"}`)); erasure.Held.Count != 1 || len(traces(t, s, "90511827364")) > 0 {
		t.Errorf("got %+v, or the hold has its subject in clear", erasure)
	}
	wantErased()

	s.Call("PUT /admin/retention", `{}`).Want(http.StatusUnprocessableEntity, "days")
	s.Call("PUT /admin/retention", `{"days":30}`).Want(http.StatusOK)
	awaitRetention()
	s.Call("GET /admin/retention", nil).Want(http.StatusOK, `"erased":1,"held":1`)
	wantErased(old)
	if named, err := s.Store.CompaniesNamed(t.Context(), "Company 2", 5); err != nil || len(named) != 1 {
		t.Errorf("the younger evaluation lost its name in the index: %v", err)
	}

	s.Call("DELETE /admin/holds/"+hold.ID, nil).Want(http.StatusNoContent)
	awaitRetention()
	wantErased(held, old)
	if left := traces(t, s, "prawnberg"); len(left) > 0 {
		t.Errorf("still stored: %q", left)
	}
	s.Call("GET /admin/audit", nil).Want(http.StatusOK, "hold.place", "hold.release", "retention.set", "erasure.finish")
}
