package cases

import (
	"context"
	"time"

	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
)

// holdFor is how long a case stays with whoever took it, so that one is not lost to someone who has gone home.
const holdFor = 2 * time.Hour

// Next hands the caller the first open case that nobody holds, and that does not await a second to the caller.
// Changes take turns, so two callers never get the same.
func (c *Cases) Next(ctx context.Context, who auth.Identity, filter Filter) (*Detail, error) {
	var id int
	err := c.change(ctx, who, func(l *ledger) error {
		chosen, err := Query{Status: string(Open), Filter: filter}.selection()
		if err != nil {
			return err
		}
		chosen.add("(held_until IS NULL OR held_until <= %s)", l.tx.Now)
		chosen.add("proposed_by <> %s", l.tx.Actor)
		row, err := db.Find[Row](ctx, l.tx, "SELECT * FROM cases"+chosen.where()+chosen.orderBy()+" LIMIT 1", chosen.args...)
		if err != nil {
			return err
		}
		if row == nil {
			return fault.NotFound.Errorf("no open case is free to take")
		}
		id = row.ID
		l.hold(row)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return c.detail(ctx, id)
}

// Take gives the caller a case that nobody else holds, or renews the caller's hold.
func (c *Cases) Take(ctx context.Context, who auth.Identity, id int) (*Detail, error) {
	return c.changeOpen(ctx, who, id, func(l *ledger, row *Row) error {
		if err := l.requireFree(row); err != nil {
			return err
		}
		l.hold(row)
		return nil
	})
}

// Release puts a case back in the queue, for its holder or an admin.
func (c *Cases) Release(ctx context.Context, who auth.Identity, id int) (*Detail, error) {
	return c.changeOpen(ctx, who, id, func(l *ledger, row *Row) error {
		if err := l.requireFree(row); err != nil && !who.Has(auth.Admin) {
			return err
		}
		row.release()
		l.changed[row.ID] = row
		l.tx.Audit("case.release", AuditSubject(id), nil)
		return nil
	})
}

func (c *Cases) changeOpen(
	ctx context.Context, who auth.Identity, id int, decide func(*ledger, *Row) error,
) (*Detail, error) {
	err := c.change(ctx, who, func(l *ledger) error {
		row, err := l.get(id)
		if err != nil {
			return err
		}
		if err := row.requireOpen(); err != nil {
			return err
		}
		return decide(l, row)
	})
	if err != nil {
		return nil, err
	}
	return c.detail(ctx, id)
}

func (l *ledger) requireFree(row *Row) error {
	if row.Holder != l.tx.Actor && row.HeldUntil.After(l.tx.Now) {
		return fault.Conflict.Errorf("%s holds case %d", row.Holder, row.ID)
	}
	return nil
}

func (l *ledger) hold(row *Row) {
	row.Holder, row.HeldUntil, l.changed[row.ID] = l.tx.Actor, l.tx.Now.Add(holdFor), row
	l.tx.Audit("case.take", AuditSubject(row.ID), nil)
}
