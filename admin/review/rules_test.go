package review_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/assay-engine/assay/admin/algorithms"
	"github.com/assay-engine/assay/admin/review"
	"github.com/assay-engine/assay/cli"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	. "github.com/assay-engine/assay/test/servertest"
)

const (
	retire     = "POST /admin/algorithms/size/retire"
	retirement = " /admin/algorithms/size/retirement_request"
)

// startStrict gives a server that requires review, on which so many versions have gone live in turn.
func startStrict(t *testing.T, versions int) (s *Server, ana, rui Caller) {
	s = Start(t, Options{NoWorkers: true, Settings: cli.Settings{RequireReview: true}})
	ana, rui = s.As("ana", auth.Author), s.As("rui", auth.Reviewer)
	for version := 1; version <= versions; version++ {
		ana.Upload(Threshold("size", version))
		rui.Call(onSize("approve", version), nil).Want(http.StatusOK)
		ana.Activate("size", version)
	}
	return s, ana, rui
}

func wantLive(s *Server, version string) {
	s.T.Helper()
	s.Call("GET /admin/algorithms/size", nil).Want(http.StatusOK, `"live_version":`+version)
}

func TestOnlyAnAdminUndoesARetirement(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	ana, rui := s.As("ana", auth.Author), s.As("rui", auth.Reviewer)
	for version := 1; version <= 4; version++ {
		ana.Upload(Threshold("size", version))
	}
	rui.Call(onSize("approve", 1), nil).Want(http.StatusOK)
	rui.Call(onSize("approve", 2), nil).Want(http.StatusOK)
	ana.Activate("size", 1)
	s.Call(retire, nil).Want(http.StatusNoContent)
	rui.Call(onSize("approve", 3), nil).Want(http.StatusOK)
	for version := 1; version <= 4; version++ {
		for _, who := range []Caller{ana, rui} {
			who.Call(onSize("activate", version), `{"expected_version":0}`).Want(http.StatusForbidden, "only an admin")
		}
	}
	ana.Call("GET "+versionPath("size", 1)+"/review", nil).
		Want(http.StatusOK, `"retired":true`, `"may_activate":false`, `"lapsed":true`)

	// Its return brings back neither the retired version nor the approvals from before.
	s.Call(onSize("activate", 4), nil).Want(http.StatusOK)
	ana.Call(onSize("activate", 1), nil).Want(http.StatusForbidden, "has lapsed")
	ana.Call(onSize("activate", 2), `{"expected_version":4}`).Want(http.StatusForbidden, "has lapsed")
	ana.Call(onSize("activate", 3), `{"expected_version":4}`).Want(http.StatusOK, `"approved_by":["rui"]`)
	ana.Activate("size", 4)
	rui.Call(onSize("approve", 1), nil).Want(http.StatusOK)
	ana.Activate("size", 1)
}

func TestRequiringReviewMakesARetirementTakeTwoPeople(t *testing.T) {
	t.Parallel()
	s, ana, rui := startStrict(t, 1)
	s.Call(retire, nil).Want(http.StatusForbidden, "needs a second person", "retirement_request")
	rui.Call("POST"+retirement+"/approve", nil).Want(http.StatusNotFound)
	rui.Call("POST"+retirement, nil).Want(http.StatusForbidden)
	s.Call("POST"+retirement, `{"reviewers":["admin"]}`).Want(http.StatusUnprocessableEntity)
	for range 2 {
		s.Call("POST"+retirement, `{"note":"replaced"}`).Want(http.StatusOK, `"reviewers":["rui"]`)
	}
	rui.WantInbox("retirement_requested")
	ana.Call("GET /admin/retirement_requests", nil).Want(http.StatusOK, `"version":1`, "replaced")
	s.Call("POST"+retirement+"/approve", nil).Want(http.StatusForbidden, "another person")
	ana.Call("POST"+retirement+"/approve", nil).Want(http.StatusForbidden)
	ana.Call("DELETE"+retirement, nil).Want(http.StatusForbidden)
	s.Call(retire, nil).Want(http.StatusForbidden)
	wantLive(s, "1")

	rui.Call("POST"+retirement+"/approve", nil).Want(http.StatusNoContent)
	wantLive(s, "null")
	s.WantInbox("retired")
	s.Call("GET /admin/audit?limit=1", nil).
		Want(http.StatusOK, "algorithm.retire", `"requested_by":"admin"`, `"approved_by":"rui"`)
	s.Call("GET /admin/retirement_requests", nil).Want(http.StatusOK, `"items":[]`)
	s.Call("POST"+retirement, nil).Want(http.StatusConflict, "nothing to retire")

	// Nor does one person undo it.
	s.Call(onSize("activate", 1), nil).Want(http.StatusForbidden, "needs a second person")
	s.Call(onSize("approve", 1), nil).Want(http.StatusOK)
	s.Call(onSize("activate", 1), nil).Want(http.StatusForbidden, "needs a second person")
	rui.Call(onSize("approve", 1), nil).Want(http.StatusOK)
	s.Activate("size", 1)
}

