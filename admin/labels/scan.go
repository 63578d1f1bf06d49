package labels

import (
	"context"

	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/record"
)

// Labelled is a company's outcome, with one evaluation that it is set against.
type Labelled struct {
	history.Stood
	Label Outcome
}

// Scan gives the labels of the next few companies after one. A company's come together, the newest evaluation first.
// It reports whether there may be more.
func Scan(ctx context.Context, q db.Querier, after record.CompanyRef) (some []Labelled, more bool, err error) {
	const companies = 1024
	some, err = db.All[Labelled](ctx, q, `SELECT company, policy, evaluation, label FROM labels
		WHERE company IN (SELECT DISTINCT company FROM labels WHERE company > $1 ORDER BY company LIMIT $2)
		ORDER BY company, evaluation DESC`, after, companies)
	return some, len(some) >= companies, err
}
