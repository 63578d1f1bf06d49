package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/google/uuid"

	"github.com/assay-engine/assay/admin/backtests"
)

type shadowCommand struct {
	Start shadowStartCommand `cmd:"" help:"Start comparing a change with each new decision."`
	Show  shadowShowCommand  `cmd:"" help:"Show the report so far."`
	Stop  shadowStopCommand  `cmd:"" help:"Stop, and show the report."`
}

type shadowStartCommand struct {
	What []string `arg:"" optional:"" help:"NAME [VERSION], or several NAME=VERSION."`
	changeFlags
	remote
}

func (c *shadowStartCommand) Validate() error {
	if len(c.What) == 0 && !c.given() {
		return errors.New("say what to shadow: NAME [VERSION], NAME=VERSION, --retire or --list")
	}
	return nil
}

func (c *shadowStartCommand) Run(ctx context.Context) error {
	api, err := c.connect(ctx)
	if err != nil {
		return err
	}
	change, err := c.resolve(ctx, api, c.What)
	if err != nil {
		return err
	}
	var shadow backtests.Backtest
	if err := api.Send(ctx, http.MethodPost, "/admin/shadows", change, &shadow); err != nil {
		return err
	}
	fmt.Printf("Shadowing %s since %s, until it is stopped or goes live.\nSee assay shadow show %s\n",
		change, timeText(shadow.CreatedAt), shadow.ID)
	return nil
}

type shadowShowCommand struct {
	What    string        `arg:"" name:"name-or-id" help:"An algorithm's name, or a shadow's id."`
	Version versionNumber `arg:"" optional:"" help:"With a name, the version, as 2 or v2."`
	reportFlags
	remote
}

func (c *shadowShowCommand) Validate() error {
	if isID := uuid.Validate(c.What) == nil; isID != (c.Version == 0) {
		return errors.New("give a name and a version, or a shadow's id")
	}
	return c.checkKind()
}

func (c *shadowShowCommand) Run(ctx context.Context) error {
	return c.ask(ctx, http.MethodGet, backtestPath(c.What))
}

type shadowStopCommand struct{ shadowShowCommand }

func (c *shadowStopCommand) Run(ctx context.Context) error {
	return c.ask(ctx, http.MethodDelete, "/admin/shadows/"+c.What)
}

// ask uses the path unless a version was named.
func (c *shadowShowCommand) ask(ctx context.Context, method, path string) error {
	api, err := c.connect(ctx)
	if err != nil {
		return err
	}
	if c.Version != 0 {
		path = versionArgs{c.What, c.Version}.path("/shadow")
	}
	var shadow backtests.Backtest
	if err := api.Send(ctx, method, path, nil, &shadow); err != nil {
		return err
	}
	if err := awaitBacktest(ctx, api, &shadow); err != nil {
		return err
	}
	if err := c.print(ctx, api, &shadow); err != nil {
		return err
	}
	return failureOf(&shadow)
}
