package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/assay-engine/assay/admin/backtests"
	"github.com/assay-engine/assay/admin/review"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
)

type reviewCommand struct {
	List     reviewListCommand     `cmd:"" default:"withargs" help:"List the versions that await review."`
	Show     reviewShowCommand     `cmd:"" help:"Show where a version stands, with its approvals and backtests."`
	Request  reviewRequestCommand  `cmd:"" help:"Ask reviewers to approve a version."`
	Withdraw reviewWithdrawCommand `cmd:"" help:"Take back a request."`
}

type reviewListCommand struct{ remote }

func (c *reviewListCommand) Run(ctx context.Context) error {
	return printList(ctx, c.remote, "/admin/review_requests", []string{"VERSION", "ASKED BY", "AT", "NOTE"}, func(request *review.Request) []string {
		return []string{fmt.Sprintf("%s v%d", request.Name, request.Version), request.CreatedBy, timeText(request.CreatedAt), request.Note}
	})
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
	var standing review.Status
	var tried db.Page[backtests.Backtest]
	if err := cmp.Or(api.Get(ctx, c.path(""), &version), api.Get(ctx, c.path("/review"), &standing), api.Get(ctx, c.path("/backtests?limit=5"), &tried)); err != nil {
		return err
	}
	fmt.Printf("%s: %s\n", c.versionArgs, spaced(standing.Stage))
	fmt.Printf("Uploaded by %s at %s. Tests: %d passed, %d failed.\n", version.CreatedBy, timeText(version.CreatedAt), version.Tests.Passed, version.Tests.Failed)
	printLines("  ", version.Message)
	if request := standing.Request; request != nil {
		fmt.Printf("Review requested by %s at %s.\n", request.CreatedBy, timeText(request.CreatedAt))
		printLines("  ", request.Note)
	}
	for _, approval := range standing.Approvals {
		fmt.Printf("Approved by %s at %s, %s.\n", approval.CreatedBy, timeText(approval.CreatedAt), groundsOf(&approval))
		printLines("  ", approval.Note)
	}
	for _, backtest := range tried.Items {
		fmt.Printf("%s: %s, %d examined, %d flipped.\n", backtestTitle(&backtest), backtest.Status, backtest.Examined, backtest.Flipped)
		if shortfall := backtest.Shortfall(); shortfall != "" {
			fmt.Printf("  Not the whole picture: %s.\n", shortfall)
		}
	}
	return nil
}

type reviewRequestCommand struct {
	versionArgs
	Reviewer []string `placeholder:"USER" help:"Whom to ask: every reviewer unless told."`
	Message  string   `short:"m" placeholder:"TEXT" help:"A note for them."`
	remote
}

func (c *reviewRequestCommand) Run(ctx context.Context) error {
	var request review.Request
	if err := c.call(ctx, http.MethodPost, c.path("/review_request"), review.NewReviewRequest{Reviewers: c.Reviewer, Note: c.Message}, &request); err != nil {
		return err
	}
	fmt.Printf("%s awaits review by %s.\n", c.versionArgs, cmp.Or(strings.Join(request.Reviewers, " or "), "a reviewer, and there is none but its author"))
	return nil
}

type reviewWithdrawCommand struct {
	versionArgs
	remote
}

func (c *reviewWithdrawCommand) Run(ctx context.Context) error {
	return c.call(ctx, http.MethodDelete, c.path("/review_request"), nil, nil)
}
