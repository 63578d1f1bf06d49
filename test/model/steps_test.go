package model

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

// steps are drawn in proportion to their weights.
var steps = []struct {
	weight int
	take   func(*world)
}{
	{10, (*world).submitSome},
	{2, (*world).submitFile},
	{2, (*world).repeatRequest},
	{5, (*world).toggleOutage},
	{6, (*world).retrySome},
	{2, func(w *world) { w.erase(party{document: pick(w, people).Document}) }},
	{2, func(w *world) { w.erase(party{company: pick(w, companies)}) }},
	{2, func(w *world) { w.hold(w.anyParty()) }},
	{2, (*world).releaseSome},
	{2, (*world).recreateBoard},
	{4, (*world).labelSome},
	{1, (*world).overload},
	{2, (*world).shareSome},
	{2, (*world).backtestSome},
	{1, (*world).publishAndRollBack},
	{4, (*world).changeList},
	{3, (*world).moveCompany},
	{1, (*world).retryBook},
	{1, (*world).restart},
}

// evaluationReply is what the tests read of an evaluation.
type evaluationReply struct {
	ID         string    `json:"id"`
	FinishedAt time.Time `json:"finished_at"`
	ErasedAt   time.Time `json:"erased_at"`
	TrustScore float64   `json:"trust_score"`
	Complete   bool      `json:"complete"`
}

// keyedRequest is a submission that had an Idempotency-Key.
type keyedRequest struct {
	key         string
	companies   []facts
	evaluations []*evaluation
}

func (w *world) submitSome() {
	var submitted []facts
	for range 1 + w.random.IntN(3) {
		c := pick(w, companies)
		if submitted = append(submitted, w.anyFacts(c)); w.oneIn(4) {
			submitted = append(submitted, w.anyFacts(c))
		}
	}
	if w.oneIn(2) {
		w.submit(submitted)
		return
	}
	key := fmt.Sprint("order-", len(w.keyed))
	w.keyed = append(w.keyed, keyedRequest{key, submitted, w.submit(submitted, "Idempotency-Key", key)})
}

func (w *world) submit(submitted []facts, headers ...string) (added []*evaluation) {
	for i, reply := range w.post(submitted, headers...) {
		added = append(added, w.add(submitted[i], !w.outage.Load(), nil))
		added[i].id, added[i].finishedAt = reply.ID, reply.FinishedAt
		w.t.Logf("submit #%d, %s: %+v", added[i].number, reply.ID, submitted[i])
	}
	return added
}

func (w *world) post(submitted []facts, headers ...string) []evaluationReply {
	reply := w.server.Call("POST /score_evaluations?wait=1m", submitted, headers...).Want(http.StatusOK)
	return servertest.Decode[[]evaluationReply](reply)
}

// repeatRequest changes nothing, even if the evaluations have been erased since.
func (w *world) repeatRequest() {
	if len(w.keyed) == 0 {
		return
	}
	request := pick(w, w.keyed)
	w.t.Logf("repeat %s", request.key)
	replies := w.post(request.companies, "Idempotency-Key", request.key)
	same(w, "the repeated request", summaries(request.evaluations), summariesIn(replies))
}

func (w *world) toggleOutage() {
	w.outage.Store(!w.outage.Load())
	w.t.Logf("outage: %v", w.outage.Load())
}

func (w *world) retrySome() {
	if incomplete := w.where(func(e *evaluation) bool { return !e.complete }); len(incomplete) > 0 {
		w.retry(pick(w, incomplete))
	}
}

func (w *world) retry(old *evaluation) *evaluation {
	w.t.Logf("retry #%d", old.number)
	reply := w.server.Call("POST /score_evaluations/"+old.id+"/retry?wait=1m", nil)
	if old.tombstone {
		reply.Want(http.StatusGone)
		return nil
	}
	made, e := servertest.Decode[evaluationReply](reply.Want(http.StatusOK)), w.add(old.facts, !w.outage.Load(), old)
	e.id, e.finishedAt = made.ID, made.FinishedAt
	w.t.Logf("  gives #%d, %s", e.number, e.id)
	return e
}

func (w *world) bodyFor(p party) map[string]string {
	if p.document != "" {
		return map[string]string{"document": p.document}
	}
	country, nationalID := w.written(p.company)
	return map[string]string{"country": country, "national_id": nationalID}
}

// created is what the tests read of an erasure or a hold.
type created struct {
	ID     string `json:"id"`
	Status string `json:"status"`
}

func (w *world) erase(subject party) {
	body := w.bodyFor(subject)
	w.t.Logf("erase %v", body)
	erasure := servertest.Decode[created](w.server.Call("POST /admin/erasures", body).Want(http.StatusAccepted))
	testkit.Eventually(w.t, "the erasure finishes", func() bool {
		erasure = servertest.Get[created](w.server.Caller, "/admin/erasures/"+erasure.ID)
		return erasure.Status != "waiting" && erasure.Status != "processing"
	})
	same(w, "the erasure's status", "processed", erasure.Status)
	w.model.erase(subject)
}

func (w *world) hold(subject party) {
	body := w.bodyFor(subject)
	w.t.Logf("hold %v", body)
	body["reason"] = "a case in court"
	placed := servertest.Decode[created](w.server.Call("POST /admin/holds", body).Want(http.StatusCreated))
	w.holds = append(w.holds, hold{placed.ID, subject})
}

func (w *world) releaseSome() {
	if len(w.holds) == 0 {
		return
	}
	released := pick(w, w.holds)
	w.t.Logf("release %+v", released.party)
	w.server.Call("DELETE /admin/holds/"+released.id, nil).Want(http.StatusNoContent)
	w.holds = slices.DeleteFunc(w.holds, func(h hold) bool { return h == released })
}

func (w *world) createBoard(b board) {
	w.server.Call("POST /admin/leaderboards", b).Want(http.StatusCreated)
	b.unseen = w.where(func(e *evaluation) bool { return e.tombstone })
	w.boards = append(w.boards, &b)
}

// recreateBoard makes a board fill from all that has happened so far.
func (w *world) recreateBoard() {
	old := pick(w, w.boards)
	w.t.Logf("create the board %s again", old.Name)
	w.server.Call("DELETE /admin/leaderboards/"+old.Name, nil).Want(http.StatusNoContent)
	w.boards = slices.DeleteFunc(w.boards, func(b *board) bool { return b == old })
	w.createBoard(*old)
}

func (w *world) restart() {
	w.t.Log("restart")
	w.server.Stop()
	w.server = servertest.Start(w.t, servertest.Options{Redis: w.server.Redis})
}
