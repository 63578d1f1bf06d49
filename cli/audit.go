package cli

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-engine/assay/admin/review"
	"github.com/assay-engine/assay/internal/db"
)

type auditCommand struct {
	Verify auditVerifyCommand `cmd:"" help:"Check every hash of the audit log."`
	Log    auditLogCommand    `cmd:"" default:"withargs" help:"Show the latest entries."`
	Live   auditLiveCommand   `cmd:"" help:"Tell which versions were live at a time, and who approved them."`
}

type auditVerifyCommand struct{ remote }

func (c *auditVerifyCommand) Run(ctx context.Context) error {
	var verdict db.AuditVerdict
	if err := c.get(ctx, "/admin/audit/verify", &verdict); err != nil {
		return err
	}
	if !verdict.Intact {
		return exitError{fmt.Errorf("the audit log is broken: %s", verdict.Problem), exitMismatch}
	}
	fmt.Printf("The audit log is intact up to entry %d, whose hash is %s.\n", verdict.Head.Number, verdict.Head.Hash)
	return nil
}

type auditLogCommand struct {
	Limit  int    `default:"50" help:"How many entries to show, at most 1000."`
	Actor  string `placeholder:"NAME" help:"Only this user's."`
	Action string `help:"Only this action, such as user.update, or all of a kind, such as user."`
	Text   string `help:"Only those with this text in their subject or details."`
	remote
}

func (c *auditLogCommand) Run(ctx context.Context) error {
	var page db.Page[db.AuditEntry]
	query := url.Values{"limit": {strconv.Itoa(c.Limit)}, "actor": {c.Actor}, "action": {c.Action}, "q": {c.Text}}
	if err := c.get(ctx, "/admin/audit?"+query.Encode(), &page); err != nil {
		return err
	}
	rows := [][]string{{"ENTRY", "AT", "WHO", "ACTION", "SUBJECT", "DETAILS"}}
	for _, entry := range page.Items {
		var details []string
		for _, name := range slices.Sorted(maps.Keys(entry.Details)) {
			details = append(details, name+"="+entry.Details[name])
		}
		rows = append(rows, []string{fmt.Sprint(entry.Number), timeText(entry.At), entry.Actor, entry.Action, entry.Subject,
			strings.Join(details, " ")})
	}
	printTable(rows)
	return nil
}

type auditLiveCommand struct {
	At string `arg:"" optional:"" name:"time" help:"A time, or a date for the start of that day in UTC. Now unless told."`
	remote
}

func (c *auditLiveCommand) Run(ctx context.Context) error {
	path := "/admin/live"
	if c.At != "" {
		path += "?at=" + url.QueryEscape(c.At)
	}
	var live review.Live
	if err := c.get(ctx, path, &live); err != nil {
		return err
	}
	fmt.Printf("Live at %s, as release %d:\n", timeText(live.At), live.Release)
	rows := [][]string{{"VERSION", "SINCE", "ACTIVATED BY", "REVIEW"}}
	for _, activation := range live.Algorithms {
		version := fmt.Sprintf("%s v%d", activation.Name, activation.Version)
		rows = append(rows,
			[]string{version, timeText(activation.ActivatedAt), activation.ActivatedBy, reviewOf(&activation)})
	}
	printTable(rows)
	for _, name := range slices.Sorted(maps.Keys(live.Lists)) {
		fmt.Printf("The list %s was at v%d.\n", name, live.Lists[name])
	}
	return nil
}
