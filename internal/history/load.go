package history

import (
	"context"
	"slices"
	"time"

	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
)

// This file is for a restore and an upgrade, which fill a database that nothing else uses yet,
// and for the backup that a restore reads.

// Adopt gives a database a deployment's id, for [Open] to pass on to Redis. It keeps the cursor, if there is one.
func Adopt(ctx context.Context, tx *db.Tx, id string) error {
	own, err := readDeployment(ctx, tx)
	if err != nil {
		return err
	}
	if err := tx.Exec("DELETE FROM deployment"); err != nil {
		return err
	}
	return tx.Insert("deployment", deployment{ID: id, Cursor: own.Cursor})
}

// Position gives the deployment's id, and how far its feed has been filed.
func Position(ctx context.Context, q db.Querier) (id string, cursor store.FeedCursor, err error) {
	own, err := readDeployment(ctx, q)
	return own.ID, own.Cursor, err
}

// Import files a batch as the filer would, less any evaluation that has been filed.
func Import(ctx context.Context, tx *db.Tx, batch *store.Batch) (err error) {
	if batch.Events, err = withoutFiled(ctx, tx, batch.Events); err != nil {
		return err
	}
	return File(ctx, tx, batch)
}

// Filed is [History.Records] for the database alone.
func Filed(ctx context.Context, q db.Querier, ids []record.ID) ([]record.Record, error) {
	return filedRecords(ctx, q, ids)
}

// CountFiled counts all that the database holds.
func CountFiled(ctx context.Context, q db.Querier) (int, error) {
	return db.One[int](ctx, q, "SELECT count(*) FROM evaluation_records")
}

// Reindex fills an empty inverted index from the records.
func Reindex(ctx context.Context, d *db.DB) error {
	type row struct {
		record.Record
		Seq int64
	}
	for after := int64(0); ; {
		var indexed []db.Indexed
		size := 0
		err := db.Each(ctx, d, func(found row) bool {
			indexed, after = append(indexed, db.Indexed{Seq: found.Seq, Terms: derive(found.Record).terms}), found.Seq
			size += found.Size()
			return size < 4*pageBytes
		}, "SELECT id, record AS data, seq FROM evaluation_records WHERE seq > $1 ORDER BY seq LIMIT 10000", after)
		if err != nil || indexed == nil {
			return err
		}
		if err := d.Write(ctx, func(tx *db.Tx) error { return tx.Index(indexed) }); err != nil {
			return err
		}
	}
}

// OpenRecords reads every evaluation that has yet to finish.
func (h *History) OpenRecords(ctx context.Context) (open []record.Record, err error) {
	read := h.openReader(ctx, Filter{})
	for before := record.LastID; !before.IsZero(); {
		var records []record.Record
		if records, before, err = read(before, db.MaxPageSize); err != nil {
			return nil, err
		}
		open = append(open, records...)
	}
	return open, nil
}

// NotFiled leaves out the records that the database has.
func NotFiled(ctx context.Context, q db.Querier, records []record.Record) ([]record.Record, error) {
	events := make([]store.Event, len(records))
	for i := range records {
		events[i].Record = records[i]
	}
	events, err := withoutFiled(ctx, q, events)
	left := make([]record.Record, len(events))
	for i := range events {
		left[i] = events[i].Record
	}
	return left, err
}

// DropBrokenReceipts removes the receipts, since a time, of submissions that a backup holds only in part.
// They were accepted while it ran, and their callers must be able to send them again.
func DropBrokenReceipts(ctx context.Context, tx *db.Tx, since time.Time, open []record.Record) error {
	receipts, err := db.All[store.Receipt](ctx, tx, "SELECT * FROM receipts WHERE evaluations >= $1", record.IDAt(since))
	if err != nil {
		return err
	}
	isOpen := byID(open)
	for _, receipt := range receipts {
		ids := slices.DeleteFunc(record.Unpack(receipt.Evaluations), func(id record.ID) bool { return isOpen[id] != nil })
		filed, err := db.AllIn[record.ID](ctx, tx, "SELECT id FROM evaluation_records WHERE id IN", ids)
		if err == nil && len(filed) < len(ids) {
			err = tx.Exec("DELETE FROM receipts WHERE key = $1", receipt.Key)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
