package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/assay-engine/assay/admin/cases"
	"github.com/assay-engine/assay/admin/comments"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
)

type caseCommand struct {
	List      caseListCommand      `cmd:"" default:"withargs" help:"Show the queue. The word list may be left out."`
	Next      caseNextCommand      `cmd:"" help:"Take the next case that nobody holds, and show it."`
	Show      caseShowCommand      `cmd:"" help:"Show a case with its reasons, matches and discussion."`
	Release   caseReleaseCommand   `cmd:"" help:"Put a case back in the queue."`
	Resolve   caseResolveCommand   `cmd:"" help:"Approve or decline, and clear false matches."`
	Reopen    caseReopenCommand    `cmd:"" help:"Take a resolved case up again."`
	Override  caseOverrideCommand  `cmd:"" help:"Decide a company whether or not it has a case."`
	Comment   caseCommentCommand   `cmd:"" help:"Add to a case's discussion."`
	Clearings caseClearingsCommand `cmd:"" help:"Show the matches that have been cleared for a company."`
	Withdraw  caseWithdrawCommand  `cmd:"" help:"Let a cleared match count again, and reopen its case."`
}

type queueFlags struct {
	Policy    string `placeholder:"NAME" help:"Only this policy's."`
	Country   string `placeholder:"COUNTRY" help:"Only this country's."`
	Cause     string `placeholder:"CAUSE" help:"review, fault, monitoring, changed, override or reopened."`
	FlaggedBy string `placeholder:"ALGORITHM" help:"Only those in which it is negative, or failed."`
	Proposed  bool   `help:"Only those that await a second person."`
	Order     string `default:"oldest" enum:"oldest,newest,lowest,highest" help:"Which come first: oldest, newest, or the lowest or highest score."`
}

var caseOrders = map[string]string{"newest": "-opened_at", "lowest": "trust_score", "highest": "-trust_score"}

// query takes more parameters as pairs of name and value.
func (f queueFlags) query(more ...string) string {
	pairs := append(more, "policy", f.Policy, "country", f.Country, "cause", f.Cause, "flagged_by", f.FlaggedBy,
		"order", caseOrders[f.Order])
	query := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			query.Set(pairs[i], pairs[i+1])
		}
	}
	if f.Proposed {
		query.Set("proposed", "true")
	}
	return "?" + query.Encode()
}

type caseListCommand struct {
	queueFlags
	Status  string `default:"open" enum:"open,resolved,erased" help:"open, resolved or erased."`
	Company string `placeholder:"COUNTRY:ID" help:"Only this company's."`
	Limit   int    `default:"50" help:"How many to show, at most 1000."`
	remote
}

func (c *caseListCommand) Run(ctx context.Context) error {
	var page db.Page[cases.Case]
	query := c.query("status", c.Status, "company", c.Company, "limit", strconv.Itoa(c.Limit))
	if err := c.get(ctx, "/cases"+query, &page); err != nil {
		return err
	}
	rows := [][]string{{"CASE", "OPENED", "COMPANY", "NAME", "SCORE", "CAUSE", "FLAGGED BY", "STATUS"}}
	for _, each := range page.Items {
		rows = append(rows, []string{
			strconv.Itoa(each.ID), timeText(each.OpenedAt), string(each.Key), each.Name, fmt.Sprint(each.TrustScore),
			string(each.Cause), strings.Join(each.FlaggedBy, ", "), caseState(each.Row),
		})
	}
	if printTable(rows); page.Next != nil {
		fmt.Println("There are more: raise --limit, or filter.")
	}
	return nil
}

func caseState(row cases.Row) string {
	switch {
	case row.Status == cases.Resolved:
		return fmt.Sprintf("%sd by %s", row.Decision, row.ResolvedBy)
	case row.ProposedBy != "":
		return "open, awaits a second to " + row.ProposedBy
	case row.Holder != "":
		return "open, with " + row.Holder
	}
	return string(row.Status)
}

type caseNextCommand struct {
	queueFlags
	remote
}

func (c *caseNextCommand) Run(ctx context.Context) error {
	var next cases.Detail
	if err := c.call(ctx, http.MethodPost, "/cases/next"+c.query(), nil, &next); err != nil {
		return err
	}
	return c.printCase(ctx, &next)
}

type caseArg struct {
	ID int `arg:"" name:"case" help:"The case's number."`
}

func (a caseArg) path(rest string) string { return "/cases/" + strconv.Itoa(a.ID) + rest }

