package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strings"

	"github.com/assay-engine/assay/admin/cases"
	"github.com/assay-engine/assay/admin/comments"
	"github.com/assay-engine/assay/internal/auth"
)

// printCase puts the reasons first.
func (r remote) printCase(ctx context.Context, c *cases.Detail) error {
	printLines("", fmt.Sprintf("Case %d: %s %s (%s)", c.ID, cmp.Or(c.Name, "erased"), c.Key, caseState(c.Row)))
	fmt.Printf("Evaluation %s has a trust score of %v\n\n", c.Evaluation, c.TrustScore)
	printLines("", fmt.Sprintf("The policy %s says %s: %s", c.Policy, c.PolicyDecision, c.PolicyReason))
	for _, flag := range c.Flags {
		printLines("  ", fmt.Sprintf("%s, %s: %s", flag.Algorithm, spaced(flag.Result), flag.Reason))
	}
	for _, match := range c.Matches {
		printMatch(match)
	}
	fmt.Println()
	for _, event := range c.Events {
		line := fmt.Sprintf("%s  %s by %s  %s", timeText(event.At), spaced(event.Kind), event.Actor, event.Decision)
		printLines("", line)
		printLines("  | ", event.Reason)
	}
	return r.printDiscussion(ctx, c.ID)
}

func printMatch(match cases.Match) {
	state := ""
	if match.Cleared {
		state = ", cleared"
	}
	fmt.Println()
	printLines("", fmt.Sprintf("Match %s on %s%s", match.ID, match.List, state))
	rows := [][]string{{"", "NAME", "BORN", "COUNTRIES", "IDENTIFIERS"}}
	for _, party := range match.Subjects {
		rows = append(rows, []string{"subject", party.Name, party.BirthDate, party.Country, party.Document})
	}
	if len(match.Subjects) == 0 {
		rows = append(rows, []string{"sought", match.Sought, "", "", ""})
	}
	entry := match.Entry
	printTable(append(rows, []string{
		"entry", cmp.Or(match.Matched, entry.Name), strings.Join(entry.BirthDates, ", "),
		strings.Join(entry.Countries, ", "), strings.Join(entry.Identifiers, ", "),
	}))
	printLines("", match.Why)
}

// printDiscussion prints nothing for a client app, which may read a case but not what people say of it.
func (r remote) printDiscussion(ctx context.Context, id int) error {
	api, err := r.connect(ctx)
	if err != nil {
		return err
	}
	var me auth.Identity
	if err := api.Get(ctx, "/me", &me); err != nil || !me.Has(auth.Analyst, auth.Author, auth.Reviewer, auth.Auditor) {
		return err
	}
	return eachItem(ctx, api, caseArg{id}.path("/comments"), url.Values{"depth": {"10"}}, func(thread *comments.Thread) error {
		printThread("", thread)
		return nil
	})
}
