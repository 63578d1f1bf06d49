package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/assay-engine/assay/admin/backtests"
	"github.com/assay-engine/assay/admin/review"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
)

type reviewCommand struct {
	List     reviewListCommand     `cmd:"" default:"withargs" help:"List the versions and retirements that await review."`
	Show     reviewShowCommand     `cmd:"" help:"Show where a version stands, with its approvals and backtests."`
	Request  reviewRequestCommand  `cmd:"" help:"Ask reviewers to approve a version."`
	Withdraw reviewWithdrawCommand `cmd:"" help:"Take back a request."`
}

type reviewListCommand struct{ remote }

func (c *reviewListCommand) Run(ctx context.Context) error {
	api, err := c.connect(ctx)
	if err != nil {
		return err
	}
	rows := [][]string{{"VERSION", "ASKED BY", "AT", "TO", "NOTE"}}
	for _, kind := range []struct{ path, to string }{
		{"/admin/review_requests", "activate"}, {"/admin/retirement_requests", "retire"},
	} {
		err := eachItem(ctx, api, kind.path, url.Values{}, func(request *review.Request) error {
			version := fmt.Sprintf("%s v%d", request.Name, request.Version)
			rows = append(rows, []string{version, request.CreatedBy, timeText(request.CreatedAt), kind.to, request.Note})
			return nil
		})
		if err != nil {
			return err
		}
	}
	printTable(rows)
	return nil
}

type reviewShowCommand struct {
	versionArgs
	remote
}

func (c *reviewShowCommand) Run(ctx context.Context) error {
	api, err := c.connect(ctx)
	if err != nil {
		return err
	}
	var version catalog.Version
	var status review.Status
	var reports db.Page[backtests.Backtest]
	for _, part := range []struct {
		suffix string
		into   any
	}{{"", &version}, {"/review", &status}, {"/backtests?limit=5", &reports}} {
		if err := api.Get(ctx, c.path(part.suffix), part.into); err != nil {
			return err
		}
	}
	fmt.Printf("%s: %s\n", c.versionArgs, spaced(status.Stage))
	fmt.Printf("Uploaded by %s at %s. Tests: %d passed, %d failed.\n",
		version.CreatedBy, timeText(version.CreatedAt), version.Tests.Passed, version.Tests.Failed)
	printLines("  ", version.Message)
	printReviewStatus(&status)
	for _, backtest := range reports.Items {
		fmt.Printf("%s: %s, %s.\n",
			backtestTitle(&backtest), backtest.Status, briefly(backtest.Examined, backtest.Counts))
		if shortfall := backtest.Shortfall(); shortfall != "" {
			fmt.Printf("  Not the whole picture: %s.\n", shortfall)
		}
	}
	return nil
}

func printReviewStatus(status *review.Status) {
	if len(status.Authors) > 1 {
		fmt.Printf("This script was uploaded by %s, who cannot approve it.\n", strings.Join(status.Authors, " and "))
	}
	if status.Retired {
		fmt.Printf("%s is retired, and only an admin can make it live again.\n", status.Name)
	}
	printRequest("Review", status.Request)
	printRequest("Retirement", status.Retirement)
	for _, approval := range status.Approvals {
		for _, earlier := range approval.Earlier {
			fmt.Printf("Approved by %s at %s, and again since.\n", approval.CreatedBy, timeText(earlier.CreatedAt))
			printLines("  ", earlier.Note)
		}
		lapsed := ""
		if approval.Lapsed {
			lapsed = " That approval has lapsed."
		}
		fmt.Printf("Approved by %s at %s, %s.%s\n",
			approval.CreatedBy, timeText(approval.CreatedAt), groundsOf(&approval), lapsed)
		printLines("  ", approval.Note)
	}
}

func printRequest(what string, request *review.Request) {
	if request != nil {
		fmt.Printf("%s requested by %s at %s.\n", what, request.CreatedBy, timeText(request.CreatedAt))
		printLines("  ", request.Note)
	}
}

type reviewRequestCommand struct {
	versionArgs
	Reviewer []string `placeholder:"USER" help:"Whom to ask: every reviewer unless told."`
	Message  string   `short:"m" placeholder:"TEXT" help:"A note for them."`
	remote
}

func (c *reviewRequestCommand) Run(ctx context.Context) error {
	var request review.Request
	wanted := review.NewReviewRequest{Reviewers: c.Reviewer, Note: c.Message}
	if err := c.call(ctx, http.MethodPost, c.path("/review_request"), wanted, &request); err != nil {
		return err
	}
	fmt.Printf("%s awaits review by %s.\n", c.versionArgs,
		cmp.Or(strings.Join(request.Reviewers, " or "), "a reviewer, and there is none but its author"))
	return nil
}

type reviewWithdrawCommand struct {
	versionArgs
	remote
}

func (c *reviewWithdrawCommand) Run(ctx context.Context) error {
	return c.call(ctx, http.MethodDelete, c.path("/review_request"), nil, nil)
}
