package history

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/history/keys"
	"github.com/assay-engine/assay/internal/record"
)

// This file writes the keys of the fields that algorithms look up. The filer indexes a field from the moment it is
// declared, and a job fills in what was filed before.

// Declare has the filer index some fields, and gives those that are new and must be filled from history.
func Declare(ctx context.Context, tx *db.Tx, fields []keys.Field) (unfilled []keys.Field, err error) {
	if err := tx.Lock(historyLock); err != nil { // so that each batch is either filed already, or sees the fields
		return nil, err
	}
	anyFiled, err := db.One[bool](ctx, tx, "SELECT 1 FROM evaluation_records LIMIT 1")
	if err != nil {
		return nil, err
	}
	for _, field := range fields {
		added, err := tx.Count(
			"INSERT INTO indexed_fields (field, filled) VALUES ($1, $2) ON CONFLICT DO NOTHING", field, !anyFiled)
		if err != nil {
			return nil, err
		}
		if added > 0 && anyFiled {
			unfilled = append(unfilled, field)
		}
	}
	return unfilled, nil
}

// MarkFilled records that all history has been indexed for some fields.
func MarkFilled(tx *db.Tx, fields []keys.Field) error {
	var args db.Args
	statement := "UPDATE indexed_fields SET filled = 1 WHERE field IN " + db.List(&args, fields)
	return tx.Exec(statement, args...)
}

// FilledFields gives the fields whose index can be relied on.
func (h *History) FilledFields(ctx context.Context) ([]keys.Field, error) {
	return db.All[keys.Field](ctx, h.db, "SELECT field FROM indexed_fields WHERE filled = 1")
}

func declaredFields(ctx context.Context, q db.Querier) ([]keys.Field, error) {
	return db.All[keys.Field](ctx, q, "SELECT field FROM indexed_fields")
}

// KeyRows is what some evaluations add to the index.
type KeyRows struct{ links, counts []keyRow }

type keyRow struct {
	record.Keyed
	precedence []byte
}

// Add takes a record's keys. One that is erased or damaged has none.
func (r *KeyRows) Add(stored record.Record, fields []keys.Field) {
	if _, company, _ := stored.Open(); company != nil {
		r.add(stored, company, fields)
	}
}

func (r *KeyRows) add(stored record.Record, company *score.Company, fields []keys.Field) {
	row := keyRow{record.Keyed{ID: stored.ID, Company: record.RefOf(company.Key())}, stored.Precedence()}
	if row.precedence == nil { // it is set aside, and stands for nothing
		return
	}
	for _, field := range fields {
		for _, row.Key = range field.Of(company) {
			if !field.IsCounted() {
				r.links = append(r.links, row)
			} else if stored.Facts() == stored.ID { // a retry or a re-check is no submission
				r.counts = append(r.counts, row)
			}
		}
	}
}

// Fill stores rows that were read outside the transaction, less those of evaluations that have been erased since.
func (r *KeyRows) Fill(ctx context.Context, tx *db.Tx) error {
	if err := tx.Lock(historyLock); err != nil {
		return err
	}
	var ids []record.ID
	for _, row := range slices.Concat(r.links, r.counts) {
		ids = append(ids, row.ID)
	}
	erased, err := db.AllIn[record.ID](ctx, tx,
		"SELECT id FROM evaluation_records WHERE erased_at IS NOT NULL AND id IN", slices.Compact(ids))
	if err != nil {
		return err
	}
	isErased := func(row keyRow) bool { return slices.Contains(erased, row.ID) }
	r.links, r.counts = slices.DeleteFunc(r.links, isErased), slices.DeleteFunc(r.counts, isErased)
	return r.insert(tx)
}

// insert goes in the order of the keys, so that each page of the tables is visited once.
func (r *KeyRows) insert(tx *db.Tx) error {
	slices.SortFunc(r.links, func(a, b keyRow) int {
		return cmp.Or(
			a.Key.Compare(b.Key), bytes.Compare(a.Company[:], b.Company[:]), bytes.Compare(b.precedence, a.precedence))
	})
	r.links = slices.CompactFunc(r.links, func(a, b keyRow) bool { return a.Key == b.Key && a.Company == b.Company })
	rows := make([][]any, len(r.links))
	for i := range r.links {
		rows[i] = []any{r.links[i].Key[:], r.links[i].Company[:], r.links[i].precedence}
	}
	_, err := tx.InsertRows("INSERT INTO link_keys (key, company, precedence)", rows, `ON CONFLICT (key, company)
		DO UPDATE SET precedence = excluded.precedence WHERE excluded.precedence > link_keys.precedence`)
	if err != nil {
		return err
	}
	slices.SortFunc(r.counts, func(a, b keyRow) int { return a.Key.Compare(b.Key) })
	rows = make([][]any, len(r.counts))
	for i := range r.counts {
		rows[i] = []any{r.counts[i].Key[:], r.counts[i].ID[:], r.counts[i].Company[:]}
	}
	_, err = tx.InsertRows("INSERT INTO counted_keys (key, id, company)", rows, "ON CONFLICT DO NOTHING")
	return err
}

// forgetKeys removes the keys of the snapshots that have just been erased.
func (h *History) forgetKeys(ctx context.Context, tx *db.Tx, erased []Erased) error {
	fields, err := declaredFields(ctx, tx)
	if err != nil || fields == nil {
		return err
	}
	var gone KeyRows
	for _, each := range erased {
		if each.Erased() {
			gone.Add(each.Was, fields)
		}
	}
	for _, row := range gone.counts {
		if err := tx.Exec("DELETE FROM counted_keys WHERE key = $1 AND id = $2", row.Key, row.ID); err != nil {
			return err
		}
	}
	unlinked := map[record.CompanyRef]bool{}
	for _, row := range gone.links {
		deleted, err := tx.Count("DELETE FROM link_keys WHERE key = $1 AND company = $2 AND precedence = $3",
			row.Key, row.Company, row.precedence)
		if err != nil {
			return err
		}
		if deleted > 0 {
			unlinked[row.Company] = true
		}
	}
	var left KeyRows
	for company := range unlinked {
		last, err := h.lastSnapshot(ctx, tx, company)
		if err != nil {
			return err
		}
		left.Add(last, fields)
	}
	return left.insert(tx)
}

// lastSnapshot gives the filed evaluation with the newest facts that are not erased. It has no data if there is none.
func (h *History) lastSnapshot(
	ctx context.Context, q db.Querier, company record.CompanyRef,
) (last record.Record, err error) {
	matches, err := h.allMatches(ctx, q, db.Terms{{nationalIDTerm(company)}})
	if err != nil {
		return last, err
	}
	slices.SortFunc(matches, func(a, b match) int { return b.ID.Compare(a.ID) })
	for _, match := range matches {
		if match.ID.Compare(last.Facts()) < 0 { // no evaluation is older than its facts
			break
		}
		found, err := db.One[record.Record](ctx, q,
			"SELECT id, record AS data FROM evaluation_records WHERE seq = $1 AND company = $2 AND erased_at IS NULL",
			match.Seq, company)
		if err != nil {
			return last, err
		}
		if bytes.Compare(found.Precedence(), last.Precedence()) > 0 {
			last = found
		}
	}
	return last, nil
}
