package access

import (
	"context"

	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/pause"
)

// WithCaller gives the context for a request. A request can take long, and a change waits its turn, so every change
// made in the caller's name first checks that they still have the key and the roles with which they were let in.
func WithCaller(ctx context.Context, who auth.Identity) context.Context {
	return db.WithPrecondition(ctx, func(tx *db.Tx) error {
		if tx.Actor != who.Actor() {
			return nil
		}
		return checkCaller(ctx, tx, who)
	})
}

func checkCaller(ctx context.Context, tx *db.Tx, who auth.Identity) error {
	if who.Key != "" {
		_, err := identify(ctx, tx, "name", who.Key)
		return err
	}
	account, err := findAccount(ctx, tx, who.User)
	if err != nil {
		return err
	}
	if account == nil {
		return errSignedOut
	}
	for _, role := range who.Roles {
		if !account.identity().Has(role) {
			return fault.Forbidden.Errorf("you no longer have the role %s", role)
		}
	}
	return nil
}

// changeAccess makes a change that may take access away, and returns once every process has seen it.
func changeAccess(ctx context.Context, d *db.DB, who auth.Identity, decide func(*db.Tx) error) error {
	if err := d.Change(WithCaller(ctx, who), who.Actor(), decide); err != nil {
		return err
	}
	return pause.For(ctx, trustFor)
}
