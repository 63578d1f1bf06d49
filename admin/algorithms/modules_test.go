package algorithms_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/assay-engine/assay/admin/algorithms"
	"github.com/assay-engine/assay/admin/review"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/catalog"
	. "github.com/assay-engine/assay/test/servertest"
)

func sharing(name string) string {
	return strings.Replace(Threshold(name, 0), ">= 0", `>= require("bar").least`, 1)
}

func bar(least int) string { return fmt.Sprintf("return { least = %d }\n", least) }

func putBar(c Caller, least int) algorithms.Module {
	c.T.Helper()
	return Decode[algorithms.Module](c.Call("PUT /admin/modules/bar", bar(least)).Want(http.StatusCreated))
}

func TestAVersionKeepsTheModulesThatItWasUploadedWith(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	s.Call("POST /admin/algorithms", sharing("size")).Want(http.StatusUnprocessableEntity, "there is no module", `"line":8`)
	putBar(s.Caller, 5)
	s.Deploy(sharing("size"), sharing("staff"))
	before := s.Score(Company(1, `"employees":7`))[0]

	if module := putBar(s.Caller, 10); !slices.Equal(module.NeedVersions(), []string{"size", "staff"}) {
		t.Errorf("got %+v", module)
	}
	s.Call("PUT /admin/modules/bar", strings.ReplaceAll(bar(10), "\n", "\r\n")).Want(http.StatusOK, `"version":2`)
	s.Call("PUT /admin/modules/bar?base_version=1", bar(11)).Want(http.StatusConflict, "the newest is version 2")
	if after := Start(t, Options{Redis: s.Redis}).Score(Company(1, `"employees":7`))[0]; after.TrustScore != 2 {
		t.Errorf("a new module changed a live version's score to %v", after.TrustScore)
	}

	s.Call("POST /admin/drafts/check", sharing("size")).
		Want(http.StatusOK, `"source_changed":false`, `"modules_changed":["bar"]`, `"need_versions":["staff"]`)
	first, second := Get[catalog.Version](s.Caller, "/admin/algorithms/size/versions/1"), s.Upload(sharing("size"))
	if first.SHA256 == second.SHA256 || first.Modules[0].Source != bar(5) || second.Modules[0].Version != 2 {
		t.Errorf("got %+v and %+v", first, second)
	}
	diff := Get[algorithms.Diff](s.Caller, "/admin/algorithms/size/diff")
	if diff.Unified != "" || len(diff.Modules) != 1 || !strings.Contains(diff.Modules[0].Unified, "+"+bar(10)) {
		t.Errorf("got %+v", diff)
	}
	want := []algorithms.Dependent{
		{Name: "size", Version: 1, Live: true, ModuleVersion: 1, Outdated: true},
		{Name: "size", Version: 2, Newest: true, ModuleVersion: 2},
		{Name: "staff", Version: 1, Live: true, Newest: true, ModuleVersion: 1, Outdated: true},
	}
	if got := Get[algorithms.Module](s.Caller, "/admin/modules/bar").UsedBy; !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}

	s.Activate("size", 2)
	if after := s.Score(Company(1, `"employees":7`))[0]; after.TrustScore != 0 {
		t.Errorf("with the new module the score is %v", after.TrustScore)
	}
	s.Call("POST /score_evaluations/"+before.ID+"/replay", nil).Want(http.StatusOK, `{"matches":true`)
	s.Call("GET /score_evaluations/"+before.ID+"/explanation?algorithm=size", nil).
		Want(http.StatusOK, `{"module":"bar","number":1,"text":"return { least = 5 }"}`)
	s.Call("POST /admin/algorithms/staff/retire", nil)
	if module := Get[algorithms.Module](s.Caller, "/admin/modules/bar"); module.NeedVersions() != nil {
		t.Errorf("after a retirement: %+v", module)
	}
	s.Call("GET /admin/modules", nil).Want(http.StatusOK, `"name":"bar"`)
	s.Call("GET /admin/modules/bar/versions?limit=1", nil).Want(http.StatusOK, `"version":2`)
	s.Call("GET /admin/modules/bar/versions/1", nil).Want(http.StatusOK, "least = 5")
	s.Call("GET /admin/modules/baz", nil).Want(http.StatusNotFound)
}

