package leaderboards_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	gocmp "github.com/google/go-cmp/cmp"

	"github.com/assay-engine/assay/admin/leaderboards"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

func createBoard(s *Server, board leaderboards.NewLeaderboard) {
	s.T.Helper()
	s.Call("POST /admin/leaderboards", board).Want(http.StatusCreated)
}

func readBoard(s *Server, name string) (board leaderboards.Page) {
	s.T.Helper()
	testkit.Eventually(s.T, "the board is up to date", func() bool {
		board = Get[leaderboards.Page](s.Caller, "/leaderboards/"+name)
		return board.UpToDate
	})
	return board
}

func wantBoard(s *Server, name string, companies ...int) {
	s.T.Helper()
	var got, want []string
	for _, row := range readBoard(s, name).Items {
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
func sorted(board leaderboards.NewLeaderboard, entrants []*entrant) (rows []leaderboards.LeaderboardRow, failures int) {
	ahead := func(a, b float64) int {
		return map[leaderboards.Order]int{"desc": 1, "asc": -1}[board.Order] * cmp.Compare(b, a)
	}
	byCompany, best := map[int]leaderboards.LeaderboardRow{}, map[int]leaderboards.LeaderboardRow{}
	slices.SortFunc(entrants, func(a, b *entrant) int { return strings.Compare(a.evaluation.ID, b.evaluation.ID) })
	for _, e := range entrants {
		row := leaderboards.LeaderboardRow{
			Subject: score.Subject{Name: e.name, NationalID: fmt.Sprint("n-", e.company)},
			Score:   e.evaluation.TrustScore, Complete: e.evaluation.Complete, Evaluation: record.IDOf(&e.evaluation),
		}
		matches := board.Where == "" || e.sector == "bank"
		if board.RankBy != "" {
			row.Score = float64(e.sales) / 2
			if matches && e.sales == 0 {
				matches, failures = false, failures+1
			}
		}
		if byCompany[e.company] = row; !matches {
			delete(byCompany, e.company)
		}
		if held, holds := best[e.company]; matches && row.Complete && (!holds || ahead(row.Score, held.Score) <= 0) {
			best[e.company] = row
		}
	}
	if board.Keep == leaderboards.KeepBest {
		maps.Copy(byCompany, best)
	}
	for _, row := range byCompany {
		rows = append(rows, row)
	}
	slices.SortFunc(rows, func(a, b leaderboards.LeaderboardRow) int {
		return cmp.Or(ahead(a.Score, b.Score), strings.Compare(b.Name, a.Name), b.Evaluation.Compare(a.Evaluation))
	})
	for i := range rows {
		rows[i].Rank = i + 1
	}
	return rows[:min(len(rows), board.Size)], failures
}

func everyKindOfBoard(random *rand.Rand) (boards []leaderboards.NewLeaderboard) {
	for kind := range 16 {
		boards = append(boards, leaderboards.NewLeaderboard{
			Name: fmt.Sprint("board", kind), Size: 5 + random.IntN(40),
			Order: []leaderboards.Order{"desc", "asc"}[kind%2], Keep: []leaderboards.Keep{"latest", "best"}[kind/2%2],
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
	createBoard(s, leaderboards.NewLeaderboard{Name: "big", Size: 3, RankBy: "company.employees", Where: `results.size == "positive"`})
	s.Score(staffed(1, 10), staffed(2, 20), staffed(3, 30), staffed(4, 40))
	wantBoard(s, "big", 4, 3, 2)
	s.Call("GET /leaderboards/big/companies/gb:0000-0001", nil).Want(http.StatusOK, `"rank":4`, `"score":10`)
	s.Call("GET /leaderboards/big?limit=2", nil).Want(http.StatusOK, `"next":"2"`, `"companies":4`)
	s.Call("GET /leaderboards/big?limit=2&cursor=2", nil).Want(http.StatusOK, `"items":[{"rank":3`, `"next":null`)

	s.Score(staffed(4, 0))
	wantBoard(s, "big", 3, 2, 1)
	s.Call("GET /leaderboards/big/companies/GB:00000004", nil).Want(http.StatusNotFound, "has no rank")

	s.Score(Company(3, `"employees":"many"`)) // its run fails, so it no longer matches
	wantBoard(s, "big", 2, 1)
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
	createBoard(s, leaderboards.NewLeaderboard{Name: "top", Size: 2, RankBy: "company.employees"})
	s.Score(staffed(5000, 5000))
	var first leaderboards.Leaderboard
	testkit.Eventually(t, "the job ranks every company", func() bool {
		first = listed(s)
		return first.Ready && first.Companies == 1201
	})
	s.Call("POST /admin/leaderboards", `{"name":"top","size":1}`).Want(http.StatusConflict)

	s.Call("DELETE /admin/leaderboards/top", nil).Want(http.StatusNoContent)
	s.Call("GET /leaderboards/top", nil).Want(http.StatusNotFound, `there is no leaderboard \"top\"`)
	createBoard(s, leaderboards.NewLeaderboard{Name: "top", Size: 2, RankBy: "company.employees", Order: leaderboards.Ascending})
	readBoard(s, "top")
	wantBoard(s, "top", 0, 1)
	testkit.Eventually(t, "only an expiring mark is left of the first board", func() bool { return isDropped(s, first.ID) })
}

func keysOf(s *Server, board string) []string {
	return s.Queue.Tasks.Keys(s.T.Context(), "assay:*{"+board+"}*").Val()
}

func isDropped(s *Server, board string) bool {
	keys := keysOf(s, board)
	return len(keys) == 1 && s.Queue.Tasks.TTL(s.T.Context(), keys[0]).Val() > 0
}

func loseRows(s *Server, name string) {
	Check(s.T, s.Queue.Tasks.Del(s.T.Context(), keysOf(s, readBoard(s, name).ID)...).Err())
}

// listed reads a board without doing any of its work.
func listed(s *Server) leaderboards.Leaderboard {
	return Get[db.Page[leaderboards.Leaderboard]](s.Caller, "/leaderboards").Items[0]
}

func TestABoardThatLosesItsRowsSaysSoAndFillsAgain(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	s.Deploy(Threshold("size", 1))
	createBoard(s, leaderboards.NewLeaderboard{Name: "top", Size: 5, RankBy: "company.employees"})
	s.Score(staffed(1, 10), staffed(2, 20), Company(3))
	loseRows(s, "top")
	if board := listed(s); board.Ready || board.Companies != 0 {
		t.Fatalf("without its rows the board is %+v", board)
	}

	Start(t, Options{Redis: s.Redis})
	testkit.Eventually(t, "its job fills it", func() bool { return listed(s).Ready })
	if board := listed(s); board.Companies != 2 || board.Errors != 1 {
		t.Fatalf("the board is %+v, want 2 companies and 1 error", board)
	}
	loseRows(s, "top") // under the running job
	testkit.Eventually(t, "its job fills it again", func() bool { return listed(s).Companies == 2 })
	wantBoard(s, "top", 2, 1)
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
	createBoard(s, leaderboards.NewLeaderboard{Name: "top", Size: 5, Where: "let least = 5; company.sales > least // a comment"})
	failing := s.Score(staffed(1, 1), Company(2, `"employees":1`, `"sales":9`))[0]
	wantBoard(s, "top", 2)
	s.Call("GET /leaderboards/top", nil).Want(http.StatusOK, `"errors":1`, failing.ID, "where: company.sales")
}
