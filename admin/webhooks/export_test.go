package webhooks

import (
	"context"

	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
)

// Abandon stores what three days of failed attempts at one evaluation would.
func Abandon(ctx context.Context, tx *db.Tx, webhook string, attempts []Attempt) error {
	last := attempts[len(attempts)-1]
	if err := AddDeliveries(tx, webhook, []record.ID{last.Evaluation}); err != nil {
		return err
	}
	if err := settle(tx, webhook, []result{{Attempt: last}}); err != nil {
		return err
	}
	return LogAttempts(ctx, tx, webhook, attempts)
}
