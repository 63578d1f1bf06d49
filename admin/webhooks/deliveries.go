package webhooks

import (
	"context"
	"slices"
	"time"

	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
)

// delivery is an evaluation that a receiver has yet to accept.
type delivery struct {
	Evaluation   record.ID
	Failures     int
	FailingSince time.Time
	Redeliveries int
}

const insertDelivery = "INSERT INTO webhook_deliveries (webhook, evaluation, due, failures, redeliveries)"

// AddDeliveries makes evaluations pending, and leaves those that are as they are.
func AddDeliveries(tx *db.Tx, webhook string, evaluations []record.ID) error {
	if err := lock(tx, webhook); err != nil {
		return err
	}
	rows := make([][]any, len(evaluations))
	for i, id := range evaluations {
		rows[i] = []any{webhook, id[:], int64(0), int64(0), int64(0)}
	}
	_, err := tx.InsertRows(insertDelivery, rows, "ON CONFLICT DO NOTHING")
	return err
}

// wanted chooses pending deliveries.
type wanted struct {
	untried     int
	newestFirst bool // of the untried
	retries     int
	dueBy       time.Time // of the retries
}

// readDeliveries gives pending deliveries, retries first.
func readDeliveries(ctx context.Context, q db.Querier, webhook string, want wanted) ([]delivery, error) {
	const query = "SELECT evaluation, failures, failing_since, redeliveries FROM webhook_deliveries WHERE webhook = $1"
	retries, err := db.All[delivery](ctx, q, query+" AND due > 0 AND due <= $2 ORDER BY due LIMIT $3",
		webhook, want.dueBy, want.retries)
	if err != nil {
		return nil, err
	}
	// Ordering by due as well keeps the planner on its index, where the untried are not among a million abandoned.
	order := "due, evaluation"
	if want.newestFirst {
		order = "due DESC, evaluation DESC"
	}
	untried, err := db.All[delivery](ctx, q, query+" AND due <= 0 ORDER BY "+order+" LIMIT $2", webhook, want.untried)
	return append(retries, untried...), err
}

// settle ends or postpones deliveries after their attempts, unless they have been asked for again meanwhile.
func settle(tx *db.Tx, webhook string, results []result) error {
	const same = " WHERE webhook = $1 AND redeliveries = $2 AND evaluation "
	delivered := map[int][]record.ID{} // by their count of redeliveries, which is nearly always 0
	for _, r := range results {
		if r.Outcome == Delivered {
			delivered[r.redeliveries] = append(delivered[r.redeliveries], r.Evaluation)
			continue
		}
		err := tx.Exec("UPDATE webhook_deliveries SET due = $4, failures = $5, failing_since = $6"+same+"= $3",
			webhook, r.redeliveries, r.Evaluation, r.RetryAt, r.Number, r.failingSince)
		if err != nil {
			return err
		}
	}
	for redeliveries, ids := range delivered {
		for some := range slices.Chunk(ids, readAhead) {
			args := db.Args{webhook, redeliveries}
			statement := "DELETE FROM webhook_deliveries" + same + "IN " + db.List(&args, some)
			if err := tx.Exec(statement, args...); err != nil {
				return err
			}
		}
	}
	return nil
}

// Undelivered counts what a receiver has not accepted.
type Undelivered struct {
	Pending   int64 `json:"pending"`
	Abandoned int64 `json:"abandoned"`
}

func countUndelivered(ctx context.Context, q db.Querier, webhook string) (Undelivered, error) {
	return db.One[Undelivered](ctx, q, `SELECT count(due) AS pending, count(*) - count(due) AS abandoned
		FROM webhook_deliveries WHERE webhook = $1`, webhook)
}
