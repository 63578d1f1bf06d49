package cli

import (
	"context"
	"fmt"
	"net/http"

	"github.com/assay-engine/assay/admin/review"
	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/internal/files"
)

type approveCommand struct {
	versionArgs
	Backtest string `placeholder:"ID" help:"The backtest or shadow that you saw."`
	Message  string `short:"m" placeholder:"TEXT" help:"A note to keep with the approval."`
	remote
}

func (c *approveCommand) Run(ctx context.Context) error {
	var approval review.Approval
	seen := review.NewApproval{Backtest: c.Backtest, Note: c.Message}
	if err := c.call(ctx, http.MethodPost, c.path("/approve"), seen, &approval); err != nil {
		return err
	}
	fmt.Printf("Approved %s, %s.\n", c.versionArgs, groundsOf(&approval))
	return nil
}

func groundsOf(approval *review.Approval) string {
	grounds, seen := "in place of "+versionOrNone(approval.Against), approval.Backtest
	if seen == nil {
		return grounds + ", with no backtest noted"
	}
	kind := "backtest"
	if seen.Shadow {
		kind = "shadow"
	}
	return fmt.Sprintf("%s, having seen %s %s (%s)%s",
		grounds, kind, seen.ID, briefly(seen.Examined, seen.Counts), partialNote(seen.Shortfall, seen.Where))
}

// briefly sums up a backtest within a line.
func briefly(examined int, counts engine.Counts) string {
	text := fmt.Sprintf("%d examined, %d flipped", examined, counts.Flipped)
	if counts.DecisionsChanged > 0 {
		return plural(counts.DecisionsChanged, "decision") + " changed, " + text
	}
	return text
}

// partialNote follows the counts of a backtest, and is empty for one of all stored decisions.
func partialNote(shortfall, where string) string {
	if shortfall == "" {
		return ""
	}
	if where != "" {
		shortfall += "; the filter is " + files.Printable(where)
	}
	return ", which is partial: " + shortfall
}

func versionOrNone(number int) string {
	if number == 0 {
		return "no version"
	}
	return fmt.Sprintf("v%d", number)
}
