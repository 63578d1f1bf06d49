package model

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

// checks all run after every step. Each draws its own questions.
var checks = []func(*world){
	(*world).checkBoards, // first, while the other reads have not yet brought anything up to date
	(*world).checkCompanies,
	(*world).checkAsOf,
	(*world).checkCompanyLists,
	(*world).checkSearch,
	(*world).checkEvaluationLists,
	(*world).checkLinks,
	(*world).checkCounts,
	(*world).checkBook,
	(*world).checkFeed,
	(*world).checkFiles,
	(*world).checkModules,
	(*world).checkLabels,
	(*world).checkDossier,
}

func (w *world) check() {
	for _, check := range checks {
		check(w)
	}
}

func same[T any](w *world, what string, want, got T) {
	w.t.Helper()
	if diff := gocmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		w.t.Fatalf("%s (-model +server):\n%s", what, diff)
	}
}

func each[From, To any](items []From, convert func(From) To) (converted []To) {
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}

type page[T any] struct {
	Items []T     `json:"items"`
	Next  *string `json:"next"`
}

// list reads to the end in pages of some size. The path must have a query.
func list[T any](w *world, path string) (items []T) {
	path += fmt.Sprint("&limit=", pick(w, []int{3, 20, 1000}))
	for cursor := ""; ; {
		got := servertest.Get[page[T]](w.server.Caller, path+cursor)
		if items = append(items, got.Items...); got.Next == nil {
			return items
		}
		cursor = "&cursor=" + url.QueryEscape(*got.Next)
	}
}

type companyScore struct {
	Company    company `json:"company"`
	Name       string  `json:"name"`
	Country    string  `json:"country"`
	Evaluation string  `json:"evaluation_id"`
	TrustScore float64 `json:"trust_score"`
	Complete   bool    `json:"complete"`
}

func scoreOf(e *evaluation) companyScore {
	found := companyScore{e.company, e.facts.Name, e.company.country(), e.id, e.score(), e.complete}
	if e.nameless {
		found.Name = ""
	}
	return found
}

func (w *world) pathOf(c company) string {
	country, nationalID := w.written(c)
	return "/companies/" + url.PathEscape(country+":"+nationalID)
}

func (w *world) wantScore(path string, want *evaluation) {
	if want == nil {
		w.server.Call("GET "+path, nil).Want(http.StatusNotFound)
		return
	}
	same(w, path, scoreOf(want), servertest.Get[companyScore](w.server.Caller, path))
}

func (w *world) checkCompanies() {
	for _, c := range companies {
		w.wantScore(w.pathOf(c), w.current(c))
	}
	c := pick(w, companies)
	w.wantEvaluations(w.pathOf(c)+"/evaluations?", w.named(c))
}

func (w *world) checkAsOf() {
	if len(w.evaluations) == 0 {
		return
	}
	e := pick(w, w.evaluations)
	for _, then := range []time.Time{e.finishedAt, e.finishedAt.Add(-time.Microsecond)} {
		c := e.facts.company()
		w.wantScore(w.pathOf(c)+"?as_of="+then.Format(time.RFC3339Nano), w.asOf(c, then))
	}
}

// anyFilter gives a query that both lists take, with the same test in Go.
func (w *world) anyFilter() (query string, passes func(*evaluation) bool) {
	values, tests := url.Values{}, []func(*evaluation) bool{}
	if w.oneIn(2) {
		country := pick(w, companies).country()
		values.Set("country", pick(w, spellings[country]))
		tests = append(tests, func(e *evaluation) bool { return !e.nameless && e.company.country() == country })
	}
	if w.oneIn(2) {
		complete := w.oneIn(2)
		values.Set("complete", fmt.Sprint(complete))
		tests = append(tests, func(e *evaluation) bool { return e.complete == complete })
	}
	if w.oneIn(2) {
		algorithm, result := pick(w, []string{"size", "sanctions"}), pick(w, []string{"negative", "negative", "positive"})
		values.Set("result", algorithm+":"+result)
		tests = append(tests, func(e *evaluation) bool { return e.results()[algorithm] == result })
	}
	return values.Encode(), func(e *evaluation) bool {
		return !slices.ContainsFunc(tests, func(test func(*evaluation) bool) bool { return !test(e) })
	}
}

// wantCompanies leaves the order to the caller, to whom it gives the server's.
func (w *world) wantCompanies(path string, passes func(*evaluation) bool) []companyScore {
	want := each(slices.DeleteFunc(w.listed(), func(e *evaluation) bool { return !passes(e) }), scoreOf)
	got := list[companyScore](w, path)
	byKey := func(a, b companyScore) int { return cmp.Compare(a.Company, b.Company) }
	same(w, path, slices.SortedFunc(slices.Values(want), byKey), slices.SortedFunc(slices.Values(got), byKey))
	return got
}

