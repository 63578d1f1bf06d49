package lists_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/assay-engine/assay/cli"
	"github.com/assay-engine/assay/cli/doctor"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	. "github.com/assay-engine/assay/test/servertest"
)

func wantWarning(s *Server, text string) {
	s.T.Helper()
	findings, err := doctor.ExamineLists(s.T.Context(), s.DB)
	Check(s.T, err)
	if got := fmt.Sprint(findings); !strings.Contains(got, "warning the list watch: ") || !strings.Contains(got, text) {
		s.T.Errorf("the doctor says %s, want %q", got, text)
	}
}

func TestALossWaitsForASecondPerson(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true, Settings: cli.Settings{RequireReview: true}})
	ana, bo, author := s.As("ana", auth.Admin), s.As("bo", auth.Admin), s.As("cy", auth.Author)
	put(ana, parties(0, 100)).Want(http.StatusCreated)
	for range 2 {
		put(ana, parties(0, 3)).Want(http.StatusConflict, `"draft":2`, "loses 97 of the 100 entries")
	}
	wantLive(s, 1)
	for _, admin := range []Caller{ana, bo} {
		admin.Call("GET /me/notifications", nil).Want(http.StatusOK, `"kind":"list_held"`, `"unread":1`)
	}
	wantWarning(s, "version 2 waits")
	s.Call("GET /metrics", nil).Want(http.StatusOK, `assay_list_held_versions{list="watch"} 1`)

	post(ana, 2, "activate", nil).Want(http.StatusConflict)
	post(ana, 2, "confirm", nil).Want(http.StatusForbidden, "other than ana")
	post(author, 2, "confirm", nil).Want(http.StatusForbidden)
	post(ana, 2, "dismiss", nil).Want(http.StatusOK, `"status":"draft"`)
	post(ana, 2, "confirm", nil).Want(http.StatusForbidden, "other than ana")
	wantLive(s, 1)
	post(bo, 2, "confirm", nil).Want(http.StatusOK, `"status":"live"`, `"confirmed_by":"bo"`)
	wantLive(s, 2)
	if warnings := stateOf(s.Caller).Warnings; len(warnings) > 0 {
		t.Error(warnings)
	}
	put(ana, parties(0, 100)).Want(http.StatusCreated)

	// A rollback is a loss like any other.
	post(ana, 2, "confirm", nil).Want(http.StatusConflict, "does not wait")
	post(bo, 2, "activate", nil).Want(http.StatusConflict, `"draft":2`)
	post(bo, 2, "confirm", nil).Want(http.StatusForbidden)
	post(s.As("di", auth.Reviewer), 2, "confirm", nil).Want(http.StatusOK)
	wantLive(s, 2)
	s.Call("GET /admin/audit", nil).Want(http.StatusOK, "list.hold", "list.dismiss", "list.confirm", "loses 97")
}

func TestWhatCountsAsALoss(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	rows := func(count int, format string) string {
		file := "id,name,aliases,identifiers\n"
		for i := range count {
			file += strings.ReplaceAll(format, "#", fmt.Sprint(i)) + "\n"
		}
		return file
	}
	const usual = "#,Ivan Petrov#,Vanya#,AB-#"
	for name, c := range map[string]struct{ file, held string }{
		"a-tenth":      {rows(90, usual), ""},
		"over-a-tenth": {rows(89, usual), "11 of the 100 entries"},
		"no-aliases":   {rows(100, "#,Ivan Petrov#,,AB-#"), "100 of the 200 names"},
		"no-numbers":   {rows(100, "#,Ivan Petrov#,Vanya#,"), "100 of the 100 identifiers"},
		"other-people": {rows(200, "#,Olga Orlova#,Olya#,AB-#"), "100 of the 100 entries"},
		"other-ids":    {rows(100, `X#,"PETROV#, Ivan",Vanya#,AB-#`), ""},
	} {
		s.Call("PUT /admin/lists/"+name, rows(100, usual)).Want(http.StatusCreated)
		if reply := s.Call("PUT /admin/lists/"+name, c.file); c.held == "" {
			reply.Want(http.StatusCreated)
		} else {
			reply.Want(http.StatusConflict, c.held)
		}
	}
}

func TestSmallLossesAddUp(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	for _, size := range []int{10, 100, 94} {
		put(s.Caller, parties(0, size)).Want(http.StatusCreated)
	}
	put(s.Caller, parties(0, 88)).Want(http.StatusConflict, "12 of the 100 entries of version 2")
	post(s.Caller, 4, "confirm", nil).Want(http.StatusOK)
	put(s.Caller, parties(0, 82)).Want(http.StatusCreated)
	put(s.Caller, parties(0, 76)).Want(http.StatusConflict, "of version 4")

	const month = 31 * 24 * 3600 * 1_000_000
	Check(t, s.DB.Write(t.Context(), func(tx *db.Tx) error {
		return tx.Exec("UPDATE list_versions SET replaced_at = replaced_at - $1", int64(month))
	}))
	put(s.Caller, parties(0, 76)).Want(http.StatusCreated, `"version":6,`)

	for step := range 6 {
		s.Call("PUT /admin/lists/rolling", parties(10*step, 10*step+100)).Want(http.StatusCreated)
	}
	s.Call("PUT /admin/lists/rolling", parties(60, 160)).Want(http.StatusConflict, "60 of the 100 entries of version 1")
}

func TestADraftDoesNotQuietlyUndoALaterVersion(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	s.Call("PUT "+path+"?draft=true", parties(0, 100)).Want(http.StatusCreated, `"status":"draft"`)
	wantLive(s, 0)
	s.Call("GET /admin/lists", nil).Want(http.StatusOK, `"items":[]`)
	post(s.As("di", auth.Reviewer), 1, "confirm", nil).Want(http.StatusForbidden)
	post(s.Caller, 1, "confirm", nil).Want(http.StatusOK)
	put(s.Caller, parties(0, 50)).Want(http.StatusConflict)
	put(s.Caller, parties(0, 101)).Want(http.StatusCreated, `"version":3,`)
	if held := stateOf(s.Caller).Held; len(held) > 0 {
		t.Errorf("a version that has been overtaken still waits: %+v", held)
	}
	post(s.Caller, 2, "confirm", nil).Want(http.StatusConflict, "version 3 of watch has gone live since")
	post(s.Caller, 2, "confirm", `{"expected_version":1}`).Want(http.StatusConflict)
	s.Call("GET "+path+"/versions/2/diff", nil).Want(http.StatusOK, `"against":3`, `"removed":51`)
	wantLive(s, 3)
	post(s.Caller, 2, "confirm", `{"expected_version":3}`).Want(http.StatusOK)
	wantLive(s, 2)
}

func TestAnUploaderCannotConfirmWhatAColleagueHasPutOnHold(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true, Settings: cli.Settings{RequireReview: true}})
	ana, bo := s.As("ana", auth.Admin), s.As("bo", auth.Admin)
	put(ana, parties(0, 100)).Want(http.StatusCreated)
	ana.Call("PUT /admin/lists/watch?draft=true", parties(0, 3)).Want(http.StatusCreated)
	bo.Call("POST /admin/releases", `{"lists":{"watch":2}}`).Want(http.StatusConflict, "--confirm watch")
	post(ana, 2, "confirm", nil).Want(http.StatusForbidden, "other than ana")
	post(bo, 2, "confirm", nil).Want(http.StatusOK)
}
