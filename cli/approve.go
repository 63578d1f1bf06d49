package cli

import (
	"context"
	"fmt"
	"net/http"

	"github.com/assay-engine/assay/admin/review"
)

type approveCommand struct {
	versionArgs
	Backtest string `placeholder:"ID" help:"The backtest or shadow that you saw."`
	Message  string `short:"m" placeholder:"TEXT" help:"A note to keep with the approval."`
	remote
}

func (c *approveCommand) Run(ctx context.Context) error {
	var approval review.Approval
	if err := c.call(ctx, http.MethodPost, c.path("/approve"), review.NewApproval{Backtest: c.Backtest, Note: c.Message}, &approval); err != nil {
		return err
	}
	fmt.Printf("Approved %s, %s.\n", c.versionArgs, groundsOf(&approval))
	return nil
}

func groundsOf(approval *review.Approval) string {
	grounds := "in place of " + versionOrNone(approval.Against)
	if seen := approval.Backtest; seen != nil {
		return fmt.Sprintf("%s, having seen backtest %s (%d examined, %d flipped)", grounds, seen.ID, seen.Examined, seen.Flipped)
	}
	return grounds + ", with no backtest noted"
}

func versionOrNone(number int) string {
	if number == 0 {
		return "no version"
	}
	return fmt.Sprintf("v%d", number)
}