type caseShowCommand struct {
	caseArg
	remote
}

func (c *caseShowCommand) Run(ctx context.Context) error {
	var found cases.Detail
	if err := c.get(ctx, c.path(""), &found); err != nil {
		return err
	}
	return c.printCase(ctx, &found)
}

// changeCase says where the case stands afterwards.
func (r remote) changeCase(ctx context.Context, path string, body any) error {
	var changed cases.Detail
	if err := r.call(ctx, http.MethodPost, path, body, &changed); err != nil {
		return err
	}
	fmt.Printf("Case %d is %s.\n", changed.ID, caseState(changed.Row))
	return nil
}

type caseReleaseCommand struct {
	caseArg
	remote
}

func (c *caseReleaseCommand) Run(ctx context.Context) error {
	return c.changeCase(ctx, c.path("/release"), nil)
}

type reasonFlag struct {
	Reason string `short:"m" required:"" placeholder:"TEXT" help:"Why."`
}

func (f reasonFlag) justification() cases.Justification {
	return cases.Justification{Reason: score.ValidText(f.Reason)}
}

type resolutionArgs struct {
	Decision   string   `arg:"" enum:"approve,decline" help:"approve or decline."`
	Evaluation string   `required:"" placeholder:"ID" help:"The evaluation that you have seen. It must still be the newest."`
	Clear      []string `placeholder:"MATCH" help:"The id of a match that is false."`
	reasonFlag
}

func (a resolutionArgs) resolution() cases.Resolution {
	return cases.Resolution{
		Evaluation: a.Evaluation, Decision: a.Decision, Reason: score.ValidText(a.Reason), Cleared: a.Clear,
	}
}

type caseResolveCommand struct {
	caseArg
	resolutionArgs
	remote
}

func (c *caseResolveCommand) Run(ctx context.Context) error {
	return c.changeCase(ctx, c.path("/resolve"), c.resolution())
}

type caseReopenCommand struct {
	caseArg
	reasonFlag
	remote
}

func (c *caseReopenCommand) Run(ctx context.Context) error {
	return c.changeCase(ctx, c.path("/reopen"), c.justification())
}

type caseOverrideCommand struct {
	Company string `arg:"" help:"COUNTRY:NATIONAL_ID."`
	resolutionArgs
	Policy string `default:"default" placeholder:"NAME" help:"The policy whose decision it is: default unless told."`
	remote
}

func (c *caseOverrideCommand) Run(ctx context.Context) error {
	path := "/companies/" + url.PathEscape(c.Company) + "/override?policy=" + url.QueryEscape(c.Policy)
	return c.changeCase(ctx, path, c.resolution())
}

type caseCommentCommand struct {
	caseArg
	Text    string `arg:"" help:"The comment."`
	ReplyTo int    `placeholder:"ID" help:"The comment that it answers."`
	remote
}

func (c *caseCommentCommand) Run(ctx context.Context) error {
	var comment comments.Comment
	post := comments.NewComment{Body: score.ValidText(c.Text), Parent: c.ReplyTo}
	if err := c.call(ctx, http.MethodPost, c.path("/comments"), post, &comment); err != nil {
		return err
	}
	fmt.Printf("Posted comment %d on case %d.\n", comment.ID, c.ID)
	return nil
}

type caseClearingsCommand struct {
	Company string `arg:"" help:"COUNTRY:NATIONAL_ID."`
	remote
}

func (c *caseClearingsCommand) Run(ctx context.Context) error {
	header := []string{"MATCH", "SUBJECT", "ENTRY", "CASE", "CLEARED", "BY", "WITHDRAWN BY"}
	path := "/companies/" + url.PathEscape(c.Company) + "/clearings"
	return printList(ctx, c.remote, path, header, func(each *cases.Clearing) []string {
		subject, entry := "erased", ""
		if match := each.Match; match != nil {
			subject, entry = match.Sought, match.List+": "+cmp.Or(match.Entry.Name, match.Entry.ID)
		}
		return []string{
			each.ID, subject, entry, strconv.Itoa(each.Case), timeText(each.ClearedAt), each.ClearedBy, each.WithdrawnBy,
		}
	})
}

type caseWithdrawCommand struct {
	Match string `arg:"" help:"The id of the cleared match."`
	reasonFlag
	remote
}

func (c *caseWithdrawCommand) Run(ctx context.Context) error {
	return c.changeCase(ctx, "/clearings/"+url.PathEscape(c.Match)+"/withdraw", c.justification())
}
