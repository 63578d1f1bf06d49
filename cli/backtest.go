package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/assay-engine/assay/admin/backtests"
	"github.com/assay-engine/assay/cli/client"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/pause"
)

type backtestCommand struct {
	What []string `arg:"" optional:"" help:"NAME [VERSION], several NAME=VERSION, a folder, or a backtest's id to read it."`
	changeFlags
	From   string `placeholder:"TIME" help:"Only evaluations from this date or time on."`
	To     string `placeholder:"TIME" help:"Only evaluations before this date or time."`
	Where  string `placeholder:"EXPR" help:"Only evaluations for which this is true, such as 'trust_score < 0'."`
	Cancel bool   `help:"End the backtest with this id."`

	MaxChanged *share `placeholder:"2%" help:"Exit with 4 if more than this share of decisions would change, or cannot be known."`
	Markdown   string `placeholder:"FILE" help:"Also write the report as Markdown, with no company's name. With -, print only that."`
	Message    string `short:"m" placeholder:"TEXT" help:"With a folder, the message of the versions that it uploads."`
	reportFlags
	remote
}

func (c *backtestCommand) Help() string {
	return "A folder is set against what is live, as by assay apply, and its new versions are uploaded but not activated. " +
		"It waits for the report. Ctrl-C ends only the waiting: read the backtest later by its id, or --cancel it."
}

func (c *backtestCommand) Validate() error {
	switch isID := len(c.What) > 0 && uuid.Validate(c.What[0]) == nil; {
	case len(c.What) == 0 && !c.given():
		return errors.New("say what to backtest: NAME [VERSION], NAME=VERSION, a folder, --retire or --list")
	case c.Markdown == "-" && c.JSON:
		return errors.New("--json and --markdown - cannot both be printed")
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
		var change catalog.Changeset
		if change, err = c.change(ctx, api); err != nil {
			return err
		}
		if change.Size() == 0 {
			const same = "The folder is what is live, so no decision changes."
			fmt.Fprintln(c.aside(), same)
			return c.writeMarkdown("### Backtest\n\n" + same + "\n")
		}
		scope := backtests.NewBacktest{From: c.From, To: c.To, Where: c.Where}
		request := backtests.ChangeBacktest{Changeset: change, NewBacktest: scope}
		err = api.Send(ctx, http.MethodPost, "/admin/backtests", request, &backtest)
	}
	if err != nil {
		return err
	}
	return c.conclude(ctx, api, &backtest)
}

// aside is where all but the report goes, so that one which is meant for a program stays clean.
func (c *backtestCommand) aside() io.Writer {
	if c.JSON || c.Markdown == "-" {
		return os.Stderr
	}
	return os.Stdout
}

func (c *backtestCommand) change(ctx context.Context, api client.Client) (none catalog.Changeset, err error) {
	if !c.namesFolder(ctx, api) {
		return c.resolve(ctx, api, c.What)
	}
	if len(c.Retire) > 0 {
		return none, exitError{errors.New("a folder retires what it lacks, so it takes no --retire"), exitUsage}
	}
	scripts, err := loadFolder(c.What[0])
	if err != nil {
		return none, err
	}
	folder, err := compareFolder(ctx, api, scripts)
	if err != nil {
		return none, err
	}
	folder.printPlan(c.aside())
	change, err := folder.upload(ctx, c.Message, c.aside())
	if err != nil {
		return none, err
	}
	c.Limit = cmp.Or(c.Limit, new(uint)) // a build's log is no place for companies' names
	change.Lists, err = parseVersions(c.List)
	return change, err
}

// namesFolder takes a bare word for an algorithm's name if there is such an algorithm, and ./WORD always for a folder.
func (c *backtestCommand) namesFolder(ctx context.Context, api client.Client) bool {
	if len(c.What) != 1 {
		return false
	}
	if strings.ContainsAny(c.What[0], `./\`) && !strings.Contains(c.What[0], "=") {
		return true
	}
	info, err := os.Stat(c.What[0])
	return err == nil && info.IsDir() && api.Get(ctx, algorithmPath(c.What[0]), nil) != nil
}

// conclude waits for the report, prints and writes it, and holds it to --max-changed.
func (c *backtestCommand) conclude(ctx context.Context, api client.Client, backtest *backtests.Backtest) error {
	if err := awaitBacktest(ctx, api, backtest); err != nil {
		return err
	}
	verdict, passed := "", true
	if c.MaxChanged != nil {
		verdict, passed = c.MaxChanged.judge(backtest)
	}
	if c.Markdown != "-" {
		if err := c.print(ctx, api, backtest); err != nil {
			return err
		}
	}
	if err := c.writeMarkdown(markdownOf(backtest, c.Server, verdict)); err != nil {
		return err
	}
	switch {
	case backtest.Status == backtests.Failed:
		return failureOf(backtest)
	case !passed:
		return exitError{errors.New(verdict), exitMismatch}
	case verdict != "":
		fmt.Fprintf(c.aside(), "\n%s.\n", verdict)
	}
	return nil
}

func (c *backtestCommand) writeMarkdown(text string) error {
	switch c.Markdown {
	case "":
		return nil
	case "-":
		_, err := fmt.Print(text)
		return err
	}
	return os.WriteFile(c.Markdown, []byte(text), 0o644)
}

func backtestPath(id string) string { return "/admin/backtests/" + id }

// awaitBacktest reads a backtest again until it has finished, or at once if it is a shadow that nobody has stopped.
func awaitBacktest(ctx context.Context, api client.Client, backtest *backtests.Backtest) error {
	progress := progressbar.NewOptions(backtest.Total+1,
		progressbar.OptionSetVisibility(term.IsTerminal(int(os.Stderr.Fd()))),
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
