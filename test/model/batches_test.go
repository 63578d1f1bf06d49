package model

import (
	"net/http"

	"github.com/assay-engine/assay/admin/batches"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/files"
	"github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

// storedFile is a batch, and the evaluations of its rows.
type storedFile struct {
	path        string
	evaluations []*evaluation
}

type rowReply struct {
	Cells      []string        `json:"cells"`
	Evaluation evaluationReply `json:"evaluation"`
}

// submitFile must come to the same as submitting its companies.
func (w *world) submitFile() {
	type row struct {
		Company facts    `json:"company"`
		Cells   []string `json:"cells"`
	}
	var rows []row
	for range 1 + w.random.IntN(3) {
		rows = append(rows, row{w.anyFacts(pick(w, companies)), []string{"kept"}})
	}
	created := w.server.Call("POST /batches", batches.NewBatch{Name: "file.csv"}).Want(http.StatusCreated)
	file := storedFile{path: "/batches/" + servertest.Decode[batches.Batch](created).ID}
	part := map[string]any{"first": 0, "columns": []files.Column{{Name: "Note"}}, "rows": rows}
	w.server.Call("POST "+file.path+"/rows", part).Want(http.StatusOK)
	w.server.Call("POST "+file.path+"/start", nil).Want(http.StatusAccepted)
	testkit.Eventually(w.t, "the batch ends", func() bool {
		return servertest.Get[batches.Batch](w.server.Caller, file.path).Status == batches.Processed
	})
	for i, reply := range servertest.Get[db.Page[rowReply]](w.server.Caller, file.path+"/rows").Items {
		added := w.add(rows[i].Company, !w.outage.Load(), nil)
		added.id, added.finishedAt = reply.Evaluation.ID, reply.Evaluation.FinishedAt
		file.evaluations = append(file.evaluations, added)
		w.t.Logf("submit #%d in a file, %s: %+v", added.number, added.id, rows[i].Company)
	}
	w.files = append(w.files, file)
}

// checkFiles wants a row's cells to last as long as its evaluation's snapshot, and a file as long as any row's.
func (w *world) checkFiles() {
	if len(w.files) == 0 {
		return
	}
	file := pick(w, w.files)
	var want, got []bool
	anyKept := false
	for _, e := range file.evaluations {
		want, anyKept = append(want, !e.tombstone), anyKept || !e.tombstone
	}
	if !anyKept {
		w.server.Call("GET "+file.path, nil).Want(http.StatusNotFound)
		return
	}
	for _, row := range servertest.Get[db.Page[rowReply]](w.server.Caller, file.path+"/rows").Items {
		got = append(got, len(row.Cells) > 0)
	}
	same(w, "the rows of "+file.path+" that have their cells", want, got)
}
