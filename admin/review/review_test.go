package review_test

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/assay-engine/assay/admin/access"
	"github.com/assay-engine/assay/admin/algorithms"
	"github.com/assay-engine/assay/admin/review"
	"github.com/assay-engine/assay/cli"
	"github.com/assay-engine/assay/internal/auth"
	. "github.com/assay-engine/assay/test/servertest"
)

func onSize(action string, version int) string {
	return "POST " + versionPath("size", version) + "/" + action
}

func wantStage(c Caller, version int, stage review.Stage) {
	c.T.Helper()
	c.Call("GET "+versionPath("size", version)+"/review", nil).Want(http.StatusOK, fmt.Sprintf(`"status":%q`, stage))
}

func TestAVersionGoesLiveOnlyWithAnotherPersonsApproval(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	ana, ben, rui := s.As("ana", auth.Author), s.As("ben", auth.Author), s.As("rui", auth.Reviewer)
	s.Call("PATCH /admin/users/ana", `{"roles":["author","reviewer"]}`).Want(http.StatusOK)
	anaAgain := ana
	anaAgain.Key = Decode[access.IssuedKey](s.Call("POST /admin/keys", `{"name":"second","role":"reviewer","user":"ana"}`).Want(http.StatusCreated)).Secret
	first, second := ana.Upload(Threshold("size", 1)), ana.Upload(Threshold("size", 2))

	wantStage(ana, 1, review.StageDraft)
	ana.Call(onSize("activate", 1), nil).Want(http.StatusForbidden, "needs the approval")
	rui.Call(onSize("activate", 1), nil).Want(http.StatusForbidden, "needs the approval")
	ben.Call(onSize("approve", 1), nil).Want(http.StatusForbidden, "role reviewer")
	anaAgain.Call(onSize("approve", 1), nil).Want(http.StatusForbidden, "another person")
	rui.Call(onSize("approve", 1), review.NewApproval{SHA256: second.SHA256}).Want(http.StatusConflict, "not the text that you saw")
	rui.Call(onSize("approve", 1), review.NewApproval{Backtest: runBacktest(rui, second, nil).ID}).Want(http.StatusUnprocessableEntity, "not a backtest of version 1")
	rui.Call(onSize("approve", 1), `{"expected_version":2}`).Want(http.StatusConflict)
	wantStage(ana, 1, review.StageDraft)

	seen := runBacktest(rui, first, nil).ID
	rui.Call(onSize("approve", 1), review.NewApproval{SHA256: first.SHA256, Backtest: seen}).Want(http.StatusOK, seen, first.SHA256)
	wantStage(ana, 1, review.StageApproved)
	ana.Call(onSize("activate", 2), nil).Want(http.StatusForbidden)
	s.As("app", auth.Client).Call(onSize("activate", 1), nil).Want(http.StatusForbidden)
	ana.Call(onSize("activate", 1), nil).Want(http.StatusOK, `"approved_by":["rui"]`, `"replaced_version":0`)
	s.Call("GET /admin/audit?limit=1", nil).Want(http.StatusOK, `"review":"approved"`, `"approved_by":"rui"`, `"actor":"ana"`)

	s.Call(onSize("activate", 2), nil).Want(http.StatusOK, `"approved_by":[]`, `"replaced_version":1`)
	s.Call("GET /admin/audit?limit=1", nil).Want(http.StatusOK, `"review":"unreviewed"`)
	wantStage(ana, 1, review.StageWasLive)
	wantStage(ana, 2, review.StageLive)
	ben.Call(onSize("activate", 2), nil).Want(http.StatusOK, `"replaced_version":2`, `"activated_by":"admin"`, `"release":2`)
	for _, version := range []int{1, 2, 1} {
		ben.Activate("size", version)
	}
	s.Call("GET /admin/audit/verify", nil).Want(http.StatusOK, `"intact":true`)
}

