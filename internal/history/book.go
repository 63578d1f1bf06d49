package history

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
)

// The book is every company with its current evaluations. It is read in the order of the companies' hashes, which
// nothing changes, so a reader meets each company once however many are evaluated meanwhile.

// BookEntry is a company's current evaluation under one policy.
type BookEntry struct {
	Company record.CompanyRef
	Policy  string
	record.Record
}

const selectBook = `SELECT c.company, c.policy, r.id, r.record AS data
	FROM current_evaluations c JOIN evaluation_records r ON r.seq = c.seq WHERE c.company IN`

// Book gives, in order, all that is filed as current for up to limit companies after one. Only the end gives none.
func (h *History) Book(ctx context.Context, after record.CompanyRef, limit int) ([]BookEntry, error) {
	entries, err := db.All[BookEntry](ctx, h.db,
		selectBook+" (SELECT company FROM current_evaluations WHERE company > $1 ORDER BY company LIMIT $2)", after, limit)
	return inBookOrder(entries), err
}

// BookOf is [History.Book] for chosen companies.
func (h *History) BookOf(ctx context.Context, companies []record.CompanyRef) ([]BookEntry, error) {
	entries, err := db.AllIn[BookEntry](ctx, h.db, selectBook, companies)
	return inBookOrder(entries), err
}

func inBookOrder(entries []BookEntry) []BookEntry {
	slices.SortFunc(entries, func(a, b BookEntry) int {
		return cmp.Or(bytes.Compare(a.Company[:], b.Company[:]), cmp.Compare(a.Policy, b.Policy))
	})
	return entries
}

// Changed gives the evaluations in which monitoring found something new, newest first.
func (h *History) Changed(ctx context.Context, paging db.Paging) (db.Page[record.Record], error) {
	before := record.LastID
	if paging.Cursor != "" && before.UnmarshalText([]byte(paging.Cursor)) != nil {
		return db.Page[record.Record]{}, db.ErrBadCursor
	}
	if err := h.CatchUp(ctx); err != nil {
		return db.Page[record.Record]{}, err
	}
	return db.PageOf(ctx, h.db, paging, func(found *record.Record) string { return found.ID.String() },
		`SELECT id, record AS data FROM evaluation_records
		WHERE changed = 1 AND set_aside = 0 AND id < $1 ORDER BY id DESC`, before)
}

// Unrevised reports whether filed records are still as they were read. Only an erasure revises one.
func Unrevised(ctx context.Context, q db.Querier, records []record.Record) (bool, error) {
	ids := make([]record.ID, len(records))
	for i := range records {
		ids[i] = records[i].ID
	}
	stored, err := filedRecords(ctx, q, ids)
	sameRevision := func(a, b record.Record) bool { return bytes.Equal(a.Header(), b.Header()) }
	return slices.EqualFunc(records, stored, sameRevision), err
}
