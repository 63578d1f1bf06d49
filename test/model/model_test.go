package model

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// facts is one submission of a company.
type facts struct {
	Name       string   `json:"name"`
	NationalID string   `json:"national_id"`
	Country    string   `json:"country"`
	Employees  int      `json:"employees"`
	Members    []member `json:"members"`
}

type member struct {
	Name       string `json:"name"`
	Document   string `json:"document"`
	Sanctioned bool   `json:"sanctioned"`
}

// company is a key such as "GB:70010001".
type company string

func (c company) country() string    { return string(c[:2]) }
func (c company) nationalID() string { return string(c[3:]) }

// spellings are the ways in which people write each country.
var spellings = map[string][]string{
	"GB": {"GB", "gb", "UK", "GBR", "United Kingdom"},
	"BR": {"BR", "br", "BRA", "Brazil"},
}

func (f facts) company() company {
	for code, written := range spellings {
		if slices.Contains(written, f.Country) {
			return company(code + ":" + strings.ReplaceAll(f.NationalID, "-", ""))
		}
	}
	panic("the model does not know the country " + f.Country)
}

// evaluation is a finished one.
type evaluation struct {
	id         string
	finishedAt time.Time
	number     int // in order of submission
	factsOf    int // the number of the evaluation for which its facts were first submitted
	facts      facts
	complete   bool    // the registry was up
	company    company // empty once no evaluation names the company
	watched    bool    // the list had its number of employees
	tombstone  bool    // its snapshot has been erased
	nameless   bool    // and so has its company
}

// results are what the algorithms of world_test.go conclude.
func (e *evaluation) results() map[string]string {
	results := map[string]string{"size": "positive", "sanctions": "positive"}
	if e.facts.Employees < 10 {
		results["size"] = "negative"
	}
	if slices.ContainsFunc(e.facts.Members, func(m member) bool { return m.Sanctioned }) {
		results["sanctions"] = "negative"
	}
	if e.complete {
		results["registry"] = "positive"
	}
	return results
}

func (e *evaluation) score() (sum float64) {
	weights := map[string]float64{"size": 1, "registry": 2, "sanctions": 9}
	signs := map[string]float64{"positive": 1, "negative": -1}
	for algorithm, result := range e.results() {
		sum += signs[result] * weights[algorithm]
	}
	if e.watched {
		sum -= 0.5
	}
	return sum
}

func (e *evaluation) lists(document string) bool {
	return !e.tombstone && slices.ContainsFunc(e.facts.Members, func(m member) bool { return m.Document == document })
}

// byPrecedence puts newer facts last, and among the same facts the later evaluation.
func byPrecedence(a, b *evaluation) int {
	return cmp.Or(cmp.Compare(a.factsOf, b.factsOf), cmp.Compare(a.number, b.number))
}

// party is whom an erasure or a hold is for: a company or a person.
type party struct {
	company  company
	document string
}

func (p party) covers(e *evaluation) bool {
	if p.document != "" {
		return e.lists(p.document)
	}
	return !e.nameless && e.company == p.company
}

type model struct {
	book
	evaluations []*evaluation // oldest first
	holds       []hold
	sharing     sharing
	boards      []*board
	labels      map[company]*label
}

type hold struct {
	id string
	party
}

// add takes a submission, or with retryOf a retry.
func (m *model) add(submitted facts, complete bool, retryOf *evaluation) *evaluation {
	number := len(m.evaluations)
	e := &evaluation{number: number, factsOf: number, facts: submitted, complete: complete, company: submitted.company()}
	e.watched = slices.Contains(m.watched, submitted.Employees)
	if retryOf != nil {
		e.factsOf = retryOf.factsOf
	}
	m.evaluations = append(m.evaluations, e)
	return e
}

func (m *model) where(passes func(*evaluation) bool) []*evaluation {
	return slices.DeleteFunc(slices.Clone(m.evaluations), func(e *evaluation) bool { return !passes(e) })
}

// named gives the evaluations that still name a company.
func (m *model) named(c company) []*evaluation { return m.where(party{company: c}.covers) }

func foremost(evaluations []*evaluation) *evaluation {
	if len(evaluations) == 0 {
		return nil
	}
	return slices.MaxFunc(evaluations, byPrecedence)
}

// current is nil for an unknown company. It is nameless if the company was erased but for some held evaluations,
// because an older score must not come back.
func (m *model) current(c company) *evaluation {
	return foremost(m.where(func(e *evaluation) bool { return e.company == c }))
}

// asOf gives what was current at a time, of what can still be found.
func (m *model) asOf(c company, then time.Time) *evaluation {
	current := m.current(c)
	return foremost(m.where(func(e *evaluation) bool {
		return e.company == c && (e == current || !e.nameless) && !e.finishedAt.After(then)
	}))
}

// listed gives the current evaluation of each company that lists and searches show.
func (m *model) listed() []*evaluation {
	return m.where(func(e *evaluation) bool { return !e.nameless && m.current(e.company) == e })
}

// erase spares what a hold covers. A member's erasure leaves the company's name on the tombstone.
func (m *model) erase(subject party) {
	if slices.ContainsFunc(m.holds, func(h hold) bool { return h.party == subject }) {
		return
	}
	for _, e := range m.where(subject.covers) {
		if !slices.ContainsFunc(m.holds, func(h hold) bool { return h.covers(e) }) {
			e.tombstone, e.nameless = true, subject.document == ""
		}
	}
	for _, e := range m.evaluations {
		if len(m.named(e.company)) == 0 {
			e.company = ""
		}
	}
}

// board is a leaderboard's definition, with the same expressions in Go.
type board struct {
	Name   string `json:"name"`
	Size   int    `json:"size"`
	Where  string `json:"where,omitempty"`
	RankBy string `json:"rank_by,omitempty"`
	Order  string `json:"order,omitempty"`
	Keep   string `json:"keep,omitempty"`

	matches       func(*evaluation) bool
	score         func(*evaluation) float64
	needsSnapshot bool          // more of it than the company's name, national id and country
	unseen        []*evaluation // those that were tombstones already when the board was created
}

func (b *board) ranks(e *evaluation) bool {
	return e != nil && !e.nameless && (!b.needsSnapshot || !slices.Contains(b.unseen, e)) && b.matches(e)
}

// better is above zero if x has the better score.
func (b *board) better(x, y *evaluation) int {
	if b.Order == "asc" {
		x, y = y, x
	}
	return cmp.Compare(b.score(x), b.score(y))
}

// standing gives the evaluation that stands for a company on a board, or nil.
func (m *model) standing(b *board, c company) *evaluation {
	complete := slices.DeleteFunc(m.named(c), func(e *evaluation) bool { return !e.complete || !b.ranks(e) })
	if b.Keep == "best" && len(complete) > 0 {
		return slices.MaxFunc(complete, func(x, y *evaluation) int { return cmp.Or(b.better(x, y), byPrecedence(x, y)) })
	}
	if current := m.current(c); b.ranks(current) {
		return current
	}
	return nil
}

// ranking gives a board's rows from the top, even those beyond its size.
func (m *model) ranking(b *board) []*evaluation {
	rows := m.where(func(e *evaluation) bool { return !e.nameless && m.standing(b, e.company) == e })
	slices.SortFunc(rows, func(x, y *evaluation) int {
		return -cmp.Or(b.better(x, y), strings.Compare(x.facts.Name, y.facts.Name), byPrecedence(x, y))
	})
	return rows
}
