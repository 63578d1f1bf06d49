package upgrade

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/redis/go-redis/v9"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
)

// eachAuditEntry numbers the entries by their place, so that a log that was tampered with is copied, and still shows it.
func (o old) eachAuditEntry(ctx context.Context, visit func(db.AuditEntry) error) error {
	number := int64(0)
	return o.eachItem(ctx, controlKey("audit"), func(lines []string) error {
		for _, line := range lines {
			var entry db.AuditEntry
			if json.Unmarshal([]byte(line), &entry, json.RejectUnknownMembers(true)) != nil || entry.Number != number+1 {
				entry = db.AuditEntry{
					At: time.UnixMicro(0).UTC(), Action: "unreadable", Details: map[string]string{"entry": score.ValidText(line)},
				}
			}
			number++
			entry.Number = number
			if err := visit(entry); err != nil {
				return err
			}
		}
		return nil
	})
}

func (u *upgrade) copyAudit(ctx context.Context, tx *db.Tx) error {
	err := u.old.eachAuditEntry(ctx, func(entry db.AuditEntry) error { return tx.Insert("audit_entries", entry) })
	if err != nil {
		return err
	}
	var head db.AuditHead
	text, err := u.old.redis.Get(ctx, controlKey("audit_head")).Bytes()
	if err == nil {
		err = json.Unmarshal(text, &head)
	}
	if err != nil && !errors.Is(err, redis.Nil) {
		return err
	}
	return tx.Insert("audit_head", head)
}

// checkAudit fails only for a fault of the copy. A chain that was broken before stays so, and is reported.
func (u *upgrade) checkAudit(ctx context.Context) error {
	verdict, err := u.db.VerifyAudit(ctx)
	if err != nil {
		return err
	}
	if verdict.Intact {
		u.report(fmt.Sprintf("the audit log's %d entries verify", verdict.Head.Number))
		return nil
	}
	err = u.old.eachAuditEntry(ctx, func(original db.AuditEntry) error {
		copied, err := db.One[db.AuditEntry](ctx, u.db, "SELECT * FROM audit_entries WHERE number = $1", original.Number)
		if err == nil && fmt.Sprint(copied) != fmt.Sprint(original) {
			return fmt.Errorf("the copy of audit entry %d differs from it", original.Number)
		}
		return err
	})
	if err == nil {
		u.report("WARNING: the audit log did not verify before the upgrade, and is copied as it was: " + verdict.Problem)
	}
	return err
}
