package model

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/assay-engine/assay/test/servertest"
)

// probe is never selected for the cast. It goes live at some step, so links are asked of either index, and its count
// fills from whatever has happened until then.
const probe = `return { name = "probe", should_run_for = "company.probe == true", links = true, counts = { "employees" },
  generate_context = function(company, world) return world.count("employees", "1h") end,
  evaluate_context = function(context) return 0, "counted " .. context.submissions .. " of " .. context.companies .. "." end }`

// lastFacts is the evaluation whose members stand for a company, or nil if every snapshot of it is erased.
func (m *model) lastFacts(c company) *evaluation {
	return foremost(m.where(func(e *evaluation) bool { return e.company == c && !e.tombstone }))
}

func (m *model) linked(c company) (links []string) {
	own := m.lastFacts(c)
	for _, other := range slices.Sorted(slices.Values(companies)) {
		theirs := m.lastFacts(other)
		if other == c || other.country() != c.country() || own == nil || theirs == nil {
			continue
		}
		var shared []string
		for _, person := range people {
			if own.lists(person.Document) && theirs.lists(person.Document) {
				shared = append(shared, person.Document)
			}
		}
		if slices.Sort(shared); shared != nil {
			links = append(links, fmt.Sprint(other, m.current(other).id, m.current(other).score(), shared))
		}
	}
	return links
}

func (w *world) checkLinks() {
	type link struct {
		Key          company  `json:"key"`
		EvaluationID string   `json:"evaluation_id"`
		TrustScore   float64  `json:"trust_score"`
		Documents    []string `json:"documents"`
	}
	for _, c := range companies {
		if w.lastFacts(c) == nil {
			continue
		}
		got := servertest.Get[struct {
			Companies []link `json:"companies"`
		}](w.server.Caller, w.pathOf(c)+"/links").Companies
		same(w, "the links of "+string(c), w.linked(c), each(got, func(l link) string {
			return fmt.Sprint(l.Key, l.EvaluationID, l.TrustScore, l.Documents)
		}))
	}
}

func (w *world) checkCounts() {
	if w.server.Queue.Catalog.Current().Algorithm("probe") == nil {
		if !w.oneIn(12) {
			return
		}
		w.t.Log("deploy the probe")
		w.server.Deploy(probe)
	}
	employees := 1
	if len(w.evaluations) > 0 {
		employees = pick(w, w.evaluations).facts.Employees
	}
	counted := w.where(func(e *evaluation) bool {
		return !e.tombstone && e.factsOf == e.number && e.facts.Employees == employees
	})
	among := slices.Compact(slices.Sorted(slices.Values(each(counted, func(e *evaluation) company { return e.company }))))
	asker := map[string]any{"name": "Probe", "national_id": "1", "probe": true, "employees": employees}
	w.server.Call("POST /admin/drafts/try", map[string]any{"source": probe, "company": asker}).
		Want(http.StatusOK, fmt.Sprintf("counted %d of %d.", len(counted), len(among)))
}