func TestRequiringReviewBindsAdminsAndSparesRollbacks(t *testing.T) {
	t.Parallel()
	lax := Start(t, Options{NoWorkers: true})
	lax.Deploy(Threshold("size", 1), Threshold("size", 2))
	strict := Start(t, Options{NoWorkers: true, Redis: lax.Redis, Settings: cli.Settings{RequireReview: true}})
	strict.Upload(Threshold("size", 3))
	strict.Call(onSize("activate", 3), nil).Want(http.StatusForbidden, "needs the approval")
	strict.Call(onSize("approve", 3), nil).Want(http.StatusForbidden, "another person")
	strict.Call(onSize("activate", 1), nil).Want(http.StatusOK, `"rollback":true`)
	strict.As("rui", auth.Reviewer).Call(onSize("approve", 3), nil).Want(http.StatusOK)
	strict.Activate("size", 3)
}

func TestNobodyActivatesAVersionWhoseTestsFail(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	tests := "now: 2026-01-01\ntests:\n  - name: small\n    company: { name: A, national_id: '1', employees: 1 }\n    expect: { result: positive }\n"
	s.Call("POST /admin/algorithms", algorithms.Upload{Source: Threshold("size", 5), Tests: &tests}).Want(http.StatusCreated, `"failed":1`)
	wantStage(s.Caller, 1, review.StageTestsFail)
	s.As("rui", auth.Reviewer).Call(onSize("approve", 1), nil).Want(http.StatusConflict, "fails 1 of its tests")
	s.Call(onSize("activate", 1), nil).Want(http.StatusConflict, "fails 1 of its tests")

	s.Call("POST /admin/algorithms", algorithms.Upload{Source: Threshold("size", 5), Tests: new("")}).Want(http.StatusCreated)
	s.Call("GET /admin/algorithms/size/diff", nil).Want(http.StatusOK, `"unified":""`, `-  - name: small`)
}

func TestOfConcurrentActivationsOneWins(t *testing.T) {
	t.Parallel()
	one := Start(t, Options{NoWorkers: true})
	servers := []*Server{one, Start(t, Options{NoWorkers: true, Redis: one.Redis})}
	one.Deploy(Threshold("size", 0))
	statuses := make([]int, 8)
	for i := range statuses {
		one.Upload(Threshold("size", i+1))
	}
	var racing sync.WaitGroup
	for i := range statuses {
		racing.Go(func() { statuses[i] = servers[i%2].Call(onSize("activate", i+2), `{"expected_version":1}`).Status })
	}
	racing.Wait()
	winner := slices.Index(statuses, http.StatusOK) + 2
	if slices.Sort(statuses); statuses[0] != http.StatusOK || statuses[1] != http.StatusConflict || statuses[7] != http.StatusConflict {
		t.Fatalf("got %v", statuses)
	}
	one.Call(onSize("activate", 1), `{"expected_version":0}`).Want(http.StatusConflict, fmt.Sprintf("version %d of size is live", winner))
}

func TestAnApprovalDoesNotUndoALaterActivationUnnoticed(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	ana, rui := s.As("ana", auth.Author), s.As("rui", auth.Reviewer)
	s.Deploy(Threshold("size", 1))
	for version := 2; version <= 4; version++ {
		ana.Upload(Threshold("size", version))
		rui.Call(onSize("approve", version), nil).Want(http.StatusOK, `"against_version":1`)
	}
	ana.Activate("size", 2)
	ana.Call(onSize("activate", 3), nil).Want(http.StatusConflict, "approved while version 1 was live", "expected_version 2")
	ana.Call("GET "+versionPath("size", 3)+"/review", nil).Want(http.StatusOK, `"live_version":2`, `"expected_version":1`)
	ana.Call(onSize("activate", 3), `{"expected_version":2}`).Want(http.StatusOK, `"replaced_version":2`)
	rui.Call(onSize("approve", 4), nil).Want(http.StatusOK, `"against_version":3`)
	ana.Activate("size", 4)
	ana.Activate("size", 2)
}

