package model

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/assay-engine/assay/test/servertest"
)

// The cast is small, so that steps keep meeting each other. Two companies share a national id.
var (
	companies = []company{"GB:70010001", "BR:70010001", "GB:70020002", "BR:70030003", "GB:70040004"}
	words     = []string{"Aurora", "Boreal", "Cinnabar", "Driftwood"}
	people    = []member{
		{Name: "Ysolde Prawnberg", Document: "90511827364"},
		{Name: "Osric Fennimore", Document: "41877263095"},
		{Name: "Thessaly Quoin", Document: "63290418857"},
		{Name: "Malvolio Grice", Document: "27764930518", Sanctioned: true},
	}
)

func always(*evaluation) bool         { return true }
func isComplete(e *evaluation) bool   { return e.complete }
func isSanctioned(e *evaluation) bool { return e.results()["sanctions"] == "negative" }
func isBritish(e *evaluation) bool    { return e.facts.company().country() == "GB" }
func isLarge(e *evaluation) bool      { return e.facts.Employees >= 10 }
func employees(e *evaluation) float64 { return float64(e.facts.Employees) }

var trust = (*evaluation).score

var boards = []board{
	{Name: "riskiest", Size: 3, Order: "asc", matches: always, score: trust},
	{Name: "complete", Size: 9, Where: "complete", matches: isComplete, score: trust},
	{Name: "best", Size: 9, Keep: "best", matches: always, score: trust},
	{Name: "sanctioned", Size: 9, Where: `results.sanctions == "negative"`, matches: isSanctioned, score: trust},
	{Name: "british", Size: 9, Where: `company.country == "GB"`, matches: isBritish, score: trust},
	{Name: "largest", Size: 9, RankBy: "company.employees", matches: always, score: employees, needsSnapshot: true},
	{
		Name: "worst-large", Size: 9, Order: "asc", Keep: "best", Where: "company.employees >= 10",
		matches: isLarge, score: trust, needsSnapshot: true,
	},
}

// algorithms keep names and identifiers out of their runs, so an erasure finds them in snapshots alone.
var algorithms = []string{
	servertest.Threshold("size", 10),
	watchAlgorithm,
	`return {
	  name = "sanctions", weight = 9, should_run_for = "true",
	  generate_context = function(company)
	    for _, member in ipairs(company.members) do
	      if member.sanctioned then return { hit = true } end
	    end
	    return { hit = false }
	  end,
	  evaluate_context = function(context) return context.hit and "negative" or "positive" end,
	}`,
	`return {
	  name = "registry", weight = 2, should_run_for = "true", sources = { "registry" },
	  generate_context = function(company, world) return { status = world.get("registry", "/status").status } end,
	  evaluate_context = function(context) return context.status == 200 and "positive" or "inconclusive" end,
	}`,
}

// world is a server and its model, side by side.
type world struct {
	model
	t      *testing.T
	server *servertest.Server
	random *rand.Rand
	outage atomic.Bool // of the registry

	keyed []keyedRequest
	files []storedFile
	feed  struct {
		cursor string
		read   int
	}
}

func newWorld(t *testing.T, seed uint64) *world {
	w := &world{t: t, server: servertest.Start(t, servertest.Options{}), random: rand.New(rand.NewPCG(seed, 0))}
	registry := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, _ *http.Request) {
		if w.outage.Load() {
			reply.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		reply.Header().Set("Content-Type", "application/json")
		fmt.Fprint(reply, "{}")
	}))
	t.Cleanup(registry.Close)
	// With no cache, retry or breaker, an outage begins and ends exactly when a step says so.
	settings := `{"kind":"http","base_url":%q,"cache_ttl":"0s","attempts":1,"timeout":"1m","breaker":{"failures":1000000},
	  "rate_limit":{"per_second":100000}}`
	w.server.Call("PUT /admin/sources/registry", fmt.Sprintf(settings, registry.URL)).Want(http.StatusOK)
	w.out = map[company]bool{}
	w.changeList()
	w.server.Deploy(algorithms...)
	for _, b := range boards {
		w.createBoard(b)
	}
	return w
}

func pick[T any](w *world, choices []T) T { return choices[w.random.IntN(len(choices))] }

func (w *world) oneIn(n int) bool { return w.random.IntN(n) == 0 }

// written gives a company's country and national id as someone might type them.
func (w *world) written(c company) (country, nationalID string) {
	id := c.nationalID()
	return pick(w, spellings[c.country()]), pick(w, []string{id, id[:4] + "-" + id[4:]})
}

func (w *world) anyFacts(c company) facts {
	f := facts{Name: pick(w, words) + " " + pick(w, words), Employees: 1 + w.random.IntN(20)}
	f.Country, f.NationalID = w.written(c)
	for _, person := range people {
		if w.oneIn(3) {
			f.Members = append(f.Members, person)
		}
	}
	return f
}

func (w *world) anyParty() party {
	if w.oneIn(2) {
		return party{company: pick(w, companies)}
	}
	return party{document: pick(w, people).Document}
}
