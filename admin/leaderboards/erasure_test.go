package leaderboards_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/assay-engine/assay/admin/leaderboards"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

// These tests commit an erasure's change themselves, so that they can stop where a crash would.

func ofMember(*record.Summary)         {}
func ofNamesake(whole *record.Summary) { whole.Subject.Name = "" }
func ofCompany(whole *record.Summary)  { whole.Subject = nil }

func commitErasure(s *Server, kind func(*record.Summary), evaluation score.Evaluation) {
	ctx := s.T.Context()
	Check(s.T, s.Queue.History.Drain(ctx))
	Check(s.T, s.Queue.DB.Change(ctx, db.System, func(tx *db.Tx) error {
		ids := []record.ID{record.IDOf(&evaluation)}
		erased, err := s.Queue.History.Erase(ctx, tx, ids, func(whole *record.Summary) bool {
			whole.Erase(score.Now())
			kind(whole)
			return true
		})
		if err != nil {
			return err
		}
		if err := leaderboards.KeepVerdicts(ctx, tx, erased); err != nil {
			return err
		}
		return leaderboards.Rerank(ctx, tx, []record.CompanyRef{erased[0].Company})
	}))
}

func erase(s *Server, kind func(*record.Summary), evaluation score.Evaluation) {
	commitErasure(s, kind, evaluation)
	Check(s.T, s.Admin.Leaderboards.AwaitReranked(s.T.Context()))
}

func startWithoutWorkers(t *testing.T) *Server {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	s.Deploy(Threshold("size", 1))
	return s
}

func largest(name string, keep leaderboards.Keep) leaderboards.NewLeaderboard {
	return leaderboards.NewLeaderboard{Name: name, Size: 5, RankBy: "company.employees", Keep: keep}
}

func TestAMembersErasureLeavesTheRowEvenThroughARefill(t *testing.T) {
	s := startWithoutWorkers(t)
	createBoard(s, largest("read", "latest"))
	createBoard(s, largest("behind", "latest"))
	createBoard(s, largest("best", "best"))
	current := s.Score(staffed(1, 5), staffed(2, 20), staffed(1, 30))[2]
	wantBoard(s, "read", 1, 2)
	erase(s, ofMember, current)

	for _, name := range []string{"read", "behind", "best"} {
		for range 2 {
			wantBoard(s, name, 1, 2)
			s.Call("GET /leaderboards/"+name, nil).Want(http.StatusOK, `"score":30`, current.ID, `"errors":0`)
			loseRows(s, name)
		}
	}

	createBoard(s, leaderboards.NewLeaderboard{Name: "british", Size: 5, Where: `company.country == "GB"`})
	wantBoard(s, "british", 2, 1)
	createBoard(s, largest("later", "latest"))
	wantBoard(s, "later", 2)
	s.Call("GET /leaderboards/later", nil).
		Want(http.StatusOK, `"errors":1`, current.ID, "company.employees has been erased")

	erase(s, ofCompany, current)
	kept, err := db.One[int](t.Context(), s.Queue.DB, "SELECT count(*) FROM leaderboard_verdicts")
	if kept != 0 || err != nil {
		t.Fatalf("%d verdicts outlive the company (%v)", kept, err)
	}
}

// Retention and holds can erase some of a company's evaluations and leave others.
func TestAnOlderScoreDoesNotComeBackButTheNextBestDoes(t *testing.T) {
	s := startWithoutWorkers(t)
	createBoard(s, largest("latest", "latest"))
	createBoard(s, largest("best", "best"))
	current := s.Score(staffed(1, 5), staffed(2, 20), staffed(1, 30))[2]
	wantBoard(s, "latest", 1, 2)
	wantBoard(s, "best", 1, 2)
	erase(s, ofCompany, current)
	for range 2 {
		wantBoard(s, "latest", 2)
		wantBoard(s, "best", 2, 1)
		loseRows(s, "latest")
		loseRows(s, "best")
	}
}

func TestAJobFinishesWhatAKilledErasureBegan(t *testing.T) {
	s := startWithoutWorkers(t)
	createBoard(s, largest("top", "latest"))
	scored := s.Score(staffed(1, 10), staffed(2, 20))
	wantBoard(s, "top", 2, 1)
	commitErasure(s, ofMember, scored[0])
	commitErasure(s, ofCompany, scored[1])
	wantBoard(s, "top", 1)

	Start(t, Options{Redis: s.Redis})
	testkit.Eventually(t, "the company's row goes", func() bool { return listed(s).Companies == 1 })
	s.Call("GET /leaderboards/top", nil).Want(http.StatusOK, `"items":[{"rank":1,"name":"Company 1"`)
	s.Score(staffed(2, 20))
	wantBoard(s, "top", 2, 1)
}

func TestNoBoardKeepsAnErasedName(t *testing.T) {
	s, ctx := startWithoutWorkers(t), t.Context()
	createBoard(s, largest("kept", "latest"))
	createBoard(s, largest("deleted", "latest"))
	scored := s.Score(staffed(1, 10))[0]
	kept, deleted := readBoard(s, "kept"), readBoard(s, "deleted")
	s.Call("DELETE /admin/leaderboards/deleted", nil).Want(http.StatusNoContent)
	erase(s, ofNamesake, scored)

	places, err := s.Store.Ranking(kept.ID).Places(ctx, 0, 5)
	if err != nil || len(places) != 1 || places[0].Score != 10 || strings.Contains(places[0].Entry, "Company") {
		t.Errorf("the board holds %+v (%v)", places, err)
	}
	if !isDropped(s, deleted.ID) {
		t.Errorf("the deleted board has the keys %q", keysOf(s, deleted.ID))
	}
}

func TestAWriteThatWasReadBeforeAnErasureOrADeletionIsTurnedAway(t *testing.T) {
	s, ctx := startWithoutWorkers(t), t.Context()
	createBoard(s, largest("top", "latest"))
	ranking := s.Store.Ranking(readBoard(s, "top").ID)
	scored := s.Score(staffed(1, 10))[0]
	for _, between := range []func(){
		func() { erase(s, ofCompany, scored) }, // though the board had no row to remove
		func() {
			s.Call("DELETE /admin/leaderboards/top", nil).Want(http.StatusNoContent)
			Check(t, s.Admin.Leaderboards.AwaitReranked(ctx))
		},
		func() {}, // the deletion came before the read
	} {
		checkpoint, revision, err := ranking.Checkpoint(ctx)
		Check(t, err)
		between()
		written, err := ranking.Write(ctx, &store.RankingEdit{Checkpoint: checkpoint, Revision: revision})
		if written || err != nil {
			t.Fatalf("written: %v (%v)", written, err)
		}
	}
}
