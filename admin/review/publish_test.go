package review_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/assay-engine/assay/admin/review"
	"github.com/assay-engine/assay/cli"
	"github.com/assay-engine/assay/internal/catalog"
	. "github.com/assay-engine/assay/test/servertest"
)

const publish = "POST /admin/releases"

func wantRelease(c Caller, want string) {
	c.T.Helper()
	diff := Get[review.ReleaseDiff](c, "/admin/releases/diff?from=0")
	if got := fmt.Sprintf("%d: %s", diff.To.Number, diff.Change); got != want {
		c.T.Errorf("live is %q, want %q", got, want)
	}
}

func namesFile(count int) string {
	file := "name\n"
	for i := range count {
		file += fmt.Sprintf("Party %c%c\n", 'A'+i/26, 'a'+i%26)
	}
	return file
}

func TestNoCompanyIsScoredWithHalfAChange(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	other := Start(t, Options{Redis: s.Redis})
	for version := range 8 {
		s.Upload(Threshold("a", version))
		s.Upload(Threshold("b", version))
	}
	s.Call(publish, `{"versions":{"a":1,"b":1}}`).Want(http.StatusCreated)
	var releasing sync.WaitGroup
	releasing.Go(func() {
		for version := 2; version <= 8; version++ {
			s.Call(publish, catalog.Changeset{Versions: map[string]int{"a": version, "b": version}}).Want(http.StatusCreated)
		}
	})
	for last := 0; last < 8 && !t.Failed(); {
		e := other.Score(Company(1, `"employees":3`))[0]
		if last = e.Release; len(e.Runs) != 2 || e.Runs[0].Version != last || e.Runs[1].Version != last {
			t.Errorf("release %d ran %+v", last, e.Runs)
		}
	}
	releasing.Wait()
}

func TestOneRefusedPartStopsTheRelease(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	ana, rui := s.As("ana", "author"), s.As("rui", "reviewer")
	s.Deploy(Threshold("a", 1), Threshold("old", 1))
	ana.Upload(Threshold("a", 2))
	ana.Upload(Threshold("b", 3))
	s.Call("PUT /admin/lists/banned?draft=true", namesFile(3)).Want(http.StatusCreated)
	rui.Call("POST "+versionPath("a", 2)+"/approve", nil).Want(http.StatusOK)

	const whole = `{"versions":{"a":2,"b":1},"retire":["old"],"lists":{"banned":1}}`
	refusals := []string{"version 1 of b needs the approval", "retiring old needs the role admin", "banned live needs the role admin"}
	ana.Call(publish, whole).Want(http.StatusForbidden, refusals...)
	ana.Call(publish+"/plan", whole).Want(http.StatusOK, append(refusals, `"approved_by":["rui"]`)...)
	s.As("app", "client").Call(publish, whole).Want(http.StatusForbidden)
	s.Call(publish, `{"versions":{"a":2},"expected_release":1}`).Want(http.StatusConflict, "release 2 is live")
	wantRelease(s.Caller, "2: a v1, old v1")

	s.Call(publish, whole).Want(http.StatusCreated, `"number":3`)
	s.Call(publish, strings.Replace(whole, "{", `{"expected_release":2,`, 1)).Want(http.StatusOK, `"number":3`, `"parts":[]`)
	wantRelease(s.Caller, "3: a v2, b v1, list banned v1")
	s.Call("GET /admin/audit", nil).Want(http.StatusOK, `"change":"a v2, b v1, retiring old, list banned v1"`,
		"algorithm.retire", "list.activate", `"approved_by":"rui"`)
	s.Call("GET /admin/lists/banned/versions/1", nil).Want(http.StatusOK, `"live_at"`)
	s.Call("GET /admin/live", nil).Want(http.StatusOK, `"approved_by":["rui"]`)
}

