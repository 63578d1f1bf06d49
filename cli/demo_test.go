package cli_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	. "github.com/assay-engine/assay/test/servertest"
)

func TestTheDemoScoresAndPrintsACallThatWorks(t *testing.T) {
	t.Parallel()
	output, _ := background(t, "Serving until", "demo", "--listen", "127.0.0.1:0", "--companies", "40")
	for _, finding := range []string{"check_digits", "company_age", "ownership", "restricted_activity", "watch_list", "linked_companies", "registry_status"} {
		if !regexp.MustCompile(`negative: .*` + finding).MatchString(output) {
			t.Errorf("no company is negative for %s:\n%s", finding, output)
		}
	}
	if !regexp.MustCompile(`Padaria Aurora Ltda +default +approve +review`).MatchString(output) {
		t.Errorf("the new list catches no customer:\n%s", output)
	}
	call := regexp.MustCompile(`curl 'http://[^/]+(.*)' -H 'Authorization: Bearer (.*)' -d '(.*)'`).FindStringSubmatch(output)
	server := Caller{T: t, URL: serverURL.FindString(output), Key: call[2]}
	server.Call("POST "+call[1], call[3]).Want(http.StatusOK, `"complete":true`, "matches the entry Zephyr")
	server.Call("GET /admin/algorithms/company_age/versions/2", nil).Want(http.StatusOK, `"failed":0`, `"weight":2`)
	if !strings.Contains(output, server.URL+"/console/") {
		t.Errorf("there is no link to the console:\n%s", output)
	}
}
