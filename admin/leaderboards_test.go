package admin_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	gocmp "github.com/google/go-cmp/cmp"

	"github.com/assay-engine/assay/admin"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

func createBoard(s *Server, board admin.NewLeaderboard) {
	s.T.Helper()
	s.Call("POST /admin/leaderboards", board).Want(http.StatusCreated)
}

func readBoard(s *Server, name string) (board admin.Standings) {
	s.T.Helper()
	testkit.Eventually(s.T, "the board is up to date", func() bool {
		board = Get[admin.Standings](s.Caller, "/leaderboards/"+name)
		return board.UpToDate
	})
	return board
}

func wantBoard(s *Server, name string, companies ...int) {
	s.T.Helper()
	var got, want []string
	for _, row := range Get[admin.Standings](s.Caller, "/leaderboards/"+name).Items {
		got = append(got, row.Name)
	}
	for _, number := range companies {
		want = append(want, fmt.Sprint("Company ", number))
	}
	if !slices.Equal(got, want) {
		s.T.Fatalf("the board %s is %q, want %q", name, got, want)
	}
}

// entrant is one submission of the property test.
type entrant struct {
	name, sector     string
	company          int
	employees, sales int // 0 for none, which leaves the evaluation incomplete or makes rank_by fail
	evaluation       score.Evaluation
}

// tiedNames begin each other, and hold the bytes that a separator might be.
var tiedNames = []string{"A", "A ", "A B", "AB", "A\x00", "A\x00B", "A\x01", "A\x01\x01", "A\x02", "Á", "a", "Z"}

func randomEntrant(random *rand.Rand) *entrant {
	return &entrant{
		name: tiedNames[random.IntN(len(tiedNames))], sector: []string{"bank", "bank", "shop"}[random.IntN(3)],
		company: random.IntN(40), employees: random.IntN(7), sales: random.IntN(8) * 5,
	}
}

func (e *entrant) text() string {
	name, _ := jsontext.AppendQuote(nil, e.name)
	text := fmt.Sprintf(`{"name":%s,"national_id":"n-%d","sector":%q,"employees":%d,"sales":%d}`, name, e.company, e.sector, e.employees, e.sales)
	return strings.NewReplacer(`,"employees":0`, "", `,"sales":0`, "").Replace(text)
}

// sorted is what a board should be, by brute force, with the count of evaluations on which it fails.
func sorted(board admin.NewLeaderboard, entrants []*entrant) (rows []admin.LeaderboardRow, failures int) {
	ahead := func(a, b float64) int {
		return map[store.Order]int{"desc": 1, "asc": -1}[board.Order] * cmp.Compare(b, a)
	}
	byCompany := map[int]admin.LeaderboardRow{}
	slices.SortFunc(entrants, func(a, b *entrant) int { return strings.Compare(a.evaluation.ID, b.evaluation.ID) })
	for _, e := range entrants {
		row := admin.LeaderboardRow{Subject: score.Subject{Name: e.name, NationalID: fmt.Sprint("n-", e.company)}, Score: e.evaluation.TrustScore, Evaluation: record.IDOf(&e.evaluation)}
		matches := board.Where == "" || e.sector == "bank"
		if board.RankBy != "" {
			row.Score = float64(e.sales) / 2
			if matches && e.sales == 0 && e.evaluation.Complete {
				matches, failures = false, failures+1
			}
		}
		switch held, holds := byCompany[e.company]; {
		case !e.evaluation.Complete:
		case matches && (board.Keep == store.KeepLatest || !holds || ahead(row.Score, held.Score) <= 0):
			byCompany[e.company] = row
		case board.Keep == store.KeepLatest:
			delete(byCompany, e.company)
		}
	}
	for _, row := range byCompany {
		rows = append(rows, row)
	}
	slices.SortFunc(rows, func(a, b admin.LeaderboardRow) int {
		return cmp.Or(ahead(a.Score, b.Score), strings.Compare(b.Name, a.Name), b.Evaluation.Compare(a.Evaluation))
	})
	for i := range rows {
		rows[i].Rank = i + 1
	}
	return rows[:min(len(rows), board.Size)], failures
}