func TestReviewRequestsWaitUntilAnswered(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	ana, ben, rui := s.As("ana", auth.Author), s.As("ben", auth.Author), s.As("rui", auth.Reviewer)
	ana.Upload(Threshold("size", 1))
	ana.Upload(Threshold("size", 2))
	ana.Call(onSize("review_request", 1), `{"reviewers":["ben"]}`).Want(http.StatusUnprocessableEntity, "is not a reviewer")
	ana.Call(onSize("review_request", 1), `{"reviewers":["rui","rui"],"note":"please"}`).Want(http.StatusOK, `"reviewers":["rui"]`)
	ana.Call(onSize("review_request", 1), nil).Want(http.StatusOK, `"reviewers":["rui","admin"]`, "please")
	ana.Call(onSize("review_request", 2), nil).Want(http.StatusOK)
	wantStage(ana, 1, review.StageAwaitingReview)
	rui.WantInbox("review_requested", "review_requested")
	rui.Call("GET /admin/review_requests", nil).Want(http.StatusOK, `"version":1`, `"version":2`)

	rui.Call(onSize("approve", 1), nil).Want(http.StatusOK)
	ana.WantInbox("approved")
	ben.Call("DELETE "+versionPath("size", 2)+"/review_request", nil).Want(http.StatusForbidden)
	ana.Call("DELETE "+versionPath("size", 2)+"/review_request", nil).Want(http.StatusNoContent)
	rui.Call("GET /admin/review_requests", nil).Want(http.StatusOK, `"items":[]`)
}

func TestWhatWasLiveAtAnyTime(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	rui := s.As("rui", auth.Reviewer)
	history := map[time.Time]string{}
	note := func(want string) { history[time.Now()] = want }
	note("")
	s.Deploy(Threshold("size", 1))
	note("size 1 []")
	s.Upload(Threshold("size", 2))
	rui.Call(onSize("approve", 2), nil).Want(http.StatusOK)
	s.Activate("size", 2)
	note("size 2 [rui]")
	s.Deploy(Threshold("other", 1))
	note("other 1 [] size 2 [rui]")
	s.Call("POST /admin/algorithms/size/retire", nil).Want(http.StatusNoContent)
	note("other 1 []")
	rui.Call(onSize("approve", 1), nil).Want(http.StatusOK) // which does not rewrite the past
	s.Activate("size", 1)
	note("other 1 [] size 1 [rui]")

	for at, want := range history {
		var got []string
		for _, each := range Get[review.Live](rui, "/admin/live?at="+url.QueryEscape(at.Format(time.RFC3339Nano))).Algorithms {
			got = append(got, fmt.Sprintf("%s %d %v", each.Name, each.Version, each.ApprovedBy))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestASecondApprovalKeepsTheFirstNoteAndALiveVersionAwaitsNothing(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	ana, rui := s.As("ana", auth.Author), s.As("rui", auth.Reviewer)
	ana.Upload(Threshold("size", 1))
	for _, note := range []string{"checked the flips", "fine", "fine"} {
		rui.Call(onSize("approve", 1), review.NewApproval{Note: note}).Want(http.StatusOK)
	}
	approvals := Get[review.Status](ana, versionPath("size", 1)+"/review").Approvals
	if len(approvals) != 1 || approvals[0].Note != "fine" || len(approvals[0].Earlier) != 1 || approvals[0].Earlier[0].Note != "checked the flips" {
		t.Errorf("got %+v", approvals)
	}

	ana.Call(onSize("review_request", 1), nil).Want(http.StatusOK)
	ana.Activate("size", 1)
	ana.Call(onSize("review_request", 1), nil).Want(http.StatusConflict, "live already")
	rui.Call("GET /admin/review_requests", nil).Want(http.StatusOK, `"items":[]`)
}