func TestARequestToRetireDoesNotOutliveItsGrounds(t *testing.T) {
	t.Parallel()
	s, ana, rui := startStrict(t, 1)
	s.Call("POST"+retirement, nil).Want(http.StatusOK)
	rui.Call("DELETE"+retirement, nil).Want(http.StatusNoContent)
	rui.Call("POST"+retirement+"/approve", nil).Want(http.StatusNotFound)

	s.Call("POST"+retirement, nil).Want(http.StatusOK)
	ana.Upload(Threshold("size", 2))
	rui.Call(onSize("approve", 2), nil).Want(http.StatusOK)
	ana.Activate("size", 2)
	rui.Call("POST"+retirement+"/approve", nil).Want(http.StatusNotFound)

	s.As("eva", auth.Admin).Call("POST"+retirement, nil).Want(http.StatusOK)
	s.Call("DELETE /admin/users/eva", nil).Want(http.StatusNoContent)
	rui.Call("POST"+retirement+"/approve", nil).Want(http.StatusConflict, "no longer an admin")
	wantLive(s, "2")
}

func TestRequiringReviewLetsOnePersonUndoButNotGoBack(t *testing.T) {
	t.Parallel()
	s, ana, rui := startStrict(t, 3)
	for _, who := range []Caller{s.Caller, ana, rui} {
		who.Call(onSize("activate", 1), `{"expected_version":3}`).Want(http.StatusForbidden, "needs a second person")
	}
	ana.Call(onSize("activate", 2), nil).Want(http.StatusOK, `"rollback":true`, `"approved_by":["rui"]`)
	ana.Call(onSize("activate", 1), nil).Want(http.StatusForbidden) // not step by step either
	ana.Activate("size", 3)

	Check(t, s.Queue.DB.Write(t.Context(), func(tx *db.Tx) error {
		const aDayEarlier = 25 * time.Hour / time.Microsecond
		if err := tx.Exec("UPDATE approvals SET created_at = created_at - $1", aDayEarlier); err != nil {
			return err
		}
		return tx.Exec("UPDATE activations SET activated_at = activated_at - $1", aDayEarlier)
	}))
	ana.Call(onSize("activate", 2), nil).Want(http.StatusForbidden, "needs a second person")
	rui.Call(onSize("approve", 2), nil).Want(http.StatusOK)
	rui.Call(onSize("activate", 2), nil).Want(http.StatusForbidden, "other than you")
	ana.Call(onSize("activate", 2), nil).Want(http.StatusOK, `"approved_by":["rui"]`)
}

func TestRequiringReviewKeepsNoApprovalForLater(t *testing.T) {
	t.Parallel()
	_, ana, rui := startStrict(t, 1)
	for version := 2; version <= 4; version++ {
		ana.Upload(Threshold("size", version))
		rui.Call(onSize("approve", version), nil).Want(http.StatusOK)
	}
	rui.Activate("size", 3)
	ana.Call(onSize("activate", 2), `{"expected_version":3}`).Want(http.StatusForbidden, "needs a second person")
	ana.Call(onSize("activate", 4), `{"expected_version":3}`).Want(http.StatusForbidden, "has lapsed")
	wantStage(ana, 4, review.StageDraft)
	ana.Activate("size", 1)
	ana.Call(onSize("activate", 4), nil).Want(http.StatusForbidden, "has lapsed")
}