func TestAnUploadBringsItsModulesWithoutUndoingOthersChanges(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	push := func(comment string, least, status, want int) {
		t.Helper()
		upload := algorithms.Upload{Source: sharing("size") + comment, Modules: map[string]string{"bar": bar(least), "spare": "x"}}
		version := Decode[catalog.Version](s.Call("POST /admin/algorithms", upload).Want(status))
		if len(version.Modules) != 1 || version.Modules[0].Version != want ||
			version.SHA256 != algorithms.Digest(upload.Source, "", version.Modules.Code()) {
			t.Errorf("got %+v, want version %d of the module", version, want)
		}
	}
	push("", 5, http.StatusCreated, 1)
	push("", 5, http.StatusOK, 1)
	putBar(s.Caller, 6)
	push("-- reworded", 5, http.StatusCreated, 1)
	push("-- reworded", 6, http.StatusCreated, 2)
	push("-- reworded", 5, http.StatusCreated, 3)
	s.Call("GET /admin/modules/spare", nil).Want(http.StatusNotFound)
}

func TestAFaultyModuleIsRefused(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	putBar(s.Caller, 1)
	s.Call("PUT /admin/modules/foo", `return require("bar")`).Want(http.StatusCreated)
	for source, want := range map[string]string{
		`return require("foo")`: "bar requires foo requires bar",
		"\nreturn leest":        `"file":"lib/bar.lua","line":2`,
		"":                      "returns nothing",
		"return '\xff'":         "not UTF-8",
	} {
		s.Call("PUT /admin/modules/bar", source).Want(http.StatusUnprocessableEntity, want)
	}
	s.Call("PUT /admin/modules/Bar", bar(1)).Want(http.StatusUnprocessableEntity, "lower-case")
	s.As("rui", auth.Reviewer).Call("PUT /admin/modules/bar", bar(2)).Want(http.StatusForbidden)
}

func TestNobodyApprovesTheirOwnModuleUntilItHasBeenLive(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	ana, rui := s.As("ana", auth.Author), s.As("rui", auth.Reviewer)
	putBar(s.Caller, 5)
	ana.Call("PUT /admin/modules/bar", "-- Mine now.\n"+bar(5)).Want(http.StatusCreated)
	ana.Upload(sharing("size"))
	const size = "/admin/algorithms/size/versions/1"
	s.Call("POST "+size+"/approve", nil).Want(http.StatusForbidden, "another person")
	if authors := Get[review.Status](s.Caller, size+"/review").Authors; len(authors) != 2 {
		t.Errorf("the authors are %v", authors)
	}
	rui.Call("POST "+size+"/approve", nil).Want(http.StatusOK)
	ana.Activate("size", 1)

	ana.Upload(strings.Replace(sharing("size"), "large enough", "large", 1))
	s.Call("POST /admin/algorithms/size/versions/2/approve", nil).Want(http.StatusOK)
}

func TestANewModuleDoesNotLetAnyoneApproveTheirOwnScript(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	ana, rui := s.As("ana", auth.Author), s.As("rui", auth.Reviewer)
	putBar(ana, 5)
	s.Upload(sharing("size"))
	putBar(ana, 6)
	ana.Upload(sharing("size"))
	s.Call("POST /admin/algorithms/size/versions/2/approve", nil).Want(http.StatusForbidden, "another person")
	rui.Call("POST /admin/algorithms/size/versions/2/approve", nil).Want(http.StatusOK)
	ana.Activate("size", 2)

	putBar(ana, 7)
	ana.Upload(sharing("size"))
	s.Call("POST /admin/algorithms/size/versions/3/approve", nil).Want(http.StatusOK)
}
