package server_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/assay-engine/assay/server"
	"github.com/assay-engine/assay/server/console"
	. "github.com/assay-engine/assay/test/servertest"
)

func TestEveryRouteIsInTheOpenAPIDocument(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	Caller{T: t, URL: s.URL}.Call("GET /openapi.json", nil).Want(http.StatusOK, `"EvaluationPage"`)

	for _, route := range server.New(s.Queue, s.Admin, console.Site{}).Served() {
		// The root only leads a browser to the console.
		if route.Path == "/" || strings.HasPrefix(route.Path, "/console") || route.Method == http.MethodHead {
			continue
		}
		item := s.Document().Paths.Value(regexp.MustCompile(`:(\w+)`).ReplaceAllString(route.Path, "{$1}"))
		if item == nil || item.GetOperation(route.Method) == nil {
			t.Errorf("%s %s is served but not described", route.Method, route.Path)
		}
	}
}

// Every call of every test is held to the document, which is worth something only if a wrong reply is noticed.
func TestAReplyThatDiffersFromTheDocumentIsNoticed(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	s.Deploy(Threshold("size", 1))
	path := "/score_evaluations/" + s.Score(Company(1, `"employees":5`))[0].ID
	right := s.Call("GET "+path, nil)

	for fault, edit := range map[string][2]string{
		"an unknown field":  {`"complete":`, `"surprise":1,"complete":`},
		"a missing field":   {`"complete":true,`, ``},
		"a wrong type":      {`"trust_score":1`, `"trust_score":"1"`},
		"a null list":       {`"not_selected":[]`, `"not_selected":null`},
		"an unknown result": {`"resulting_score":"positive"`, `"resulting_score":"good"`},
	} {
		wrong := right
		wrong.Body = []byte(strings.Replace(string(right.Body), edit[0], edit[1], 1))
		if s.Conform(http.MethodGet, path, wrong) == nil {
			t.Errorf("%s went unnoticed", fault)
		}
	}
	if s.Conform(http.MethodGet, "/surprise", right) == nil {
		t.Error("an unknown route went unnoticed")
	}
	if right.Status = http.StatusCreated; s.Conform(http.MethodGet, path, right) == nil {
		t.Error("an unknown status went unnoticed")
	}
}
