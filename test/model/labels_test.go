package model

import (
	"archive/zip"
	"bytes"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/assay-engine/assay/admin/dossiers"
	"github.com/assay-engine/assay/test/servertest"
)

// label is a company's outcome, with the evaluation that stood before it was known.
type label struct {
	outcome string
	against *evaluation
}

// labelOf is nil once an erasure has taken the company out of that evaluation.
func (w *world) labelOf(c company) *label {
	if found := w.labels[c]; found != nil && !found.against.nameless {
		return found
	}
	return nil
}

func (w *world) labelSome() {
	c, outcome := pick(w, companies), pick(w, []string{"bad", "good"})
	body, against := w.bodyFor(party{company: c}), w.current(c)
	if body["label"] = outcome; len(w.evaluations) > 0 && w.oneIn(2) {
		date := pick(w, w.evaluations).finishedAt
		body["date"], against = date.Format(time.RFC3339Nano), w.asOf(c, date.Add(-time.Microsecond))
	}
	w.t.Logf("label %v", body)
	receipt := servertest.Decode[struct {
		Recorded  int   `json:"recorded"`
		Unmatched []int `json:"unmatched"`
	}](w.server.Call("POST /labels", []map[string]string{body}).Want(http.StatusOK))
	matched, old := against != nil && !against.nameless, w.labelOf(c)
	same(w, "the label is matched", matched, len(receipt.Unmatched) == 0)
	if matched && (old == nil || old.outcome != outcome || body["date"] != "") {
		if w.labels == nil {
			w.labels = map[company]*label{}
		}
		w.labels[c] = &label{outcome, against}
	}
}

func (w *world) checkLabels() {
	type counts struct {
		Name        string `json:"name"`
		Caught      int    `json:"caught"`
		Missed      int    `json:"missed"`
		FalseAlarms int    `json:"false_alarms"`
		Passed      int    `json:"passed"`
	}
	want := counts{Name: "size"}
	cells := map[string]*int{
		"bad negative": &want.Caught, "bad positive": &want.Missed,
		"good negative": &want.FalseAlarms, "good positive": &want.Passed,
	}
	for _, c := range companies {
		reply := w.server.Call("GET "+strings.Replace(w.pathOf(c), "/companies/", "/labels/", 1), nil)
		known := w.labelOf(c)
		if known == nil {
			reply.Want(http.StatusNotFound)
			continue
		}
		got := servertest.Decode[struct {
			Label       string            `json:"label"`
			Evaluations map[string]string `json:"evaluations"`
		}](reply.Want(http.StatusOK))
		same(w, "the label of "+string(c), known.outcome+" "+known.against.id, got.Label+" "+got.Evaluations["default"])
		*cells[known.outcome+" "+known.against.results()["size"]]++
	}
	got := counts{Name: "size"}
	for _, algorithm := range servertest.Get[struct {
		Algorithms []counts `json:"algorithms"`
	}](w.server.Caller, "/quality").Algorithms {
		if algorithm.Name == want.Name {
			got = algorithm
		}
	}
	same(w, "the quality of size", want, got)
}

// checkDossier takes one company's, which must replay and hold just the evaluations that still name the company.
func (w *world) checkDossier() {
	c := pick(w, companies)
	reply, named := w.server.Call("GET "+w.pathOf(c)+"/dossier", nil), w.named(c)
	if len(named) == 0 {
		reply.Want(http.StatusNotFound)
		return
	}
	archive, err := zip.NewReader(bytes.NewReader(reply.Want(http.StatusOK).Body), int64(len(reply.Body)))
	servertest.Check(w.t, err)
	verdict, err := dossiers.Check(w.t.Context(), archive)
	servertest.Check(w.t, err)
	whole := len(slices.DeleteFunc(slices.Clone(named), func(e *evaluation) bool { return e.tombstone }))
	same(w, "the dossier's problems", nil, verdict.Problems)
	same(w, "the dossier's evaluations", []int{whole, len(named) - whole}, []int{verdict.Replayed, verdict.Skipped})
}
