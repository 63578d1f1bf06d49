package cli

import (
	"context"
	"fmt"
	"net/http"

	"github.com/assay-engine/assay/admin/backtests"
)

type shadowCommand struct {
	Start shadowStartCommand `cmd:"" help:"Start comparing a version with each new decision."`
	Show  shadowShowCommand  `cmd:"" help:"Show the report so far."`
	Stop  shadowStopCommand  `cmd:"" help:"Stop, and show the report."`
}

type shadowStartCommand struct {
	versionArgs
	remote
}

func (c *shadowStartCommand) Run(ctx context.Context) error {
	var shadow backtests.Backtest
	if err := c.call(ctx, http.MethodPost, c.path("/shadow"), nil, &shadow); err != nil {
		return err
	}
	fmt.Printf("Shadowing %s since %s, until it is stopped or goes live.\n", c.versionArgs, timeText(shadow.CreatedAt))
	return nil
}

type shadowShowCommand struct {
	versionArgs
	reportFlags
	remote
}

func (c *shadowShowCommand) Run(ctx context.Context) error { return c.ask(ctx, http.MethodGet) }

type shadowStopCommand struct{ shadowShowCommand }

func (c *shadowStopCommand) Run(ctx context.Context) error { return c.ask(ctx, http.MethodDelete) }

func (c *shadowShowCommand) ask(ctx context.Context, method string) error {
	api, err := c.connect(ctx)
	if err != nil {
		return err
	}
	var shadow backtests.Backtest
	if err := api.Send(ctx, method, c.path("/shadow"), nil, &shadow); err != nil {
		return err
	}
	return c.report(ctx, api, &shadow)
}