func (w *world) checkCompanyLists() {
	for order, sign := range []float64{1, -1} {
		query, passes := w.anyFilter()
		path := "/companies?order=" + []string{"trust_score", "-trust_score"}[order] + "&" + query
		scores := each(w.wantCompanies(path, passes), func(c companyScore) float64 { return sign * c.TrustScore })
		same(w, "the order of "+path, slices.Sorted(slices.Values(scores)), scores)
	}
}

// checkSearch expects each company that has had a name with every typed word, under its current name.
func (w *world) checkSearch() {
	typed := []string{pick(w, words), pick(w, words)}[:1+w.random.IntN(2)]
	hasEveryWord := func(e *evaluation) bool {
		return !slices.ContainsFunc(typed, func(word string) bool { return !strings.Contains(e.facts.Name, word) })
	}
	query, passes := w.anyFilter()
	w.wantCompanies("/companies?name="+strings.ToLower(strings.Join(typed, "+"))+"&"+query, func(e *evaluation) bool {
		return passes(e) && slices.ContainsFunc(w.named(e.company), hasEveryWord)
	})
}

type summary struct {
	ID                  string
	Score               float64
	Complete, Tombstone bool
}

func summaries(evaluations []*evaluation) []summary {
	return each(evaluations, func(e *evaluation) summary { return summary{e.id, e.score(), e.complete, e.tombstone} })
}

func summariesIn(replies []evaluationReply) []summary {
	return each(replies, func(e evaluationReply) summary {
		return summary{e.ID, e.TrustScore, e.Complete, !e.ErasedAt.IsZero()}
	})
}

func (w *world) wantEvaluations(path string, oldestFirst []*evaluation) {
	want := summaries(oldestFirst)
	slices.Reverse(want)
	same(w, path, want, summariesIn(list[evaluationReply](w, path)))
}

func (w *world) checkEvaluationLists() {
	query, passes := w.anyFilter()
	w.wantEvaluations("/score_evaluations?"+query, w.where(passes))
}

// checkFeed expects each evaluation once, from the cursor that it has kept, and now and then from the beginning.
func (w *world) checkFeed() {
	if w.oneIn(10) {
		w.feed.cursor, w.feed.read = "", 0
	}
	var got []summary
	for {
		events := servertest.Get[page[evaluationReply]](w.server.Caller, "/events?limit=7"+w.feed.cursor)
		w.feed.cursor = "&cursor=" + *events.Next
		if len(events.Items) == 0 {
			break
		}
		got = append(got, summariesIn(events.Items)...)
	}
	slices.SortFunc(got, func(a, b summary) int { return cmp.Compare(a.ID, b.ID) })
	same(w, "the feed", summaries(w.evaluations[w.feed.read:]), got)
	w.feed.read = len(w.evaluations)
}

type boardRow struct {
	Rank       int     `json:"rank"`
	Name       string  `json:"name"`
	Country    string  `json:"country"`
	Score      float64 `json:"score"`
	Complete   bool    `json:"complete"`
	Evaluation string  `json:"evaluation_id"`
}

type boardPage struct {
	UpToDate  bool       `json:"up_to_date"`
	Companies int        `json:"companies"`
	Items     []boardRow `json:"items"`
}

// boardPage believes the first reply that says that it is up to date.
func (w *world) boardPage(board string) (got boardPage) {
	testkit.Eventually(w.t, "the board is up to date", func() bool {
		got = servertest.Get[boardPage](w.server.Caller, "/leaderboards/"+board)
		return got.UpToDate
	})
	return got
}

func (w *world) checkBoards() {
	asked, c := pick(w, w.boards), pick(w, companies)
	for _, b := range w.boards {
		ranking := w.ranking(b)
		var rows []boardRow
		for i, e := range ranking {
			rows = append(rows, boardRow{i + 1, e.facts.Name, e.company.country(), b.score(e), e.complete, e.id})
		}
		same(w, "the board "+b.Name, boardPage{true, len(rows), rows[:min(len(rows), b.Size)]}, w.boardPage(b.Name))
		if b != asked {
			continue
		}
		path := "/leaderboards/" + b.Name + w.pathOf(c)
		if i := slices.Index(ranking, w.standing(b, c)); i >= 0 {
			same(w, path, rows[i], servertest.Get[boardRow](w.server.Caller, path))
		} else {
			w.server.Call("GET "+path, nil).Want(http.StatusNotFound)
		}
	}
}
