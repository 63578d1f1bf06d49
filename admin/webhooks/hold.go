package webhooks

import (
	"net/http"
	"time"

	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/source"
)

// Hold is a receiver's wish to be sent nothing. It is stored, so that it binds whichever worker has the webhook next.
// Events stay pending meanwhile.
type Hold struct {
	DisabledAt  time.Time `json:"disabled_at,omitzero" doc:"When the receiver answered 410, until it is resumed."`
	PausedUntil time.Time `json:"paused_until,omitzero" doc:"The end of the pause that it asked for with Retry-After."`
}

// Held reports whether nothing is to be sent just now.
func (h Hold) Held() bool { return !h.DisabledAt.IsZero() || time.Now().Before(h.PausedUntil) }

func holdAskedBy(response *http.Response, now time.Time) (hold Hold) {
	if response.StatusCode == http.StatusGone {
		hold.DisabledAt = now
	} else if length := source.RetryAfter(response.Header); length > 0 && response.StatusCode/100 != 2 {
		hold.PausedUntil = now.Add(min(length, longestDelay))
	}
	return hold
}

// storeHolds passes over what a receiver said after the webhook was moved away from it.
func storeHolds(tx *db.Tx, receiver *Receiver, results []result) error {
	hold := receiver.Hold
	for _, r := range results {
		if r.url != receiver.URL {
			continue
		}
		if hold.DisabledAt.IsZero() {
			hold.DisabledAt = r.hold.DisabledAt
		}
		if r.hold.PausedUntil.After(hold.PausedUntil) {
			hold.PausedUntil = r.hold.PausedUntil
		}
	}
	if hold == receiver.Hold {
		return nil
	}
	return setHold(tx, receiver.Webhook, hold)
}

func setHold(tx *db.Tx, webhook string, hold Hold) error {
	return tx.Exec("UPDATE webhook_receivers SET disabled_at = $1, paused_until = $2 WHERE webhook = $3",
		hold.DisabledAt, hold.PausedUntil, webhook)
}
