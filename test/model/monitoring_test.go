package model

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

// watchAlgorithm asks a list about the number of employees, which no erasure looks for.
const watchAlgorithm = `return {
  name = "watch", weight = 0.5, should_run_for = "true", lists = { "watch" },
  generate_context = function(company, world) return { hits = #world.lookup("watch", "size" .. company.employees) } end,
  evaluate_context = function(context) return context.hits > 0 and -1 or 0 end,
}`

// book is what monitoring adds to the model.
type book struct {
	watched  []int // the numbers of employees that are on the list
	editions int
	out      map[company]bool
}

type passReply struct {
	ID        int    `json:"id"`
	Pass      int    `json:"pass"`
	Version   int    `json:"version"`
	Status    string `json:"status"`
	Companies int    `json:"companies"`
	Affected  int    `json:"affected"`
}

func (w *world) awaitPass(path string) (pass passReply) {
	testkit.Eventually(w.t, path+" finishes", func() bool {
		pass = servertest.Get[passReply](w.server.Caller, path)
		return pass.Status == "processed"
	})
	return pass
}

// monitored gives the current evaluations that monitoring can work on.
func (m *model) monitored() []*evaluation {
	return slices.DeleteFunc(m.listed(), func(e *evaluation) bool { return e.tombstone || m.out[e.company] })
}

func (m *model) isStale(e *evaluation) bool {
	return e.watched != slices.Contains(m.watched, e.facts.Employees)
}

func only(evaluations []*evaluation, passes func(*evaluation) bool) []*evaluation {
	return slices.DeleteFunc(evaluations, func(e *evaluation) bool { return !passes(e) })
}

// changeList watches nobody at first. It adds other entries, so that no version is held back for what it loses.
func (w *world) changeList() {
	w.watched, w.editions = nil, w.editions+1
	entries := []string{fmt.Sprintf(`{"id":"edition","name":"Edition %d"}`, w.editions)}
	for size := 1; size <= 20; size++ {
		if w.editions > 1 && w.oneIn(3) {
			w.watched = append(w.watched, size)
			entries = append(entries, fmt.Sprintf(`{"id":"%d","name":"Entry","identifiers":["size%[1]d"]}`, size))
		}
	}
	for i := range 200 {
		entries = append(entries, fmt.Sprintf(`{"id":"other%d","name":"Other","identifiers":["other%[1]d"]}`, i))
	}
	w.t.Logf("list %v", w.watched)
	reply := w.server.Call("PUT /admin/lists/watch", servertest.List(entries...)).Want(http.StatusCreated)
	pass := w.awaitPass(
		fmt.Sprintf("/admin/lists/watch/versions/%d/screening", servertest.Decode[passReply](reply).Version),
	)
	same(w, "the companies that were checked", len(w.monitored()), pass.Companies)
	w.wantSequels(pass, only(w.monitored(), w.isStale), func(old *evaluation) bool { return old.complete })
}

// wantSequels adds a new evaluation for each of some current ones. Whether the server has no others is for the checks.
func (w *world) wantSequels(pass passReply, olds []*evaluation, complete func(old *evaluation) bool) {
	same(w, "the companies that were affected", len(olds), pass.Affected)
	made := map[*evaluation]evaluationReply{}
	for _, old := range olds {
		id := servertest.Get[companyScore](w.server.Caller, w.pathOf(old.company)).Evaluation
		reply := w.server.Call("GET /score_evaluations/"+id, nil).Want(http.StatusOK, `"previous_evaluation_id":"`+old.id)
		made[old] = servertest.Decode[evaluationReply](reply)
		w.server.Call("POST /score_evaluations/"+id+"/replay", nil).Want(http.StatusOK, `{"matches":true`)
	}
	byNewID := func(a, b *evaluation) int { return cmp.Compare(made[a].ID, made[b].ID) }
	for _, old := range slices.SortedFunc(maps.Keys(made), byNewID) {
		e := w.add(old.facts, complete(old), old)
		e.id, e.finishedAt = made[old].ID, made[old].FinishedAt
		w.t.Logf("  #%d gives #%d, %s", old.number, e.number, e.id)
	}
}

func (w *world) retryBook() {
	w.t.Log("retry the book")
	started := servertest.Decode[passReply](w.server.Call("POST /admin/monitoring/retry", nil).Want(http.StatusAccepted))
	pass := w.awaitPass(fmt.Sprint("/admin/monitoring/passes/", started.ID))
	incomplete := only(w.monitored(), func(e *evaluation) bool { return !e.complete })
	w.wantSequels(pass, incomplete, func(*evaluation) bool { return !w.outage.Load() })
}

// moveCompany takes one out of the book, or puts it back.
func (w *world) moveCompany() {
	c := pick(w, companies)
	if w.current(c) == nil {
		return
	}
	action := map[bool]string{false: "take_out", true: "put_back"}[w.out[c]]
	w.t.Log(action, c)
	country, nationalID := w.written(c)
	body := map[string]any{"companies": []string{country + ":" + nationalID}, "reason": "A test"}
	reply := w.server.Call("POST /admin/monitoring/"+action, body).Want(http.StatusOK, `"changed":1`)
	if w.out[c] = !w.out[c]; !w.out[c] {
		pass := w.awaitPass(fmt.Sprint("/admin/monitoring/passes/", servertest.Decode[passReply](reply).Pass))
		stale := only(w.monitored(), func(e *evaluation) bool { return e.company == c && w.isStale(e) })
		w.wantSequels(pass, stale, func(old *evaluation) bool { return old.complete })
	}
}

// checkBook also forgets that a company was out, once it has been erased.
func (w *world) checkBook() {
	maps.DeleteFunc(w.out, func(c company, out bool) bool { return !out || w.current(c) == nil })
	known := w.where(func(e *evaluation) bool { return e.company != "" && w.current(e.company) == e })
	w.server.Call("GET /admin/monitoring", nil).Want(http.StatusOK,
		fmt.Sprintf(`{"companies":%d,"taken_out":%d,"overdue":0,`, len(known)-len(w.out), len(w.out)))
}
