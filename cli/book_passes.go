package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/assay-engine/assay/admin/lists"
	"github.com/assay-engine/assay/admin/monitoring"
	"github.com/assay-engine/assay/cli/client"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/pause"
)

// This file has the commands of assay book that wait for a pass through the book.

type bookScreeningCommand struct {
	List    string `arg:"" help:"The list's name."`
	Version int    `arg:"" optional:"" help:"The live one, unless told."`
	All     bool   `help:"Name every company that the report does, and not just the first 20 of each kind."`
	remote
}

func (c *bookScreeningCommand) Run(ctx context.Context) error {
	api, err := c.connect(ctx)
	if err != nil {
		return err
	}
	path := "/admin/lists/" + url.PathEscape(c.List)
	if c.Version == 0 {
		var live lists.ListState
		if err := api.Get(ctx, path, &live); err != nil {
			return err
		}
		c.Version = live.LiveVersion()
	}
	var pass monitoring.Pass
	if err := api.Get(ctx, fmt.Sprintf("%s/versions/%d/screening", path, c.Version), &pass); err != nil {
		return err
	}
	return reportPass(ctx, api, &pass, c.All)
}

type bookRetryCommand struct{ remote }

func (c *bookRetryCommand) Run(ctx context.Context) error {
	api, err := c.connect(ctx)
	if err != nil {
		return err
	}
	_, err = runPass(ctx, api, "/retry", false)
	return err
}

type bookApplyCommand struct {
	DryRun bool `xor:"ask" help:"Show the backtest, and change nothing."`
	Yes    bool `xor:"ask" help:"Go ahead after the backtest, without asking."`
	All    bool `help:"Name every company that the report does, and not just the first 20 of each kind."`
	remote
}

func (c *bookApplyCommand) Run(ctx context.Context) error {
	api, err := c.connect(ctx)
	if err != nil {
		return err
	}
	backtest, err := runPass(ctx, api, "/backtest", c.All)
	if err != nil || c.DryRun || backtest.Affected+backtest.Renewed == 0 {
		return err
	}
	if !c.Yes && !confirm(ctx, "Apply this to the book?") {
		return exitError{errors.New("nothing was applied: answer yes, or add --yes, to go ahead"), exitUsage}
	}
	seen, applied := monitoring.Application{Backtest: backtest.ID}, new(monitoring.Pass)
	if err := api.Send(ctx, http.MethodPost, bookPath+"/apply", seen, applied); err != nil {
		return err
	}
	if err := awaitPass(ctx, api, applied); err != nil {
		return err
	}
	fmt.Println(applied.Summary() + ".")
	return nil
}

func runPass(ctx context.Context, api client.Client, action string, all bool) (*monitoring.Pass, error) {
	pass := new(monitoring.Pass)
	if err := api.Send(ctx, http.MethodPost, bookPath+action, nil, pass); err != nil {
		return nil, err
	}
	return pass, reportPass(ctx, api, pass, all)
}

func awaitPass(ctx context.Context, api client.Client, pass *monitoring.Pass) error {
	const quietFor = 5 * time.Second
	poll := client.Request{Method: http.MethodGet, Path: fmt.Sprint(bookPath, "/passes/", pass.ID)}
	for told := time.Now(); !pass.Status.Finished(); {
		if time.Since(told) > quietFor {
			told = time.Now()
			fmt.Fprintf(os.Stderr, "%d of %d. It goes on if you stop waiting. %s\n", pass.Done(), pass.Total, pass.Error)
		}
		if err := pause.For(ctx, 100*time.Millisecond); err != nil {
			return err
		}
		*pass = monitoring.Pass{}
		if _, err := api.Persist(ctx, poll, pass); err != nil {
			return err
		}
	}
	return nil
}

func reportPass(ctx context.Context, api client.Client, pass *monitoring.Pass, all bool) error {
	if err := awaitPass(ctx, api, pass); err != nil {
		return err
	}
	fmt.Println(pass.Summary() + ".")
	for _, shift := range pass.Decisions {
		fmt.Printf("  %s to %s: %d\n", decisionText(shift.Before), decisionText(shift.After), shift.Count)
	}
	for _, outcome := range monitoring.Outcomes {
		if count := pass.Count(outcome); count > 0 {
			fmt.Printf("\n%s: %d\n", pass.Heading(outcome), count)
			if err := printFindings(ctx, api, pass.ID, outcome, all); err != nil {
				return err
			}
		}
	}
	return nil
}

func printFindings(ctx context.Context, api client.Client, pass int, outcome monitoring.Outcome, all bool) error {
	rows := [][]string{{"COMPANY", "NAME", "POLICY", "BEFORE", "AFTER", "EVALUATION"}}
	add := func(f *monitoring.Finding) error {
		id := cmp.Or(f.Sequel, f.Evaluation).String()
		rows = append(rows, namedCells(f.Named, decisionText(f.Decision), decisionText(f.NewDecision), id))
		return nil
	}
	path, query := fmt.Sprint(bookPath, "/passes/", pass, "/companies"), url.Values{"outcome": {string(outcome)}}
	var first db.Page[monitoring.Finding]
	var err error
	if all {
		err = eachItem(ctx, api, path, query, add)
	} else {
		err = api.Get(ctx, path+"?limit=20&"+query.Encode(), &first)
	}
	if err != nil {
		return err
	}
	for i := range first.Items {
		_ = add(&first.Items[i])
	}
	if printTable(rows); first.Next != nil {
		fmt.Println("And more.")
	}
	return nil
}
