package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"time"

	"github.com/google/uuid"
	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/assay-engine/assay/admin/backtests"
	"github.com/assay-engine/assay/cli/client"
	"github.com/assay-engine/assay/internal/pause"
)

type backtestCommand struct {
	What []string `arg:"" optional:"" help:"NAME [VERSION], several NAME=VERSION, or a backtest's id to read it."`
	changeFlags
	From   string `placeholder:"TIME" help:"Only evaluations from this date or time on."`
	To     string `placeholder:"TIME" help:"Only evaluations before this date or time."`
	Where  string `placeholder:"EXPR" help:"Only evaluations for which this is true, such as 'trust_score < 0'."`
	Cancel bool   `help:"End the backtest with this id."`
	reportFlags
	remote
}

func (c *backtestCommand) Help() string {
	return "It waits for the report. Ctrl-C ends only the waiting: read the backtest later by its id, or --cancel it."
}

func (c *backtestCommand) Validate() error {
	switch isID := len(c.What) > 0 && uuid.Validate(c.What[0]) == nil; {
	case len(c.What) == 0 && !c.given():
		return errors.New("say what to backtest: NAME [VERSION], NAME=VERSION, --retire or --list")
	case c.Cancel && !isID:
		return errors.New("--cancel takes a backtest's id")
	case isID && (len(c.What) > 1 || c.given() || c.From+c.To+c.Where != ""):
		return errors.New("a change, --from, --to and --where start a backtest, so they do not go with an id")
	}
	return c.checkKind()
}

func (c *backtestCommand) Run(ctx context.Context) error {
	api, err := c.connect(ctx)
	if err != nil {
		return err
	}
	var backtest backtests.Backtest
	switch {
	case c.Cancel:
		err = api.Send(ctx, http.MethodPost, backtestPath(c.What[0])+"/cancel", nil, &backtest)
	case len(c.What) > 0 && uuid.Validate(c.What[0]) == nil:
		err = api.Get(ctx, backtestPath(c.What[0]), &backtest)
	default:
		err = c.start(ctx, api, &backtest)
	}
	if err != nil {
		return err
	}
	return c.report(ctx, api, &backtest)
}

func (c *backtestCommand) start(ctx context.Context, api client.Client, backtest *backtests.Backtest) error {
	change, err := c.resolve(ctx, api, c.What)
	if err != nil {
		return err
	}
	scope := backtests.NewBacktest{From: c.From, To: c.To, Where: c.Where}
	request := backtests.ChangeBacktest{Changeset: change, NewBacktest: scope}
	return api.Send(ctx, http.MethodPost, "/admin/backtests", request, backtest)
}

func backtestPath(id string) string { return "/admin/backtests/" + id }

// awaitBacktest reads a backtest again until it has finished, or at once if it is a shadow that nobody has stopped.
func awaitBacktest(ctx context.Context, api client.Client, backtest *backtests.Backtest) error {
	progress := progressbar.NewOptions(backtest.Total+1, progressbar.OptionSetVisibility(term.IsTerminal(int(os.Stderr.Fd()))),
		progressbar.OptionSetWriter(os.Stderr), progressbar.OptionShowCount(), progressbar.OptionClearOnFinish())
	defer func() { _ = progress.Finish() }()
	request := client.Request{Method: http.MethodGet, Path: backtestPath(backtest.ID)}
	for !backtest.Status.Finished() && !backtest.To.IsZero() {
		err := pause.For(ctx, 100*time.Millisecond)
		if err == nil {
			_, err = api.Persist(ctx, request, backtest)
		}
		if err != nil {
			return fmt.Errorf("%w\nit goes on without this command: see assay backtest %s", err, backtest.ID)
		}
		_ = progress.Set(min(backtest.Done(), progress.GetMax()-1))
	}
	return nil
}
