package db

import (
	"context"
	"strconv"
	"time"
)

// AuditQuery chooses entries of the audit log. Any part may be empty.
type AuditQuery struct {
	Actor  string    `query:"actor" doc:"Only this user's, or with app: in front this key's."`
	Action string    `query:"action" doc:"Only this action, such as user.update, or all those of a kind, such as user."`
	Text   string    `query:"q" doc:"Only those with this text in their subject or details."`
	From   time.Time `query:"from" doc:"At or after this date or time."`
	To     time.Time `query:"to" doc:"Before this date or time."`
}

// AuditLog reads entries, newest first.
func (d *DB) AuditLog(ctx context.Context, which AuditQuery, paging Paging) (Page[AuditEntry], error) {
	before, err := paging.Before()
	if err != nil {
		return Page[AuditEntry]{}, err
	}
	var args Args
	where := "number < " + args.Add(before)
	if which.Actor != "" {
		where += " AND lower(actor) = lower(" + args.Add(which.Actor) + ")"
	}
	if action := which.Action; action != "" { // "/" is the byte after "."
		where += " AND (action = " + args.Add(action) +
			" OR action > " + args.Add(action+".") + " AND action < " + args.Add(action+"/") + ")"
	}
	if which.Text != "" { // the two databases share no function that finds a text, but they share this one
		const text = "lower(subject || ' ' || details)"
		where += " AND replace(" + text + ", " + args.Add(lowerASCII(which.Text)) + ", '') <> " + text
	}
	if !which.From.IsZero() {
		where += " AND at >= " + args.Add(which.From)
	}
	if !which.To.IsZero() {
		where += " AND at < " + args.Add(which.To)
	}
	cursor := func(entry *AuditEntry) string { return strconv.FormatInt(entry.Number, 10) }
	return PageOf(ctx, d, paging, cursor, "SELECT * FROM audit_entries WHERE "+where+" ORDER BY number DESC", args...)
}

// lowerASCII does what lower does to a column.
func lowerASCII(text string) string {
	lowered := []byte(text)
	for i, letter := range lowered {
		if letter >= 'A' && letter <= 'Z' {
			lowered[i] += 'a' - 'A'
		}
	}
	return string(lowered)
}

// AuditActions names the actions that the log has, in order.
func (d *DB) AuditActions(ctx context.Context) ([]string, error) {
	return All[string](ctx, d, "SELECT DISTINCT action FROM audit_entries ORDER BY action")
}
