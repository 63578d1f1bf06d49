package history_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/history"
	. "github.com/assay-engine/assay/test/servertest"
)

const path = "/companies/gb:0000-0001"

func TestAScoreIsWhatHadFinishedAtTheTime(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	s.Deploy(Threshold("size", 10))
	first := s.Score(Company(1, `"employees":5`))[0]
	open := s.Submit(Company(1, `"employees":50`))[0]
	s.Score(`{"name":"Elsewhere","national_id":"00000001","country":"FR"}`)
	s.Call("GET "+path, nil).Want(http.StatusOK, first.ID, `"trust_score":-1`, `"company":"GB:00000001"`)
	s.Call("GET "+path+"/changes?to="+open.ID, nil).Want(http.StatusConflict)

	between := time.Now()
	Start(t, Options{Redis: s.Redis})
	second := s.Await(open.ID)
	asOf := func(at time.Time, layout string) Reply {
		return s.Call("GET "+path+"?as_of="+at.UTC().Format(layout), nil)
	}
	s.Call("GET "+path, nil).Want(http.StatusOK, second.ID)
	asOf(between, time.RFC3339Nano).Want(http.StatusOK, first.ID)
	asOf(*second.FinishedAt, time.RFC3339Nano).Want(http.StatusOK, second.ID)
	asOf(*second.FinishedAt, time.DateOnly).Want(http.StatusOK, second.ID)
	asOf(first.CreatedAt.AddDate(0, 0, -1), time.DateOnly).Want(http.StatusNotFound, "no finished evaluation as of")
	s.Call("GET "+path+"?as_of=yesterday!", nil).Want(http.StatusUnprocessableEntity, `"field":"as_of"`)
	s.Call("GET /companies/00000001", nil).Want(http.StatusNotFound, "write COUNTRY:00000001")

	if all := Get[db.Page[score.Evaluation]](s.Caller, path+"/evaluations").Items; len(all) != 2 || all[0].ID != second.ID {
		t.Errorf("its evaluations are %+v", all)
	}
}

func TestSearchFindsPresentAndFormerNames(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	for i, name := range []string{"Açúcar Três", "ACUCAR-UM", "Açúcar Dois", "Boreal"} {
		s.Score(fmt.Sprintf(`{"name":%q,"national_id":"%d"}`, name, i))
	}
	s.Score(`{"name":"Renamed","national_id":"0"}`)
	var names []string
	for cursor := new(""); cursor != nil; {
		page := Get[db.Page[history.CompanyScore]](s.Caller, "/companies?name=acucar&limit=2&cursor="+*cursor)
		for _, company := range page.Items {
			names = append(names, Get[history.CompanyScore](s.Caller, "/companies/"+string(company.Key)).Name)
		}
		cursor = page.Next
	}
	if got := strings.Join(names, ", "); got != "Açúcar Dois, ACUCAR-UM, Renamed" {
		t.Errorf("found %s", got)
	}
	s.Call("GET /companies?name=nobody", nil).Want(http.StatusOK, `{"items":[],"next":null}`)
}

const screening = `return { name = "screening", should_run_for = "true", sources = { "registry" }, lists = { "banned" },
  generate_context = function(company, world) return { status = world.get("registry", "/status").body.status } end,
  evaluate_context = function(context) return context.status == "ACTIVE" and "positive" or "negative" end }`

func TestChangesNameEveryCause(t *testing.T) {
	t.Parallel()
	var status atomic.Value
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"status":%q,"since":1999}`, status.Load())
	}))
	defer registry.Close()
	s := Start(t, Options{})
	s.Call("PUT /admin/sources/registry", fmt.Sprintf(`{"kind":"http","base_url":%q,"cache_ttl":"0s"}`, registry.URL)).Want(http.StatusOK)
	s.Call("PUT /admin/lists/banned", "name\nBoreal\n").Want(http.StatusCreated)
	s.Deploy(screening, Threshold("size", 10), Threshold("steady", 1))
	status.Store("ACTIVE")
	first := s.Score(Company(1, `"employees":20,"old":null,"vat":12345678901234567890,"address":{"city":"Leeds","floor":1}`, `"members":[{"name":"B"},{"name":"C"}]`))[0]
	s.Call("GET "+path+"/changes", nil).Want(http.StatusNotFound, "to compare from")

	s.Call("PUT /admin/lists/banned", "name\nAurora\nBoreal\n").Want(http.StatusCreated)
	s.Deploy(Threshold("size", 30), Threshold("added", 1))
	status.Store("CLOSED")
	s.Score(Company(1, `"employees":20,"vat":12345678901234567891,"address":{"floor":1.0,"city":"York"}`, `"members":[{"name":"A"},{"name":"B"},{"name":"C"}]`))

	changes := s.Call("GET "+path+"/changes", nil).Want(http.StatusOK,
		`"company":[{"path":"address.city","from":"Leeds","to":"York"},{"path":"members[0]","to":{"name":"A"}},{"path":"old","from":null},{"path":"vat","from":12345678901234567890,"to":12345678901234567891}]`,
		`{"algorithm_name":"added","effect":1,"from":null`,
		`"lists":[{"name":"banned","from":1,"to":2}]`,
		`"changes":[{"path":"answer.body.status","from":"ACTIVE","to":"CLOSED"}]`,
		`"context":[{"path":"status","from":"ACTIVE","to":"CLOSED"}]`,
		`"to":{"algorithm_version":2,"weight":1,"status":"processed","resulting_score":"negative"`)
	if strings.Contains(string(changes.Body), "steady") {
		t.Errorf("an algorithm that did not change is in %s", changes.Body)
	}
	s.Call("GET "+path+"/changes?from="+first.ID+"&to="+first.ID, nil).Want(http.StatusOK, `"company":[],"algorithms":[]`)
	s.Call("GET "+path+"/changes?from="+s.Score(Company(2))[0].ID, nil).Want(http.StatusUnprocessableEntity, "another company")
}
