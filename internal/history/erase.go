package history

import (
	"cmp"
	"context"
	"slices"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
)

// Identified gives, oldest first, the filed evaluations that may have one of some identifiers as their national id,
// in any country, or as a member's document.
func (h *History) Identified(ctx context.Context, identifiers ...string) ([]record.ID, error) {
	return h.LookUp(ctx, LookupOf(identifiers...))
}

// Lookup is the hashes by which the index knows some identifiers. Legal holds store one in place of their subject,
// so a migration that changes those terms must convert them too.
type Lookup []string

// LookupOf takes at least one identifier.
func LookupOf(identifiers ...string) (lookup Lookup) {
	for _, identifier := range identifiers {
		company := record.RefOf(score.KeyOf("", identifier))
		lookup = append(lookup, nationalIDTerm(company), documentTerm(score.FoldIdentifier(identifier)))
	}
	return lookup
}

// LookUp is [History.Identified] for one who has kept only the hashes.
func (h *History) LookUp(ctx context.Context, lookup Lookup) ([]record.ID, error) {
	matches, err := h.allMatches(ctx, h.db, db.Terms{lookup})
	ids := make([]record.ID, len(matches))
	for i, match := range matches {
		ids[i] = match.ID
	}
	slices.SortFunc(ids, record.ID.Compare)
	return ids, err
}

// Erased is an evaluation as an erasure left it.
type Erased struct {
	record.Summary
	Company record.CompanyRef // as it was; zero if it named none
	Was     record.Record     // before the erasure
}

type erasable struct {
	record.Record
	Seq     int64
	Company record.CompanyRef
}

// Erase stores what erase takes out of filed evaluations, and gives those that it changed. Call [History.Drain] first,
// or Redis may still have them whole. A company's current evaluation stays so, even as a tombstone, for as long
// as any evaluation names the company: an older score must not come back.
func (h *History) Erase(
	ctx context.Context, tx *db.Tx, ids []record.ID, erase func(whole *record.Summary) bool,
) ([]Erased, error) {
	if err := tx.Lock(historyLock); err != nil {
		return nil, err
	}
	rows, err := db.AllIn[erasable](ctx, tx,
		"SELECT id, record AS data, seq, company FROM evaluation_records WHERE id IN", ids)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(rows, func(a, b erasable) int { return cmp.Compare(a.Seq, b.Seq) })
	var erased []Erased
	unnamed := map[record.CompanyRef]bool{}
	for _, row := range rows {
		whole := salvage(row.Record)
		if !erase(&whole) {
			continue
		}
		if err := rewrite(tx, row.Seq, revise(row.Record, whole)); err != nil {
			return nil, err
		}
		if whole.Erased() { // so nothing is left to re-check
			err := tx.Exec("UPDATE current_evaluations SET as_of = NULL WHERE company = $1 AND seq = $2", row.Company, row.Seq)
			if err != nil {
				return nil, err
			}
		}
		if erased = append(erased, Erased{whole, row.Company, row.Record}); whole.Subject == nil && !row.Company.IsZero() {
			unnamed[row.Company] = true
		}
	}
	for company := range unnamed {
		if err := h.forgetIfUnnamed(ctx, tx, company); err != nil {
			return nil, err
		}
	}
	return erased, h.forgetKeys(ctx, tx, erased)
}

// salvage gives what can be read of a record, so that a damaged one can be erased too. It then has no snapshot.
func salvage(stored record.Record) record.Summary {
	if whole, damage := stored.Whole(); damage == nil {
		return whole
	}
	if summary, damage := stored.Summary(); damage == nil {
		return summary
	}
	made := stored.ID.Time()
	return record.Summary{
		Evaluation: &score.Evaluation{ID: stored.ID.String(), Status: score.TimedOut, CreatedAt: made, FinishedAt: &made},
	}
}

func revise(stored record.Record, whole record.Summary) record.Record {
	if _, damage := stored.Summary(); damage != nil {
		return record.New(stored.ID, whole)
	}
	return stored.Revise(whole.Evaluation, whole.Subject)
}

func rewrite(tx *db.Tx, seq int64, revised record.Record) error {
	row, args := derive(revised), db.Args{seq}
	statement := "UPDATE evaluation_records SET (" + derivedColumns + ") = " +
		db.List(&args, row.values) + " WHERE seq = $1"
	if err := tx.Exec(statement, args...); err != nil {
		return err
	}
	if err := tx.Unindex(seq); err != nil {
		return err
	}
	return tx.Index([]db.Indexed{{Seq: seq, Terms: row.terms}})
}

func (h *History) forgetIfUnnamed(ctx context.Context, tx *db.Tx, company record.CompanyRef) error {
	named := false
	err := h.eachMatch(ctx, tx, db.Terms{{nationalIDTerm(company)}}, func(seqs []int64) (bool, error) {
		matches, err := matchesOf(ctx, tx, seqs)
		named = slices.ContainsFunc(matches, func(m match) bool { return m.Company == company })
		return !named, err
	})
	if err != nil || named {
		return err
	}
	return tx.Exec("DELETE FROM current_evaluations WHERE company = $1", company)
}
