// Package labels records how companies turned out, and tells from that which rules work.
//
// A label is tied, as it is recorded, to the evaluation that stood before its date. No later evaluation can take that
// place, so nothing is judged with hindsight, and a company counts once however often it is evaluated.
//
//   - labels.go stores them, request.go checks what is sent, and file.go reads it from a file.
//   - quality.go counts what each algorithm and the policy caught, and scores.go measures the trust score.
//   - counts.go is the four counts, which backtests report too, from the labels that scan.go gives them.
package labels

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/queue"
)

// Labels is safe for concurrent use.
type Labels struct {
	db      *db.DB
	history *history.History
}

// New sets them up.
func New(q *queue.Queue) *Labels { return &Labels{db: q.DB, history: q.History} }

// Outcome is how a company turned out.
type Outcome string

// The outcomes.
const (
	Bad  Outcome = "bad"
	Good Outcome = "good"
)

func (o Outcome) valid() bool { return o == Bad || o == Good }

// Label is a company's outcome.
type Label struct {
	Label     Outcome   `json:"label"`
	Date      time.Time `json:"date"`
	CreatedAt time.Time `json:"created_at"`
	CreatedBy string    `json:"created_by"`

	Evaluations map[string]record.ID `json:"evaluations" db:"-"` // what it is set against, by policy
}

// row is a row of the table labels.
type row struct {
	history.Stood
	Label
}

// Receipt says what became of the labels that were sent.
type Receipt struct {
	Recorded  int   `json:"recorded"`  // companies whose label is new or changed
	Unchanged int   `json:"unchanged"` // those that had it already
	Unmatched []int `json:"unmatched"` // by index: the company has no evaluation before the date, so nothing is stored
}

// MaxAtOnce bounds a request.
const MaxAtOnce = 10_000

// Record stores labels, all or none, each in place of any that its company has.
func (l *Labels) Record(ctx context.Context, who auth.Identity, sent []NewLabel) (*Receipt, error) {
	if err := who.Require(auth.Client, auth.Analyst); err != nil {
		return nil, err
	}
	if len(sent) == 0 || len(sent) > MaxAtOnce {
		return nil, score.Invalid("", "send from 1 to %d labels at once", MaxAtOnce)
	}
	chosen, err := choose(sent, func(index int, fault score.Diagnostic) score.Diagnostic {
		fault.Field = "[" + strconv.Itoa(index) + "]." + fault.Field
		return fault
	})
	if err != nil {
		return nil, err
	}
	dates := make(map[record.CompanyRef]time.Time, len(chosen))
	for _, each := range chosen {
		dates[each.company] = each.date
	}
	stood, err := l.history.StoodBefore(ctx, dates)
	if err != nil {
		return nil, err
	}
	var receipt *Receipt
	err = l.db.Change(ctx, who.Actor(), func(tx *db.Tx) (err error) {
		receipt, err = store(ctx, tx, chosen, stood)
		return err
	})
	return receipt, err
}

func store(ctx context.Context, tx *db.Tx, chosen []choice, stood []history.Stood) (*Receipt, error) {
	targets, err := stillNamed(ctx, tx, stood)
	if err != nil {
		return nil, err
	}
	known, err := stored(ctx, tx, slices.Collect(maps.Keys(targets)))
	if err != nil {
		return nil, err
	}
	receipt, bad := new(Receipt), 0
	var rows [][]any
	for _, each := range chosen {
		old := known[each.company]
		switch {
		case targets[each.company] == nil:
			receipt.Unmatched = append(receipt.Unmatched, each.index)
			continue
		// Sent again with no date, it must not move to an evaluation that was made once the outcome was known.
		case old != nil && old.Label == each.outcome && (each.date.IsZero() || each.date.Equal(old.Date)):
			receipt.Unchanged++
			continue
		case old != nil:
			if err := tx.Exec("DELETE FROM labels WHERE company = $1", each.company); err != nil {
				return nil, err
			}
		}
		if receipt.Recorded++; each.outcome == Bad {
			bad++
		}
		for _, target := range targets[each.company] {
			rows = append(rows, []any{
				each.company, target.Policy, target.Evaluation, each.outcome, cmp.Or(each.date, tx.Now), tx.Now, tx.Actor,
			})
		}
	}
	if receipt.Recorded > 0 {
		tx.Audit("label.record", "labels", map[string]string{
			"bad": strconv.Itoa(bad), "good": strconv.Itoa(receipt.Recorded - bad),
		})
	}
	const insert = "INSERT INTO labels (company, policy, evaluation, label, date, created_at, created_by)"
	_, err = tx.InsertRows(insert, rows, "")
	return receipt, err
}

// stillNamed groups evaluations by company, without any that an erasure has taken since they were found.
func stillNamed(ctx context.Context, tx *db.Tx, stood []history.Stood) (map[record.CompanyRef][]history.Stood, error) {
	ids := make([]record.ID, len(stood))
	for i := range stood {
		ids[i] = stood[i].Evaluation
	}
	erased, err := history.Unnamed(ctx, tx, ids)
	if err != nil {
		return nil, err
	}
	byCompany := map[record.CompanyRef][]history.Stood{}
	for _, each := range stood {
		if !slices.Contains(erased, each.Evaluation) {
			byCompany[each.Company] = append(byCompany[each.Company], each)
		}
	}
	return byCompany, nil
}

func stored(ctx context.Context, q db.Querier, companies []record.CompanyRef) (map[record.CompanyRef]*Label, error) {
	rows, err := db.AllIn[row](ctx, q, "SELECT * FROM labels WHERE company IN", companies)
	found := map[record.CompanyRef]*Label{}
	for _, row := range rows {
		if found[row.Company] == nil {
			row.Evaluations = map[string]record.ID{}
			found[row.Company] = &row.Label
		}
		found[row.Company].Evaluations[row.Policy] = row.Evaluation
	}
	return found, err
}

// Find gives a company's label, or nil if it has none.
func (l *Labels) Find(ctx context.Context, company score.CompanyKey) (*Label, error) {
	ref := record.RefOf(company)
	found, err := stored(ctx, l.db, []record.CompanyRef{ref})
	return found[ref], err
}

// Get is [Labels.Find] for a label that must exist.
func (l *Labels) Get(ctx context.Context, company score.CompanyKey) (*Label, error) {
	label, err := l.Find(ctx, company)
	if err == nil && label == nil {
		return nil, fault.NotFound.Errorf("the company %s has no label", company)
	}
	return label, err
}

// Remove takes a company's label away, if it has one.
func (l *Labels) Remove(ctx context.Context, who auth.Identity, company score.CompanyKey) error {
	if err := who.Require(auth.Client, auth.Analyst); err != nil {
		return err
	}
	return l.db.Change(ctx, who.Actor(), func(tx *db.Tx) error {
		removed, err := db.All[row](ctx, tx, "DELETE FROM labels WHERE company = $1 RETURNING *", record.RefOf(company))
		for _, row := range removed {
			tx.Audit("label.remove", row.Evaluation.String(), map[string]string{"label": string(row.Label.Label)})
		}
		return err
	})
}

// Forget is part of every erasure: a label goes when its evaluation no longer names the company.
func Forget(tx *db.Tx, erased []history.Erased) error {
	for _, each := range erased {
		if each.Subject != nil {
			continue
		}
		if err := tx.Exec("DELETE FROM labels WHERE evaluation = $1", each.Was.ID); err != nil {
			return err
		}
	}
	return nil
}
