package console_test

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/server/console"
	. "github.com/assay-engine/assay/test/servertest"
)

// harmless is all that an auditor may send besides a GET. Each changes nothing, or only the auditor's own session.
var harmless = []string{
	"POST /score_evaluations/{id}/replay", "POST /admin/replays",
	"POST /sign-out", "POST /account", "POST /theme", "POST /audit/verify",
}

var parameter = regexp.MustCompile(`:\w+|\{\w+\}`)

// fill makes a route's path name things that [furnish] made, so that a read gets as far as its feature's own checks.
func fill(path, evaluation string) string {
	return parameter.ReplaceAllStringFunc(path, func(name string) string {
		switch name = strings.Trim(name, ":{}"); {
		case name == "company" || name == "other":
			return "GB:1"
		case name == "evaluation" || name == "id" && strings.Contains(path, "evaluations/"):
			return evaluation
		case name != "name" && name != "list":
			return "1"
		}
		for part, value := range map[string]string{
			"/algorithms/": "size", "/lists/": "watch", "/leaderboards/": "top", "/users/": "ana", "/keys/": "ana",
		} {
			if strings.Contains(path, part) {
				return value
			}
		}
		return "self"
	})
}

// The routes come from the server itself, so one that is added later is held to this too.
func TestAnAuditorReadsEverythingAndChangesNothing(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{})
	furnish(t, server)
	evaluation := server.Score(marked(1, 9))[0].ID
	api, person := addUser(server, "ida", auth.Auditor), signedIn(t, server, "ida")

	check := func(line string, status int) {
		t.Helper()
		reads := strings.HasPrefix(line, "GET ") || slices.Contains(harmless, line)
		if refused := status == http.StatusForbidden || status == http.StatusUnauthorized; refused == reads {
			t.Errorf("%s answers an auditor %d", line, status)
		}
	}
	for path, item := range server.Document().Paths.Map() {
		for method, operation := range item.Operations() {
			if method == http.MethodGet || operation.Security == nil || len(*operation.Security) > 0 {
				check(method+" "+path, api.Call(method+" "+fill(path, evaluation), nil).Status)
			}
		}
	}
	for line, public := range console.Routes() {
		method, path, _ := strings.Cut(line, " ")
		switch path = "/console" + fill(path, evaluation); {
		case public || line == "POST /sign-out":
		case method == http.MethodGet:
			check(line, person.get(path).StatusCode)
		default:
			check(line, person.post(path).StatusCode)
		}
	}
	if !person.isSignedIn() {
		t.Error("the session ended, so the pages were not tried")
	}
	changes, err := db.One[int](t.Context(), server.Queue.DB, "SELECT count(*) FROM audit_entries WHERE actor = 'ida'")
	if err != nil || changes > 0 {
		t.Errorf("the audit log has %d changes by the auditor (%v)", changes, err)
	}
}

func TestAnAnalystScoresCompaniesAndSearchesListsButSeesNoScript(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{})
	furnish(t, server)
	api, person := addUser(server, "lia", auth.Analyst), signedIn(t, server, "lia")
	api.Score(Company(5))
	api.Call("GET /admin/lists/watch/search?name=anyone", nil).Want(http.StatusOK)
	person.get("/console/lists/watch").want(http.StatusOK)
	person.get("/console/submit").want(http.StatusOK)
	for _, line := range []string{"GET /admin/algorithms/size/versions/1", "GET /admin/audit", "PUT /admin/lists/watch"} {
		api.Call(line, nil).Want(http.StatusForbidden)
	}
}
