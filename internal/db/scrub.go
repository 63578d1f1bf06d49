package db

import (
	"context"
	"encoding/binary"
	"errors"
	"slices"
	"time"

	"github.com/assay-engine/assay/internal/pause"
)

// This file takes what has been deleted out of SQLite's files, while the service runs. The setting secure_delete
// zeroes a deleted row and a freed page, and leaves three places: the inverted index, the unused middle of pages,
// and the log. PostgreSQL has no such means, and there these functions do nothing.

// PurgeIndex returns once the index has no entry of an evaluation that was unindexed before the call. FTS5 only marks
// those, and drops them when it merges their segment, so this merges all segments, a little in each transaction.
func (d *DB) PurgeIndex(ctx context.Context) error {
	if d.IsPostgres() {
		return nil
	}
	// The first round may only finish a merge that was under way, and has copied the entries already.
	for range 2 {
		for more, begin := true, true; more; begin = false {
			marked, err := One[bool](ctx, d, "SELECT 1 FROM evaluation_terms_data WHERE id >= $1", firstTombstonePage)
			if err != nil || !marked {
				return err
			}
			if more, err = d.mergeIndex(ctx, begin); err != nil {
				return err
			}
		}
	}
	return nil
}

// firstTombstonePage is where FTS5 keeps its marks: fts5_index.c adds 1<<16 to a segment's id, above 37 other bits.
const firstTombstonePage = 1 << 16 << 37

// mergeIndex follows "The 'merge' Command" of FTS5's manual: a negative size begins a merge of everything, a positive
// one goes on with it, and fewer than two changes mean that nothing was left to do.
func (d *DB) mergeIndex(ctx context.Context, begin bool) (worked bool, err error) {
	pages := 64
	if begin {
		pages = -pages
	}
	err = d.writePolitely(ctx, func(tx *Tx) error {
		before, err := One[int](ctx, tx, "SELECT total_changes()")
		if err != nil {
			return err
		}
		err = tx.Exec("INSERT INTO evaluation_terms (evaluation_terms, rank) VALUES ('merge', $1)", pages)
		if err != nil {
			return err
		}
		after, err := One[int](ctx, tx, "SELECT total_changes()")
		worked = after-before >= 2
		return err
	})
	return worked, err
}

// writePolitely rests for as long as it wrote, since another process can only poll for SQLite's one lock.
func (d *DB) writePolitely(ctx context.Context, write func(*Tx) error) error {
	var began time.Time
	err := d.Write(ctx, func(tx *Tx) error {
		began = time.Now()
		return write(tx)
	})
	if err != nil {
		return err
	}
	return pause.For(ctx, time.Since(began))
}

// WipePages zeroes the unused part of every page. When SQLite moves rows between pages it leaves copies there,
// which outlive the rows. A VACUUM would remove them too, but would stop all writes until it had copied the file.
func (d *DB) WipePages(ctx context.Context) error {
	if d.IsPostgres() {
		return nil
	}
	file, err := One[fileLayout](ctx, d, "SELECT * FROM pragma_page_count, pragma_auto_vacuum")
	if err != nil {
		return err
	}
	if file.AutoVacuum != 0 || file.PageCount >= indexLeaf<<24 {
		return errors.New("cannot tell the pages of this SQLite file apart: it has auto_vacuum on, or is over a terabyte")
	}
	const pagesAtOnce = 256
	for first := 2; first <= file.PageCount; first += pagesAtOnce { // page 1 holds the schema
		if err := d.wipeRange(ctx, first, min(first+pagesAtOnce-1, file.PageCount)); err != nil {
			return err
		}
	}
	return nil
}

type fileLayout struct{ PageCount, AutoVacuum int }

// wipeRange looks without the lock, since few pages need wiping, and so must read those again once it has it.
func (d *DB) wipeRange(ctx context.Context, first, last int) error {
	if stale, err := stalePages(ctx, d, first, last); err != nil || len(stale) == 0 {
		return err
	}
	return d.writePolitely(ctx, func(tx *Tx) error {
		stale, err := stalePages(ctx, tx, first, last)
		if err != nil {
			return err
		}
		for _, page := range stale {
			clear(page.unused())
			if err := tx.Exec("UPDATE sqlite_dbpage SET data = $1 WHERE pgno = $2", page.Data, page.Number); err != nil {
				return err
			}
		}
		return nil
	})
}

type filePage struct {
	Number    int
	Data      []byte
	PageCount int // of the file
}

// stalePages counts out the numbers, because sqlite_dbpage would read the whole file to answer a range.
func stalePages(ctx context.Context, q Querier, first, last int) (stale []filePage, err error) {
	err = Each(ctx, q, func(page filePage) bool {
		if slices.ContainsFunc(page.unused(), func(b byte) bool { return b != 0 }) {
			stale = append(stale, page)
		}
		return true
	}, `WITH RECURSIVE numbers (number) AS (SELECT $1 UNION ALL SELECT number + 1 FROM numbers WHERE number < $2)
		SELECT number, data, page_count
		FROM pragma_page_count CROSS JOIN numbers CROSS JOIN sqlite_dbpage ON pgno = number`, first, last)
	return stale, err
}

// The first byte of a B-tree's page, from section 1.6 of SQLite's "Database File Format".
const (
	indexInterior = 2
	tableInterior = 5
	indexLeaf     = 10
	tableLeaf     = 13
)

// unused is the space between a B-tree page's cell pointers and its cells, and nothing for any other page.
func (p filePage) unused() []byte {
	// Overflow pages and the free list's begin with the number of a page, or with zero.
	if int64(binary.BigEndian.Uint32(p.Data)) <= int64(p.PageCount) {
		return nil
	}
	var header int
	switch p.Data[0] {
	case indexLeaf, tableLeaf:
		header = 8
	case indexInterior, tableInterior:
		header = 12
	default:
		return nil
	}
	start, end := header+2*int(binary.BigEndian.Uint16(p.Data[3:])), int(binary.BigEndian.Uint16(p.Data[5:]))
	if start > end || end > len(p.Data) {
		return nil
	}
	return p.Data[start:end]
}

// EmptyLog moves the write-ahead log into the file, and cuts it to nothing. It reports false if a reader still needs
// the pages as they were: try again later.
func (d *DB) EmptyLog(ctx context.Context) (emptied bool, err error) {
	if d.IsPostgres() {
		return true, nil
	}
	conn, err := d.writers.Conn(ctx)
	if err != nil {
		return false, classify(err)
	}
	defer conn.Close()
	// All writes wait while this waits for readers, so it has less patience than the connection.
	ctx = context.WithoutCancel(ctx)
	var patience string
	if err := conn.QueryRowContext(ctx, "PRAGMA busy_timeout").Scan(&patience); err != nil {
		return false, classify(err)
	}
	if _, err := conn.ExecContext(ctx, "PRAGMA busy_timeout = 100"); err != nil {
		return false, classify(err)
	}
	var busy, frames, moved int
	err = conn.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &frames, &moved)
	_, restoreErr := conn.ExecContext(ctx, "PRAGMA busy_timeout = "+patience)
	return err == nil && busy == 0, classify(errors.Join(err, restoreErr))
}
