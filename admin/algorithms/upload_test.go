package algorithms_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/assay-engine/assay/admin/algorithms"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/server/problem"
	. "github.com/assay-engine/assay/test/servertest"
)

const fiveIsEnough = `now: 2026-03-01
tests:
  - name: five is enough
    company: { name: Acme, national_id: 007, employees: 5 }
    expect: { result: positive }
`

func TestABareFileIsTakenUnderAnyContentType(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	for i, mediaType := range []string{"", "application/json", "application/x-www-form-urlencoded", "multipart/form-data; boundary=x"} {
		source := "-- 100% a+b&c=d\n" + Threshold("size", i)
		version := Decode[catalog.Version](s.Call("POST /admin/algorithms?message=why", source, "Content-Type", mediaType).Want(http.StatusCreated))
		if version.Source != source || version.Message != "why" || version.SHA256 != fmt.Sprintf("%x", sha256.Sum256([]byte(source))) {
			t.Errorf("%q: got %+v", mediaType, version)
		}
	}
	s.Call("POST /admin/algorithms", "\uFEFF\n"+`{"sorce": "x"}`, "Content-Type", "text/plain").Want(http.StatusUnprocessableEntity, "sorce")
	s.Call("POST /admin/algorithms", `{"source": `).Want(http.StatusBadRequest)
}

func TestAVersionIsItsSourceAndItsTests(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	upload := func(body any, status int, texts ...string) catalog.Version {
		t.Helper()
		return Decode[catalog.Version](s.Call("POST /admin/algorithms", body).Want(status, texts...))
	}
	source := Threshold("size", 1)
	first := upload(algorithms.Upload{Source: source, Tests: new(fiveIsEnough), Message: "why"}, http.StatusCreated, `"passed":1,"failed":0`, `"why"`)
	if want := sha256.Sum256(fmt.Appendf(nil, "%x%x", sha256.Sum256([]byte(source)), sha256.Sum256([]byte(fiveIsEnough)))); first.SHA256 != fmt.Sprintf("%x", want) {
		t.Errorf("got the digest %s", first.SHA256)
	}
	upload(source, http.StatusOK, `"version":1`)
	upload(algorithms.Upload{Source: "\uFEFF" + strings.ReplaceAll(source, "\n", "\r\n"), Tests: new(strings.ReplaceAll(fiveIsEnough, "\n", "\r\n"))}, http.StatusOK, `"version":1`)
	upload(algorithms.Upload{Source: source, Tests: new(fiveIsEnough + "# more\n")}, http.StatusCreated, `"version":2`)

	upload(Threshold("size", 10), http.StatusCreated, `"version":3`, `"passed":0,"failed":1`)
	s.Call("GET /admin/algorithms/size/versions/3/tests", nil).Want(http.StatusOK, "# more", `"expected":"positive","actual":"negative"`, `"missed_lines":[9]`)
	s.Call("POST /admin/algorithms/size/versions/3/activate", nil).Want(http.StatusConflict, "fails 1 of its tests")
	upload(algorithms.Upload{Source: Threshold("size", 10), Tests: new("")}, http.StatusCreated, `"version":4`, `"passed":0,"failed":0`)
	s.Call("GET /admin/algorithms/size/versions/5/tests", nil).Want(http.StatusNotFound, "has no version 5")

	if list := s.Call("GET /admin/algorithms/size/versions", nil).Want(http.StatusOK, `"failed":1`).Body; strings.Contains(string(list), "generate_context") || strings.Contains(string(list), "five is") {
		t.Errorf("the list is not light: %s", list)
	}
}

func TestCheckStoresNothingAndGivesTheFaultsOfBothFiles(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	good := algorithms.Upload{Source: Threshold("size", 1), Tests: new(fiveIsEnough)}
	s.As("ann", auth.Author).Call("POST /admin/drafts/check", good).Want(http.StatusOK, `"version":1`, `"source_changed":true`, `"passed":1`)
	s.As("rob", auth.Reviewer).Call("POST /admin/drafts/check", good).Want(http.StatusForbidden)
	for _, route := range []string{"POST /admin/drafts/check", "POST /admin/algorithms"} {
		reply := s.Call(route, algorithms.Upload{Source: "\nreturn !", Tests: new(strings.Replace(fiveIsEnough, "result", "reslt", 1))}).Want(http.StatusUnprocessableEntity)
		if faults := Decode[problem.Problem](reply).Errors; len(faults) != 2 || faults[0].File != "" || faults[0].Line != 2 || faults[1].File != algorithms.TestsFile || faults[1].Line != 5 {
			t.Errorf("%s: got %v", route, faults)
		}
	}
	s.Call("GET /admin/algorithms", nil).Want(http.StatusOK, `"items":[]`)
}

func TestUploadsAtOnceEachGetTheirOwnNumber(t *testing.T) {
	t.Parallel()
	one := Start(t, Options{NoWorkers: true})
	servers := []*Server{one, Start(t, Options{NoWorkers: true, Redis: one.Redis})}
	numbers := make([]int, 8)
	var uploading sync.WaitGroup
	for i := range numbers {
		uploading.Go(func() { numbers[i] = servers[i%2].Upload(Threshold("size", i)).Version })
	}
	uploading.Wait()
	for i, number := range numbers {
		one.Call(fmt.Sprintf("GET /admin/algorithms/size/versions/%d", number), nil).Want(http.StatusOK, fmt.Sprintf(">= %d", i))
	}
	if slices.Max(numbers) != len(numbers) {
		t.Errorf("got the versions %v", numbers)
	}
}