func everyKindOfBoard(random *rand.Rand) (boards []admin.NewLeaderboard) {
	for kind := range 16 {
		boards = append(boards, admin.NewLeaderboard{
			Name: fmt.Sprint("board", kind), Size: 5 + random.IntN(40),
			Order: []store.Order{"desc", "asc"}[kind%2], Keep: []store.Keep{"latest", "best"}[kind/2%2],
			Where: []string{"", `company.sector == "bank"`}[kind/4%2], RankBy: []string{"", "company.sales / 2"}[kind/8],
		})
	}
	random.Shuffle(len(boards), func(i, j int) { boards[i], boards[j] = boards[j], boards[i] })
	return boards
}

// Boards are created among the submissions. Those that do not wait finish only when the workers start, after
// newer ones; and two processes then write to each board.
func TestEveryBoardIsASortOfTheStoredEvaluations(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random, s := rand.New(rand.NewPCG(seed, 0)), Start(t, Options{NoWorkers: true})
			s.Deploy(Threshold("small", 2), Threshold("medium", 4), Threshold("large", 6))
			boards, entrants := everyKindOfBoard(random), []*entrant{}
			for round, board := range boards {
				if createBoard(s, board); round == 13 {
					Start(t, Options{Redis: s.Redis})
				}
				entrants = append(entrants, enter(s, random)...)
				readBoard(s, boards[random.IntN(round+1)].Name)
			}
			for _, e := range entrants {
				if !e.evaluation.Status.Finished() {
					e.evaluation = s.Await(e.evaluation.ID)
				}
			}
			for _, board := range boards {
				got := readBoard(s, board.Name)
				want, failures := sorted(board, entrants)
				if diff := gocmp.Diff(want, got.Items); diff != "" || got.Errors != failures {
					t.Errorf("%+v has %d errors, want %d\n%s", board, got.Errors, failures, diff)
				}
			}
		})
	}
}

func enter(s *Server, random *rand.Rand) (entrants []*entrant) {
	var texts []string
	for i := range 1 + random.IntN(25) {
		entrants = append(entrants, randomEntrant(random))
		texts = append(texts, entrants[i].text())
	}
	for i, evaluation := range []func(...string) []score.Evaluation{s.Score, s.Submit}[random.IntN(2)](texts...) {
		entrants[i].evaluation = evaluation
	}
	return entrants
}

func staffed(company, employees int) string {
	return Company(company, fmt.Sprintf(`"employees":%d`, employees))
}

func TestABoardShowsWhatItsReaderHasJustSubmitted(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	s.Deploy(Threshold("size", 1))
	createBoard(s, admin.NewLeaderboard{Name: "big", Size: 3, RankBy: "company.employees", Where: `results.size == "positive"`})
	s.Score(staffed(1, 10), staffed(2, 20), staffed(3, 30), staffed(4, 40))
	wantBoard(s, "big", 4, 3, 2)
	s.Call("GET /leaderboards/big/companies/gb:0000-0001", nil).Want(http.StatusOK, `"rank":4`, `"score":10`)
	s.Call("GET /leaderboards/big?limit=2", nil).Want(http.StatusOK, `"next":"2"`, `"companies":4`)
	s.Call("GET /leaderboards/big?limit=2&cursor=2", nil).Want(http.StatusOK, `"items":[{"rank":3`, `"next":null`)

	s.Score(staffed(4, 0))
	wantBoard(s, "big", 3, 2, 1)
	s.Call("GET /leaderboards/big/companies/GB:00000004", nil).Want(http.StatusNotFound, "has no rank")

	s.Score(Company(3, `"employees":"many"`)) // its run fails
	wantBoard(s, "big", 3, 2, 1)
}

func TestABoardFillsByItselfAndLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	s.Deploy(Threshold("size", 1))
	var companies []string
	for i := range 1200 {
		companies = append(companies, staffed(i, i+1))
	}
	s.Score(companies...)
	createBoard(s, admin.NewLeaderboard{Name: "top", Size: 2, RankBy: "company.employees"})
	s.Score(staffed(5000, 5000))
	var first admin.Leaderboard
	testkit.Eventually(t, "the job ranks every company", func() bool {
		first = Get[db.Page[admin.Leaderboard]](s.Caller, "/leaderboards").Items[0]
		return first.Ready && first.Companies == 1201
	})
	s.Call("POST /admin/leaderboards", `{"name":"top","size":1}`).Want(http.StatusConflict)

	s.Call("DELETE /admin/leaderboards/top", nil).Want(http.StatusNoContent)
	s.Call("GET /leaderboards/top", nil).Want(http.StatusNotFound, `there is no leaderboard \"top\"`)
	createBoard(s, admin.NewLeaderboard{Name: "top", Size: 2, RankBy: "company.employees", Order: store.Ascending})
	readBoard(s, "top")
	wantBoard(s, "top", 0, 1)
	testkit.Eventually(t, "only an expiring mark is left of the first board", func() bool {
		keys := s.Queue.Tasks.Keys(t.Context(), "assay:{"+string(first.ID)+"}*").Val()
		return len(keys) == 1 && s.Queue.Tasks.TTL(t.Context(), keys[0]).Val() > 0
	})
}

func TestABoardIsCheckedAndShowsItsErrors(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	for body, fault := range map[string]string{
		`"size":0`:                             "size: is required",
		`"size":1,"order":"up"`:                "order: must be",
		`"size":1,"keep":"all"`:                "keep: must be",
		`"size":1,"where":"trust_score"`:       "where: must be true or false",
		`"size":1,"rank_by":"trust_score > 1"`: "rank_by: must be a number",
		`"size":1,"rank_by":"trust_scor"`:      `did you mean \"trust_score\"`,
	} {
		s.Call("POST /admin/leaderboards", `{"name":"top",`+body+`}`).Want(http.StatusUnprocessableEntity, fault)
	}
	s.As("cleo", "client").Call("POST /admin/leaderboards", `{"name":"top","size":1}`).Want(http.StatusForbidden)

	s.Deploy(Threshold("size", 1))
	createBoard(s, admin.NewLeaderboard{Name: "top", Size: 5, Where: "let least = 5; company.sales > least // a comment"})
	failing := s.Score(staffed(1, 1), Company(2, `"employees":1`, `"sales":9`))[0]
	wantBoard(s, "top", 2)
	s.Call("GET /leaderboards/top", nil).Want(http.StatusOK, `"errors":1`, failing.ID, "where: company.sales")
}

func TestAnErasedEvaluationNeverPutsItsCompanyBack(t *testing.T) {
	t.Parallel()
	s, ctx := Start(t, Options{NoWorkers: true}), t.Context()
	s.Deploy(Threshold("size", 1))
	createBoard(s, admin.NewLeaderboard{Name: "read", Size: 5})
	createBoard(s, admin.NewLeaderboard{Name: "behind", Size: 5, Where: `company.country == "GB"`})
	erased, company := record.IDOf(&s.Score(staffed(1, 1), staffed(2, 1))[0]), record.RefOf("GB:00000001")
	wantBoard(s, "read", 2, 1)

	// A follower has read the evaluation, and writes only after the erasure.
	behind, err := s.Store.Leaderboards().Get(ctx, "behind")
	Check(t, err)
	progress, err := s.Store.Progress(ctx, behind.ID)
	Check(t, err)
	_, err = s.Store.Update(ctx, store.Update{IDs: []record.ID{erased}, Change: func(e *score.Evaluation, _ *score.Company) (bool, error) {
		e.Company, e.ErasedAt = jsontext.Value("null"), score.Now()
		return true, nil
	}})
	Check(t, cmp.Or(err, s.Store.RemoveFromLeaderboards(ctx, company, []record.ID{erased})))
	_, err = s.Store.Rank(ctx, behind, progress, []store.Candidate{{Evaluation: erased, Company: company, Name: "Company 1", Ranked: true}})
	Check(t, err)

	createBoard(s, admin.NewLeaderboard{Name: "later", Size: 5})
	for _, name := range []string{"read", "behind", "later"} {
		s.Call("GET /leaderboards/"+name, nil).Want(http.StatusOK, `"companies":1`, `"errors":0`, "Company 2")
	}
	s.Score(staffed(1, 1))
	wantBoard(s, "read", 2, 1)
	Check(t, s.Store.RemoveFromLeaderboards(ctx, company, []record.ID{erased}))
	wantBoard(s, "read", 2, 1)
}
