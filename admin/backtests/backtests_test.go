package backtests_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync/atomic"
	"testing"
	"time"

	"github.com/assay-engine/assay/admin/backtests"
	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

func versionPath(name string, version int) string {
	return fmt.Sprintf("/admin/algorithms/%s/versions/%d", name, version)
}

func startBacktest(c Caller, version catalog.Version, body any) backtests.Backtest {
	return Decode[backtests.Backtest](c.Call("POST "+versionPath(version.Name, version.Version)+"/backtests", body).Want(http.StatusAccepted))
}

func awaitBacktest(c Caller, id string, until func(*backtests.Backtest) bool) (backtest backtests.Backtest) {
	testkit.Eventually(c.T, "backtest "+id, func() bool {
		backtest = Get[backtests.Backtest](c, "/admin/backtests/"+id)
		return until(&backtest)
	})
	return backtest
}

func hasFinished(backtest *backtests.Backtest) bool { return backtest.Status.Finished() }

func runBacktest(c Caller, version catalog.Version, body any) backtests.Backtest {
	return awaitBacktest(c, startBacktest(c, version, body).ID, hasFinished)
}

func changesOf(c Caller, id string, kind engine.ChangeKind) (changes []backtests.Change) {
	for query := (url.Values{"kind": {string(kind)}, "limit": {"70"}}); ; {
		page := Get[db.Page[backtests.Change]](c, "/admin/backtests/"+id+"/changes?"+query.Encode())
		if changes = append(changes, page.Items...); page.Next == nil {
			return changes
		}
		query.Set("cursor", *page.Next)
	}
}

// sized gives companies with 0, 1, 2… employees.
func sized(count int) (companies []string) {
	for i := range count {
		companies = append(companies, Company(i, fmt.Sprintf(`"employees":%d`, i)))
	}
	return companies
}

// rewrite changes a stored evaluation behind the server's back.
func rewrite(s *Server, evaluation *score.Evaluation, change func(*score.Evaluation)) {
	Check(s.T, s.Queue.History.Drain(s.T.Context()))
	rec, err := s.Queue.History.Record(s.T.Context(), evaluation.ID)
	Check(s.T, err)
	whole, err := rec.Whole()
	Check(s.T, err)
	change(whole.Evaluation)
	revised := rec.Revise(whole.Evaluation, whole.Subject)
	execute(s, "UPDATE evaluation_records SET record = $1 WHERE id = $2", revised.Data, rec.ID)
}

func TestACancelledBacktestStaysAsItWas(t *testing.T) {
	t.Parallel()
	api := Start(t, Options{NoWorkers: true})
	api.Deploy(Threshold("size", 1))
	api.Score(sized(5)...)
	version := api.Upload(Threshold("size", 3))
	cancelled := startBacktest(api.Caller, version, nil).ID
	api.Call("POST /admin/backtests/"+cancelled+"/cancel", nil).Want(http.StatusOK, `"status":"cancelled"`)

	Start(t, Options{Redis: api.Redis})
	finished := runBacktest(api.Caller, version, nil).ID
	api.Call("POST /admin/backtests/"+finished+"/cancel", nil).Want(http.StatusOK, `"status":"processed"`, `"flipped":2`)
	api.Call("GET /admin/backtests/"+cancelled, nil).Want(http.StatusOK, `"status":"cancelled"`, `"examined":0`, `"total":5`)
	if listed := Get[db.Page[backtests.Backtest]](api.Caller, versionPath("size", 2)+"/backtests").Items; len(listed) != 2 || listed[0].ID != finished {
		t.Errorf("got %+v", listed)
	}
}