func TestAReleaseNeedsItsSecondPeople(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{Settings: cli.Settings{RequireReview: true}})
	rui := s.As("rui", "reviewer")
	for i, name := range []string{"old", "new"} {
		s.Upload(Threshold(name, i))
		rui.Call("POST "+versionPath(name, 1)+"/approve", nil).Want(http.StatusOK)
	}
	s.Activate("old", 1)
	s.Call("PUT /admin/lists/banned", namesFile(20)).Want(http.StatusCreated)
	s.Call("PUT /admin/lists/banned?draft=true", namesFile(5)).Want(http.StatusCreated)

	const parts = `"versions":{"new":1},"retire":["old"],"lists":{"banned":2}`
	const plain, confirmed = "{" + parts + "}", "{" + parts + `,"confirm":["banned"]}`
	rui.Call(publish, confirmed).Want(http.StatusForbidden, "retiring old needs a second person", "is not held back")
	s.Call("POST /admin/algorithms/old/retirement_request", nil).Want(http.StatusOK)
	s.Call(publish, plain).Want(http.StatusForbidden, "another person must approve", "is held back as a draft")
	s.Call(publish, confirmed).Want(http.StatusForbidden, "a person other than admin must confirm")
	wantRelease(s.Caller, "2: old v1, list banned v1")

	rui.Call(publish, confirmed).Want(http.StatusCreated, "it loses 15 of the 20 entries")
	wantRelease(s.Caller, "3: new v1, list banned v2")
	s.Call("GET /admin/audit", nil).Want(http.StatusOK, `"requested_by":"admin"`, "list.confirm")
}

func TestAReleaseDoesNotUndoUnseenWhatWentLiveAfterItsApproval(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	s.Deploy(Threshold("a", 1))
	s.Upload(Threshold("a", 2))
	s.As("rui", "reviewer").Call("POST "+versionPath("a", 2)+"/approve", nil).Want(http.StatusOK)
	s.Deploy(Threshold("a", 3))
	s.Call(publish, `{"versions":{"a":2}}`).Want(http.StatusConflict, "name release 2")
	s.Call(publish, `{"versions":{"a":2},"expected_release":2}`).Want(http.StatusCreated)
}

func TestARollbackUndoesOneReleaseAndNoOther(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	s.Deploy(Threshold("a", 1), Threshold("old", 1))
	s.Call("PUT /admin/lists/banned", namesFile(20)).Want(http.StatusCreated)
	s.Upload(Threshold("a", 2))
	s.Upload(Threshold("new", 1))
	s.Call(publish, `{"versions":{"a":2,"new":1},"retire":["old"]}`).Want(http.StatusCreated, `"number":4`)
	s.Call("PUT /admin/lists/banned", namesFile(21)).Want(http.StatusCreated)
	s.Call("GET /admin/releases/diff?from=3&to=4", nil).Want(http.StatusOK,
		`{"kind":"script","name":"old","from":1,"to":0}`, `"retire":["old"]`)

	s.Call("POST /admin/releases/1/rollback", nil).Want(http.StatusConflict, "a v1 → v2")
	s.Call("POST /admin/releases/4/rollback", nil).Want(http.StatusCreated)
	s.Call("POST /admin/releases/4/rollback", nil).Want(http.StatusOK)
	wantRelease(s.Caller, "6: a v1, old v1, list banned v2")
	s.Call("POST /admin/releases/5/rollback", nil).Want(http.StatusCreated)
	s.Call("POST /admin/releases/3/rollback", nil).Want(http.StatusConflict, "replaced nothing")
	s.Call("POST /admin/releases/9/rollback", nil).Want(http.StatusNotFound)
	wantRelease(s.Caller, "7: a v1, old v1, list banned v1")
}

func TestBadChangesAreRefused(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	s.Deploy(Threshold("a", 1))
	for body, want := range map[string]string{
		`{}`:                                   "versions: is required",
		`{"versions":{"a":1},"retire":["a"]}`:  "is also among the versions",
		`{"retire":["a","a"]}`:                 "is named twice",
		`{"versions":{"a":"1"}}`:               "versions.a",
		`{"version":{"a":1}}`:                  "is not a known field",
		`{"retire":["a"],"confirm":["other"]}`: "is not among the change's lists",
	} {
		s.Call(publish, body).Want(http.StatusUnprocessableEntity, want)
	}
	for _, body := range []string{`{"versions":{"a":2}}`, `{"versions":{"a":0}}`, `{"retire":["b"]}`, `{"lists":{"a":1}}`} {
		s.Call(publish, body).Want(http.StatusNotFound)
	}
	wantRelease(s.Caller, "1: a v1")
}

func TestNoVersionTurnsALiveAlgorithmIntoAPolicy(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	s.Deploy(Threshold("size", 5))
	s.Upload(`return { name = "size", decide = function() return "approve" end }`)
	s.Call(publish, `{"versions":{"size":2}}`).Want(http.StatusConflict, "one is an algorithm and the other a policy")
	s.Call("POST /admin/algorithms/size/versions/2/activate", nil).Want(http.StatusConflict)

	s.Call(publish, `{"retire":["size"]}`).Want(http.StatusCreated)
	s.Call(publish, `{"versions":{"size":2}}`).Want(http.StatusCreated)
}