func TestNobodyApprovesTheirScriptInAnotherUpload(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	ben, rui := s.As("ben", auth.Author), s.As("rui", auth.Reviewer)
	script := Threshold("size", 5)
	s.Upload(script)
	tests := "now: 2026-01-01\ntests:\n  - name: small\n    company: { name: A, national_id: '1', employees: 1 }\n" +
		"    expect: { result: negative }\n"
	for _, source := range []string{
		script,
		"-- Looked over.\n" + strings.ReplaceAll(script, "  ", "\t"),
		strings.NewReplacer(`"`, "'", "(context)", "(facts)", "context.", "facts.").Replace(script),
		Threshold("size_too", 5),
	} {
		reply := ben.Call("POST /admin/algorithms", algorithms.Upload{Source: source, Tests: &tests})
		version := Decode[catalog.Version](reply.Want(http.StatusCreated))
		path := versionPath(version.Name, version.Version)
		s.Call("POST "+path+"/approve", nil).Want(http.StatusForbidden, "you uploaded before")
		s.Call("GET "+path+"/review", nil).Want(http.StatusOK, `"may_approve":false`, `"authors":["admin","ben"]`)
		ben.Call("POST "+path+"/review_request", nil).Want(http.StatusOK, `"reviewers":["rui"]`)
		rui.Call("POST "+path+"/approve", nil).Want(http.StatusOK)
	}

	// Another rule is another script, and copying one afterwards is not writing it.
	other := ben.Upload(Threshold("size", 6))
	s.Upload("-- A copy.\n" + other.Source)
	s.Call(onSize("approve", other.Version), nil).Want(http.StatusOK)
}

func TestAnApprovalRecordsHowMuchItsBacktestCovered(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	rui := s.As("rui", auth.Reviewer)
	s.Deploy(Threshold("size", 1))
	s.Score(Company(1, `"employees":3`), Company(2, `"employees":9`))
	version := s.Upload(Threshold("size", 5))
	approve := func(scope any) Reply {
		seen := review.NewApproval{Backtest: runBacktest(rui, version, scope).ID}
		return rui.Call(onSize("approve", 2), seen).Want(http.StatusOK)
	}
	approve(nil).Want(http.StatusOK, `"flipped":1`, `"shortfall":""`)
	approve(`{"from":"2020-01-01"}`).Want(http.StatusOK, `"from":"2020-01-01`, "only evaluations from 2020-01-01")

	const filter = "company.name == 'Company 2'"
	approve(fmt.Sprintf(`{"where":%q}`, filter))
	rui.Call("GET "+versionPath("size", 2)+"/review", nil).Want(http.StatusOK, `"flipped":0`, filter, "its filter")
	entry := rui.Call("GET /admin/audit?limit=1", nil).Want(http.StatusOK, "algorithm.approve", "its filter")
	if strings.Contains(string(entry.Body), "Company 2") {
		t.Errorf("the audit log, which cannot be erased, names a company: %s", entry.Body)
	}
}

func TestAStoredVersionThatMisspellsACountryCannotGoLive(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	old := s.Upload(Threshold("size", 1))
	old.Version, old.Source = 2, strings.Replace(old.Source, "company.employees != nil", "company.country == 'UK'", 1)
	Check(t, s.DB.Write(t.Context(), func(tx *db.Tx) error { return catalog.AddVersion(tx, &old) }))

	s.Call(onSize("activate", 2), nil).Want(http.StatusConflict, "cannot go live", "GB")
	s.As("rui", auth.Reviewer).Call(onSize("approve", 2), nil).Want(http.StatusConflict, "cannot go live")
	s.Call("GET "+versionPath("size", 2)+"/review", nil).Want(http.StatusOK, `"may_activate":false`, "GB")
	wantLive(s, "null")
}
