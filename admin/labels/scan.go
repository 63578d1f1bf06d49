package labels

import (
	"context"

	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/queue"
)

// Labelled is a company's outcome, with one evaluation that it is set against.
type Labelled struct {
	history.Stood
	Label Outcome
}

// Scan gives the labels of the next few companies after one, as far as their evaluations are in a span.
// A company's come together, the newest evaluation first. It reports whether there may be more.
func Scan(
	ctx context.Context, q db.Querier, after record.CompanyRef, within queue.Span,
) (some []Labelled, more bool, err error) {
	const enough = 1024
	some, err = db.All[Labelled](ctx, q, `SELECT company, policy, evaluation, label FROM labels WHERE company IN (
			SELECT DISTINCT company FROM labels WHERE company > $1 AND evaluation > $2 AND evaluation < $3
			ORDER BY company LIMIT $4)
		AND evaluation > $2 AND evaluation < $3 ORDER BY company, evaluation DESC`,
		after, within.After, within.Before, enough)
	return some, len(some) >= enough, err
}
