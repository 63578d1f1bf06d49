//go:build linux

package chaos

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/assay-engine/assay/admin/status"
	"github.com/assay-engine/assay/cli/client"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

// summary is the part of an evaluation that is checked.
type summary struct {
	ID         string       `json:"id"`
	Status     score.Status `json:"status"`
	CreatedAt  time.Time    `json:"created_at"`
	FinishedAt time.Time    `json:"finished_at"`
	score.Scores
}

// feed is a reader that keeps its cursor through all faults.
type feed struct {
	cursor string
	events []summary
}

// read gives false at the end of the feed.
func (f *feed) read(l *load) bool {
	var page db.Page[summary]
	if !l.insist(client.Request{Method: http.MethodGet, Path: "/events?limit=1000&cursor=" + f.cursor}, &page) {
		l.t.FailNow()
	}
	f.cursor, f.events = *page.Next, append(f.events, page.Items...)
	return len(page.Items) > 0
}

// verify ends the load, lets the work finish, and compares all that the service shows with what clients were told.
func (l *load) verify(f *feed) {
	l.stop()
	for left := l.backlog(); left > 0; {
		before := left
		testkit.Eventually(l.t, "the backlog shrinks", func() bool {
			left = l.backlog()
			return left < before
		})
	}
	for f.read(l) {
	}
	if submitted := int(l.numbered.Load()); len(l.given) != submitted {
		l.t.Fatalf("%d companies were submitted, and %d evaluations acknowledged", submitted, len(l.given))
	}
	api := l.apis[0].caller()
	l.verifyFeed(f.events)
	l.verifyBoard(l.verifyHistories(api))
	l.verifyReplays(api)
}

func (l *load) backlog() int64 {
	var status status.Status
	if !l.insist(client.Request{Method: http.MethodGet, Path: "/admin/status"}, &status) {
		l.t.FailNow()
	}
	return status.Backlog
}

func (l *load) verifyFeed(events []summary) {
	seen := map[string]bool{}
	var slowest time.Duration
	var asked int
	for _, event := range events {
		given, acknowledged := l.given[event.ID]
		switch {
		case !acknowledged:
			l.t.Fatalf("no client was told of %s, so a repeated request was stored twice", event.ID)
		case seen[event.ID]:
			l.t.Fatalf("%s is in the feed twice", event.ID)
		case event.Status != score.Processed || !event.Complete || event.TrustScore != scoreOf(given.number):
			l.t.Fatalf("got %+v, want the score %v", event, scoreOf(given.number))
		case given.finishedAt != nil && !given.finishedAt.Equal(event.FinishedAt):
			l.t.Fatalf("%s finished at %v, and again at %v", event.ID, given.finishedAt, event.FinishedAt)
		case asks(given.number):
			asked++
		}
		seen[event.ID], slowest = true, max(slowest, event.FinishedAt.Sub(event.CreatedAt))
	}
	if len(seen) != len(l.given) {
		l.t.Fatalf("%d of %d acknowledged evaluations are lost", len(l.given)-len(seen), len(l.given))
	}
	l.t.Logf("%d evaluations, %d with sources; %d refusals; the slowest took %v", len(seen), asked, l.refusals.Load(), slowest.Round(time.Millisecond))
}

// verifyHistories gives each company's latest evaluation.
func (l *load) verifyHistories(api Caller) (latest []string) {
	wanted := map[int][]string{}
	for id, given := range l.given {
		wanted[given.number%companies] = append(wanted[given.number%companies], id)
	}
	for company, want := range wanted {
		var got []string
		for cursor := new(""); cursor != nil; {
			page := Get[db.Page[summary]](api, fmt.Sprintf("/score_evaluations?country=GB&national_id=%08d&limit=1000&cursor=%s", company, *cursor))
			for _, evaluation := range page.Items {
				got = append(got, evaluation.ID)
			}
			cursor = page.Next
		}
		slices.Sort(want)
		slices.Reverse(want)
		if !slices.Equal(got, want) {
			l.t.Fatalf("the history of company %d is %v, want %v", company, got, want)
		}
		latest = append(latest, want[0])
	}
	return latest
}

func (l *load) verifyBoard(latest []string) {
	type row struct {
		Score      float64 `json:"score"`
		Evaluation string  `json:"evaluation_id"`
	}
	var board struct {
		UpToDate bool  `json:"up_to_date"`
		Items    []row `json:"items"`
	}
	testkit.Eventually(l.t, "the leaderboard catches up", func() bool {
		return !l.insist(client.Request{Method: http.MethodGet, Path: "/leaderboards/all"}, &board) || board.UpToDate
	})
	for _, id := range latest {
		if !slices.Contains(board.Items, row{scoreOf(l.given[id].number), id}) {
			l.t.Fatalf("the leaderboard lacks %s", id)
		}
	}
	if len(board.Items) != len(latest) {
		l.t.Fatalf("the leaderboard has %d rows for %d companies", len(board.Items), len(latest))
	}
}

func (l *load) verifyReplays(api Caller) {
	matched := 0
	for cursor := new(""); cursor != nil; {
		page := Decode[catalog.Replays](api.Call("POST /admin/replays?cursor="+url.QueryEscape(*cursor), nil).Want(http.StatusOK))
		if len(page.Mismatches) > 0 || page.Skipped > 0 {
			l.t.Fatalf("got %+v", page)
		}
		matched, cursor = matched+page.Matched, page.Next
	}
	if matched != len(l.given) {
		l.t.Fatalf("%d evaluations replay, want %d", matched, len(l.given))
	}
}
