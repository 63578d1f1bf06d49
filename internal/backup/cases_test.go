package backup_test

import (
	"net/http"
	"testing"

	"github.com/assay-engine/assay/admin/cases"
	"github.com/assay-engine/assay/scripts"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

func TestCasesAndClearingsGoOnAfterARestore(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	screen, err := scripts.Files.ReadFile("watch_list.lua")
	Check(t, err)
	s.Call("PUT /admin/lists/sanctions", `[{"name":"Ivan Petrov"}]`).Want(http.StatusCreated)
	s.Deploy(string(screen), `return { name = "default", decide = function(evaluation)
  return evaluation.results.watch_list == "negative" and "review" or "approve"
end }`)
	const namesake = `"members":[{"name":"Ivan Petrov"}]`
	seen := s.Score(Company(1, namesake))[0]
	match := Get[cases.Detail](s.Caller, "/cases/1").Matches[0].ID
	s.Call("POST /cases/1/resolve", cases.Resolution{Evaluation: seen.ID, Decision: "approve", Reason: "Not him", Cleared: []string{match}}).
		Want(http.StatusOK)
	s.Score(Company(2, namesake)) // whose case nobody has opened yet

	storage, _ := restore(t, save(t, s), testkit.Database(t))
	restored := Start(t, Options{Redis: storage.Redis, Database: storage.Database})
	restored.Call("GET /cases/1", nil).Want(http.StatusOK, "Not him")
	restored.Call("GET /cases/2", nil).Want(http.StatusOK, "Company 2", `"status":"open"`)
	restored.Call("POST /score_evaluations?wait=1m", List(Company(1, namesake))).Want(http.StatusOK, `"decision":"approve"`)
	restored.Call("GET /companies/GB:00000001", nil).Want(http.StatusOK, `"decided_by":"admin"`)
	restored.Call("GET /cases/3", nil).Want(http.StatusNotFound)
}