func TestABacktestSaysWhatItSkipped(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	s.Deploy(Threshold("size", 0))
	early := s.Score(sized(6)...)
	s.Score(Company(7, `"employees":"many"`))
	version := s.Upload(Threshold("size", 100))
	all := runBacktest(s.Caller, version, nil)

	rewrite(s, &early[0], func(e *score.Evaluation) { e.Company, e.Runs, e.ErasedAt = nil, nil, score.Now() })
	s.Call("GET /admin/backtests/"+all.ID+"/changes/"+early[0].ID, nil).Want(http.StatusGone)
	want := backtests.Change{EvaluationID: early[0].ID, Transition: engine.Transition{Before: "positive", After: "negative"}, Erased: true}
	want.Decision = engine.Transition{Before: engine.Undecided, After: engine.Undecided}
	want.CreatedAt = record.IDOf(&early[0]).Time()
	if got := changesOf(s.Caller, all.ID, "")[0]; got != want {
		t.Errorf("got %+v", got)
	}

	rewrite(s, &early[1], func(e *score.Evaluation) { e.Status, e.StartedAt, e.Runs = score.TimedOut, nil, nil })
	filtered := runBacktest(s.Caller, version, backtests.NewBacktest{Where: "company.employees >= 4 && trust_score > 0"})
	if want := (backtests.Skipped{Erased: 1, Unfinished: 1, FilteredOut: 2, FilterFailed: 1}); filtered.Skipped != want || filtered.Flipped != 2 || filtered.Total != 7 {
		t.Errorf("got %+v", filtered)
	}
	const shortfall = "it took only what its filter matches; its filter failed on 1 of the evaluations"
	if filtered.Shortfall() != shortfall || all.Shortfall() != "" {
		t.Errorf("the filtered one lacks %q, and the whole one %q", filtered.Shortfall(), all.Shortfall())
	}
}

func TestABacktestTakesATimeRange(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	s.Deploy(Threshold("size", 0))
	var times []string
	for i := range 3 {
		created := s.Score(sized(i + 1)...)[0].CreatedAt
		times = append(times, created.Truncate(time.Millisecond).Format(time.RFC3339Nano))
		testkit.Eventually(t, "the clock moves on", func() bool { return time.Since(created) > 5*time.Millisecond })
	}
	version := s.Upload(Threshold("size", 100))
	for request, want := range map[backtests.NewBacktest]int{
		{From: times[1]}: 5, {From: "2020-01-01", To: times[1]}: 1, {From: times[1], To: times[2]}: 2,
		{From: "2020-01-01", To: "2999-01-01"}: 6, {From: "2999-01-01"}: 0, {To: "2020-01-01"}: 0,
	} {
		if got := runBacktest(s.Caller, version, request); got.Examined != want || got.Shortfall() == "" {
			t.Errorf("%+v: examined %d, want %d; lacks %q", request, got.Examined, want, got.Shortfall())
		}
	}
}

func TestBadBacktestsAreRefused(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	id := startBacktest(s.Caller, s.Upload(Threshold("size", 1)), "{}").ID
	for body, want := range map[string]string{
		`{"from":"yesterday"}`:                    "from: must be a date",
		`{"from":"2026-02-01","to":"2026-01-01"}`: "to: must be after from",
		`{"where":"trust_scor > 0"}`:              `did you mean \"trust_score\"`,
		`{"where":"trust_score"}`:                 "where: must be true or false",
		`{"filter":"true"}`:                       "filter: is not a known field",
	} {
		s.Call("POST "+versionPath("size", 1)+"/backtests", body).Want(http.StatusUnprocessableEntity, want)
	}
	s.Call("POST "+versionPath("size", 2)+"/backtests", nil).Want(http.StatusNotFound)
	s.As("app", "client").Call("POST "+versionPath("size", 1)+"/backtests", nil).Want(http.StatusForbidden)
	s.Call("GET /admin/backtests/none/changes", nil).Want(http.StatusNotFound)
	s.Call("GET /admin/backtests/"+id+"/changes?kind=odd", nil).Want(http.StatusUnprocessableEntity, "flipped")
	s.Call("GET /admin/backtests/"+id+"/changes?cursor=-1", nil).Want(http.StatusUnprocessableEntity, "cursor")
}

