package webhooks

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
)

// Attempt is an entry of a webhook's log.
type Attempt struct {
	Seq        int64     `json:"-"`
	Evaluation record.ID `json:"evaluation_id"`
	Number     int       `json:"attempt"`
	At         time.Time `json:"at"`
	DurationMS float64   `json:"duration_ms"`
	Outcome    Outcome   `json:"outcome"`
	Status     int       `json:"status,omitzero"` // the receiver's
	Error      string    `json:"error,omitempty"` // why there is no status
	RetryAt    time.Time `json:"retry_at,omitzero"`
}

// Outcome is what became of a delivery after an attempt.
type Outcome string

// An abandoned delivery waits for an admin to ask for it again.
const (
	Delivered Outcome = "delivered"
	Retrying  Outcome = "retrying"
	Abandoned Outcome = "abandoned"
)

// AttemptsKept is the length of a webhook's log.
const AttemptsKept = 1000

const attemptColumns = "seq, evaluation, number, at, duration_ms, outcome, status, error, retry_at"

// LogAttempts appends to a webhook's log, and drops its oldest entries.
func LogAttempts(ctx context.Context, tx *db.Tx, webhook string, attempts []Attempt) error {
	seq, err := db.One[int64](ctx, tx, "SELECT max(seq) FROM webhook_attempts WHERE webhook = $1", webhook)
	if err != nil {
		return err
	}
	rows := make([][]any, len(attempts))
	for i, a := range attempts {
		seq++
		rows[i] = []any{webhook, seq, a.Evaluation, a.Number, a.At, a.DurationMS, a.Outcome, a.Status, a.Error, a.RetryAt}
	}
	if _, err := tx.InsertRows("INSERT INTO webhook_attempts (webhook, "+attemptColumns+")", rows, ""); err != nil {
		return err
	}
	return tx.Exec("DELETE FROM webhook_attempts WHERE webhook = $1 AND seq <= $2", webhook, seq-AttemptsKept)
}

// Attempts reads a webhook's log, newest first.
func (w *Webhooks) Attempts(
	ctx context.Context, who auth.Identity, name string, paging db.Paging,
) (none db.Page[Attempt], err error) {
	if err := who.Require(auth.Auditor); err != nil {
		return none, err
	}
	hook, err := get(ctx, w.queue.DB, name)
	if err != nil {
		return none, err
	}
	var at, seq int64 = math.MaxInt64, 0
	if paging.Cursor != "" {
		if _, err := fmt.Sscanf(paging.Cursor, "%d-%d", &at, &seq); err != nil {
			return none, db.ErrBadCursor
		}
	}
	cursor := func(a *Attempt) string { return fmt.Sprintf("%d-%d", a.At.UnixMicro(), a.Seq) }
	return db.PageOf(ctx, w.queue.DB, paging, cursor, "SELECT "+attemptColumns+` FROM webhook_attempts
		WHERE webhook = $1 AND (at, seq) < ($2, $3) ORDER BY at DESC, seq DESC`, hook.ID, at, seq)
}
