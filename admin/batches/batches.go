// Package batches stores a file of companies, and scores it in the background at whatever pace the sources allow.
//
//   - upload.go takes the rows in parts, so that a file may have any size.
//   - job.go submits them, and counts each as it finishes.
//   - results.go reads them with their evaluations, and writes the file again with its results.
//   - erase.go is what erasure and retention call.
package batches

import (
	"context"
	"time"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/files"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/queue"
)

// Batches is the files that have been submitted. Whoever may read evaluations may read them.
type Batches struct{ queue *queue.Queue }

// New gives the queue their job.
func New(q *queue.Queue) *Batches {
	b := &Batches{q}
	queue.Register(q, queue.Kind[progress]{Name: jobKind, Step: b.step, Fail: b.fail})
	return b
}

// BatchStatus is how far a batch has come.
type BatchStatus string

// A batch is uploaded, then processed, and ends in one of the other three.
const (
	Uploading  BatchStatus = "uploading"
	Processing BatchStatus = "processing"
	Processed  BatchStatus = "processed"
	Cancelled  BatchStatus = "cancelled"
	Failed     BatchStatus = "failed"
)

// Batch is a file and its progress.
type Batch struct {
	ID        string      `json:"id"`
	Name      string      `json:"name"`
	Policy    string      `json:"policy"`
	Status    BatchStatus `json:"status"`
	Error     string      `json:"error,omitempty"` // why it failed
	CreatedAt time.Time   `json:"created_at"`
	CreatedBy string      `json:"created_by"`
	EndedAt   *time.Time  `json:"ended_at"` // when the last result came

	Columns    []files.Column `json:"columns"`
	Algorithms []string       `json:"algorithms"` // that were live when it began, or have run since
	Decides    bool           `json:"decides"`    // a policy decides its evaluations

	Total      int                    `json:"total"`
	Scored     int                    `json:"scored"`
	Incomplete int                    `json:"incomplete"`
	Decisions  map[score.Decision]int `json:"decisions"`
	Kept       int                    `json:"-"`
}

// MayChange reports whether someone may add to the batch, stop it or delete it.
func (b *Batch) MayChange(who auth.Identity) bool { return who.Actor() == b.CreatedBy || who.Has() }

func (b *Batch) put(tx *db.Tx) error { return tx.Put("batches", "id", b) }

// stage is how far a row has come. The queries spell it out, so that they can use the index of rows to do.
type stage int

const (
	waiting stage = iota
	submitted
	done
)

type storedRow struct {
	Batch      string
	Number     int
	Line       int
	Bytes      int
	Stage      stage
	Company    []byte
	Cells      *[]string // nil once erased; empty for JSON, whose fields the evaluation has
	Evaluation *record.ID
}

// Get gives a batch's progress.
func (b *Batches) Get(ctx context.Context, id string) (*Batch, error) {
	return read(ctx, b.queue.DB, id)
}

func read(ctx context.Context, q db.Querier, id string) (*Batch, error) {
	batch, err := db.Find[Batch](ctx, q, "SELECT * FROM batches WHERE id = $1", id)
	if err == nil && batch == nil {
		return nil, fault.NotFound.Errorf("there is no batch %.64q", id)
	}
	return batch, err
}

// readOwn is for one who is about to change the batch.
func readOwn(ctx context.Context, tx *db.Tx, who auth.Identity, id string) (*Batch, error) {
	batch, err := read(ctx, tx, id)
	if err == nil && !batch.MayChange(who) {
		return nil, fault.Forbidden.Errorf("only %s or an admin may change this batch", batch.CreatedBy)
	}
	return batch, err
}

// List gives the batches that have been started, newest first.
func (b *Batches) List(ctx context.Context, paging db.Paging) (db.Page[Batch], error) {
	before := record.LastID
	if paging.Cursor != "" && before.UnmarshalText([]byte(paging.Cursor)) != nil {
		return db.Page[Batch]{}, db.ErrBadCursor
	}
	return db.PageOf(ctx, b.queue.DB, paging, func(batch *Batch) string { return batch.ID },
		"SELECT * FROM batches WHERE id < $1 AND status <> $2 ORDER BY id DESC", before.String(), Uploading)
}

// Cancel drops the rows that have not been submitted. The others still finish.
func (b *Batches) Cancel(ctx context.Context, who auth.Identity, id string) (batch *Batch, err error) {
	err = b.queue.DB.Change(ctx, who.Actor(), func(tx *db.Tx) (err error) {
		if batch, err = readOwn(ctx, tx, who, id); err != nil {
			return err
		}
		if batch.Status == Uploading {
			batch.EndedAt = &tx.Now // it has no job to end it
		} else if batch.Status != Processing {
			return fault.Conflict.Errorf("the batch is not being scored: it is %s", batch.Status)
		}
		tx.Audit("batch.cancel", id, nil)
		return batch.stop(tx, Cancelled)
	})
	return batch, err
}

// stop keeps no row without an evaluation, since retention would never come to it.
func (b *Batch) stop(tx *db.Tx, status BatchStatus) error {
	dropped, err := tx.Count("DELETE FROM batch_rows WHERE batch = $1 AND stage = 0", b.ID)
	if err != nil {
		return err
	}
	b.Status, b.Kept = status, b.Kept-dropped
	return b.put(tx)
}

// Delete removes the stored file. Its evaluations stay.
func (b *Batches) Delete(ctx context.Context, who auth.Identity, id string) error {
	return b.queue.DB.Change(ctx, who.Actor(), func(tx *db.Tx) error {
		batch, err := readOwn(ctx, tx, who, id)
		if err != nil {
			return err
		}
		if batch.Status != Uploading {
			tx.Audit("batch.delete", id, nil)
		}
		return remove(tx, id)
	})
}

func remove(tx *db.Tx, id string) error {
	if err := queue.CancelJob(tx, jobKind, id); err != nil {
		return err
	}
	if err := tx.Exec("DELETE FROM batch_rows WHERE batch = $1", id); err != nil {
		return err
	}
	return tx.Exec("DELETE FROM batches WHERE id = $1", id)
}
