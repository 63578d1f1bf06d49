package batches

import (
	"context"
	"slices"
	"time"

	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/record"
)

// Forget takes the cells out of the rows whose evaluations have been erased. So a row lasts exactly as long as its
// evaluation's snapshot, under every hold and retention.
func Forget(ctx context.Context, tx *db.Tx, erased []history.Erased) error {
	var ids []record.ID
	for _, each := range erased {
		if each.Erased() {
			ids = append(ids, each.Was.ID)
		}
	}
	rows, err := db.AllIn[storedRow](ctx, tx, "SELECT batch, number FROM batch_rows WHERE evaluation IN", ids)
	if err != nil {
		return err
	}
	return blankAll(ctx, tx, rows)
}

// Unscored is some rows that have no evaluation yet.
type Unscored []storedRow

// FindUnscored gives those for whose company, as JSON, concerns holds.
func FindUnscored(ctx context.Context, q db.Querier, concerns func(company []byte) bool) (found Unscored, err error) {
	err = db.Each(ctx, q, func(row storedRow) bool {
		if concerns(row.Company) {
			found = append(found, row)
		}
		return true
	}, "SELECT batch, number, company FROM batch_rows WHERE stage = 0")
	return found, err
}

// Erase leaves each as an empty row, which is never scored, unless its company is to be spared.
func (u Unscored) Erase(ctx context.Context, tx *db.Tx, spare func(company []byte) bool) error {
	return blankAll(ctx, tx, slices.DeleteFunc(slices.Clone(u), func(row storedRow) bool { return spare(row.Company) }))
}

func blankAll(ctx context.Context, tx *db.Tx, rows []storedRow) error {
	numbers := map[string][]int{}
	for _, row := range rows {
		numbers[row.Batch] = append(numbers[row.Batch], row.Number)
	}
	for id := range numbers {
		batch, err := db.Find[Batch](ctx, tx, "SELECT * FROM batches WHERE id = $1", id)
		if err != nil {
			return err
		}
		if batch == nil {
			continue
		}
		if err := batch.blank(tx, numbers[id]); err != nil {
			return err
		}
		if err := batch.putOrRemove(tx); err != nil {
			return err
		}
	}
	return nil
}

func (b *Batch) blank(tx *db.Tx, numbers []int) error {
	const set = "company = NULL, cells = NULL, stage = CASE stage WHEN 0 THEN 2 ELSE stage END"
	blanked, err := b.update(tx, set, " AND cells IS NOT NULL", numbers)
	b.Kept -= blanked
	return err
}

// putOrRemove lets a batch go with its last row, since the name of a file may be personal data too.
func (b *Batch) putOrRemove(tx *db.Tx) error {
	if b.Kept == 0 && b.EndedAt != nil {
		return remove(tx, b.ID)
	}
	return b.put(tx)
}

// uploadTime is how long an upload may take.
const uploadTime = 24 * time.Hour

// DropAbandoned deletes the uploads that were never started, and the batches that were stopped before any row.
func DropAbandoned(ctx context.Context, tx *db.Tx) error {
	ids, err := db.All[string](ctx, tx, "SELECT id FROM batches WHERE (status = $1 OR kept = 0) AND created_at < $2",
		Uploading, tx.Now.Add(-uploadTime))
	if err != nil {
		return err
	}
	for _, id := range ids {
		if err := remove(tx, id); err != nil {
			return err
		}
	}
	return nil
}