func TestWhatWasNotRecordedIsNeverFetched(t *testing.T) {
	t.Parallel()
	var calls atomic.Int32
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		calls.Add(1)
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"age":7}`)
	}))
	defer registry.Close()
	asking := func(path string, least int) string {
		return fmt.Sprintf(`return { name = "age", should_run_for = "true", sources = { "registry" },
		  generate_context = function(company, world)
		    local ok, reply = pcall(world.get, "registry", %s)
		    return { age = ok and reply.body.age or 0 }
		  end,
		  evaluate_context = function(context) return context.age >= %d and "positive" or "negative", context.age .. " years" end }`, path, least)
	}
	s := Start(t, Options{})
	s.Call("PUT /admin/sources/registry", fmt.Sprintf(`{"kind":"http","base_url":%q}`, registry.URL)).Want(http.StatusOK)
	s.Deploy(asking(`"/age"`, 5))
	version := s.Upload(asking(`company.employees < 2 and "/age" or "/other"`, 10))
	s.Call("POST "+versionPath("age", 2)+"/shadow", nil).Want(http.StatusCreated)
	evaluations := s.Score(sized(5)...)
	made := calls.Load()

	shadow := Decode[backtests.Backtest](s.Call("DELETE "+versionPath("age", 2)+"/shadow", nil).Want(http.StatusOK))
	for _, report := range []backtests.Backtest{runBacktest(s.Caller, version, nil), awaitBacktest(s.Caller, shadow.ID, hasFinished)} {
		if want := (engine.Counts{Changed: 5, UndecidedChanged: 5, Flipped: 2, NeedsLiveData: 3}); report.Counts != want || report.TrustShift.Mean != -2 {
			t.Errorf("got %+v", report)
		}
		changes := "GET /admin/backtests/" + report.ID + "/changes/"
		s.Call(changes+evaluations[0].ID, nil).Want(http.StatusOK, `"context_data":{"age":7}`, `"resulting_score":"negative"`, `"trust_shift":-2`)
		s.Call(changes+evaluations[4].ID, nil).Want(http.StatusOK, `"run_after":null`, `"subject":"/other"`)
	}
	if calls.Load() != made {
		t.Error("the source was called")
	}
}

func TestABacktestReadsListsAsTheyWere(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	for _, listed := range []string{"", "00000001", "00000002"} {
		if listed != "" {
			s.Call("PUT /admin/lists/banned", "name,identifier\nSomeone,"+listed+"\n").Want(http.StatusCreated)
		}
		s.Score(Company(1))
	}
	version := s.Upload(`return { name = "banned", should_run_for = "true", lists = { "banned" },
	  generate_context = function(company, world) return { hits = #world.lookup("banned", company.national_id) } end,
	  evaluate_context = function(context) return context.hits == 0 and "positive" or "negative" end }`)
	report := runBacktest(s.Caller, version, nil)
	for _, after := range []engine.Outcome{engine.NeedsLiveData, "negative", "positive"} {
		if report.Table.Cell(engine.NotSelected, after) != 1 {
			t.Errorf("no %s in %+v", after, report.Table)
		}
	}
}

func TestAShadowSeesOnlyItsOwnTime(t *testing.T) {
	t.Parallel()
	api := Start(t, Options{NoWorkers: true})
	api.Deploy(Threshold("size", 0))
	api.Upload(Threshold("size", 100))
	path := versionPath("size", 2) + "/shadow"
	api.Call("GET "+path, nil).Want(http.StatusNotFound)
	api.Call("POST "+versionPath("size", 1)+"/shadow", nil).Want(http.StatusConflict, "is live")

	api.Score(sized(1)...)
	first := Decode[backtests.Backtest](api.Call("POST "+path, nil).Want(http.StatusCreated)).ID
	api.Call("POST "+path, nil).Want(http.StatusOK, first)
	if scored := api.Score(sized(2)...); scored[0].TrustScore != 1 {
		t.Errorf("the shadow changed a score: %+v", scored[0])
	}
	stopped := Decode[backtests.Backtest](api.Call("DELETE "+path, nil).Want(http.StatusOK))
	testkit.Eventually(t, "the clock moves on", func() bool { return time.Since(stopped.To) > time.Millisecond })
	second := Decode[backtests.Backtest](api.Call("POST "+path, nil).Want(http.StatusCreated)).ID
	api.Score(sized(4)...)

	Start(t, Options{Redis: api.Redis})
	if got := awaitBacktest(api.Caller, first, hasFinished); got.Flipped != 2 {
		t.Errorf("got %+v", got)
	}
	awaitBacktest(api.Caller, second, func(b *backtests.Backtest) bool { return b.Examined >= 4 })
	api.Call("GET "+path, nil).Want(http.StatusOK, second, `"status":"processing"`, `"flipped":4`)
}

func TestAVersionSeesAnOldSnapshotsCountryAsItsCode(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	scored := s.Score(Company(1))[0]
	rewrite(s, &scored, func(e *score.Evaluation) { e.Company = []byte(`{"name":"Old","national_id":"1","country":"uk"}`) })
	version := s.Upload(`return { name = "british", should_run_for = 'company.country == "GB"',
	  generate_context = function(company) return { country = company.country } end,
	  evaluate_context = function(context) return "positive", context.country end }`)
	report := runBacktest(s.Caller, version, backtests.NewBacktest{Where: `company.country == "GB"`})
	if got := changesOf(s.Caller, report.ID, engine.KindNewlySelected); len(got) != 1 || got[0].ReasonAfter != "GB" {
		t.Errorf("got %+v of %+v", got, report)
	}
}
