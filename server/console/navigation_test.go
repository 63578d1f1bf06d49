package console_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/assay-engine/assay/internal/auth"
	. "github.com/assay-engine/assay/test/servertest"
)

func TestEachRoleHasItsOwnTabs(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{NoWorkers: true})
	main, tag := regexp.MustCompile(`aria-label="Main">(.*)</nav>`), regexp.MustCompile(`<[^>]*>`)
	for role, want := range map[auth.Role]string{
		auth.Client:   "Companies",
		auth.Analyst:  "Cases Companies Quality Lists",
		auth.Author:   "Overview Companies Algorithms Setup",
		auth.Reviewer: "Overview Companies Algorithms Setup",
		auth.Auditor:  "Overview Cases Companies Algorithms Setup",
		auth.Admin:    "Overview Cases Companies Algorithms Setup",
	} {
		addUser(server, "a-"+string(role), role)
		page := signedIn(t, server, "a-"+string(role)).get("/console/batches").
			want(http.StatusOK, `aria-current="page">Companies<`, `aria-current="page">Files<`)
		tabs := strings.Fields(tag.ReplaceAllString(main.FindStringSubmatch(page.body)[1], " "))
		if got := strings.Join(tabs, " "); got != want {
			t.Errorf("%s sees %s", role, got)
		}
	}
}
