// Package backup copies a deployment to one file while it runs, and restores that into either kind of database.
//
//   - file.go is the file: a line that names its formats, then parts as a gob stream compressed with zstd,
//     then the SHA-256 of all that came before.
//   - [Write] makes the parts, and [Restore] loads them (restore.go).
package backup

import (
	"context"
	"encoding/gob"
	"slices"
	"time"

	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
)

// part has one of its fields set. A backup holds them by name.
type part struct {
	Rows    *db.Rows
	Open    []record.Record
	Summary *summary // the last part
}

type summary struct {
	Contents
	Began    time.Time
	Counters store.Counters
}

// Contents sums up a backup.
type Contents struct {
	Evaluations int
	Open        int // of those, the unfinished
	Audit       db.AuditHead
}

// Write reads Redis first and then the database, as it is at one moment. Evaluations only ever move that way, so all
// that were accepted before it began are in one or the other, and the database has every release that they name.
func Write(ctx context.Context, s *store.Store, d *db.DB, h *history.History, path string) (Contents, error) {
	last := summary{Began: time.Now()}
	open, err := h.OpenRecords(ctx)
	if err != nil {
		return Contents{}, err
	}
	if last.Counters, err = s.Counters(ctx); err != nil {
		return Contents{}, err
	}
	if err := h.CatchUp(ctx); err != nil {
		return Contents{}, err
	}
	err = create(path, func(parts *gob.Encoder) error {
		err := d.Snapshot(ctx, func(tx *db.Tx) (err error) {
			if open, err = history.NotFiled(ctx, tx, open); err != nil {
				return err
			}
			if last.Contents, err = ContentsOf(ctx, tx, len(open)); err != nil {
				return err
			}
			return tx.Dump(func(rows db.Rows) error { return parts.Encode(part{Rows: &rows}) })
		})
		if err != nil {
			return err
		}
		for some := range slices.Chunk(open, 64) {
			if err := parts.Encode(part{Open: some}); err != nil {
				return err
			}
		}
		return parts.Encode(part{Summary: &last})
	})
	return last.Contents, err
}

// ContentsOf sums up a database, with so many open evaluations beside it.
func ContentsOf(ctx context.Context, q db.Querier, open int) (Contents, error) {
	filed, err := history.CountFiled(ctx, q)
	if err != nil {
		return Contents{}, err
	}
	head, err := db.ReadAuditHead(ctx, q)
	return Contents{Evaluations: filed + open, Open: open, Audit: head}, err
}
