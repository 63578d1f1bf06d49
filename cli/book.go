package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strconv"

	"github.com/assay-engine/assay/admin/monitoring"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/files"
)

const bookPath = "/admin/monitoring"

type bookCommand struct {
	Status    bookStatusCommand    `cmd:"" default:"withargs" help:"Count the book and what is overdue, with each list's coverage."`
	Screening bookScreeningCommand `cmd:"" help:"Wait for the re-screening against a version of a list, and show whom it affected."`
	Changes   bookChangesCommand   `cmd:"" help:"Show the latest of what monitoring has found."`
	Overdue   bookOverdueCommand   `cmd:"" help:"List the companies that await a re-check."`
	Retry     bookRetryCommand     `cmd:"" help:"Retry all that an outage left incomplete."`
	Apply     bookApplyCommand     `cmd:"" help:"Backtest the live scripts on the book, and then have them decide it."`
	TakeOut   bookTakeOutCommand   `cmd:"" help:"Stop monitoring companies."`
	PutBack   bookPutBackCommand   `cmd:"" help:"Monitor companies again, and screen them against the live lists."`
	TakenOut  bookTakenOutCommand  `cmd:"" help:"List the companies that are out of the book."`
}

type bookStatusCommand struct{ remote }

func (c *bookStatusCommand) Run(ctx context.Context) error {
	var book monitoring.Overview
	if err := c.get(ctx, bookPath, &book); err != nil {
		return err
	}
	fmt.Printf("%s monitored, %d taken out, %d overdue.\n", companiesText(book.Companies), book.TakenOut, book.Overdue)
	for _, policy := range slices.Sorted(maps.Keys(book.RecheckAfterDays)) {
		fmt.Printf("The policy %s re-checks after %s.\n", policy, plural(book.RecheckAfterDays[policy], "day"))
	}
	rows := [][]string{{"LIST", "VERSION", "STATUS", "CHECKED", "AFFECTED", "UNCHECKED"}}
	for _, pass := range book.Lists {
		rows = append(rows, []string{pass.List, strconv.Itoa(pass.Version), string(pass.Status),
			strconv.Itoa(pass.Companies), strconv.Itoa(pass.Affected), strconv.Itoa(pass.Unchecked.Total())})
	}
	if len(book.Lists) > 0 {
		printTable(rows)
	}
	return nil
}

func companiesText(count int) string {
	if count == 1 {
		return "1 company"
	}
	return fmt.Sprint(count, " companies")
}

// namedCells are the first cells of a row about a company.
func namedCells(named monitoring.Named, rest ...string) []string {
	return append([]string{cmp.Or(string(named.Company), "(erased)"), named.Name, named.Policy}, rest...)
}

func decisionText(decision score.Decision) string { return cmp.Or(string(decision), "-") }

type bookChangesCommand struct {
	Limit int `default:"50" help:"How many to show, at most 1000."`
	remote
}

func (c *bookChangesCommand) Run(ctx context.Context) error {
	var page db.Page[monitoring.BookEvent]
	if err := c.get(ctx, fmt.Sprint(bookPath, "/changes?limit=", c.Limit), &page); err != nil {
		return err
	}
	rows := [][]string{{"COMPANY", "NAME", "POLICY", "BEFORE", "AFTER", "CAUSE", "AT", "EVALUATION"}}
	for _, e := range page.Items {
		rows = append(rows, namedCells(e.Named, decisionText(e.PreviousDecision), decisionText(e.Decision), string(e.Cause),
			timeText(e.At), e.Evaluation.String()))
	}
	printTable(rows)
	return nil
}

type bookOverdueCommand struct{ remote }

func (c *bookOverdueCommand) Run(ctx context.Context) error {
	header := []string{"COMPANY", "NAME", "POLICY", "REASON", "CHECKED", "ATTEMPTS", "NEXT ATTEMPT"}
	return printList(ctx, c.remote, bookPath+"/overdue", header, func(o *monitoring.Overdue) []string {
		next := "in its turn"
		if !o.NextAttemptAt.IsZero() {
			next = timeText(o.NextAttemptAt)
		}
		return namedCells(o.Named, string(o.Reason), timeText(o.CheckedAt), strconv.Itoa(o.Attempts), next)
	})
}

type bookTakenOutCommand struct{ remote }

func (c *bookTakenOutCommand) Run(ctx context.Context) error {
	header := []string{"COMPANY", "NAME", "SINCE", "BY", "REASON"}
	return printList(ctx, c.remote, bookPath+"/taken_out", header, func(a *monitoring.AbsentCompany) []string {
		return append(namedCells(a.Named)[:2], timeText(a.TakenOutAt), a.TakenOutBy, a.Reason)
	})
}

type bookChangeFlags struct {
	Companies []string `arg:"" optional:"" name:"company" help:"Each as COUNTRY:NATIONAL_ID."`
	File      string   `placeholder:"FILE" help:"A file of companies, with their national ids and countries; - for standard input."`
	Reason    string   `required:"" help:"Why. It is kept with each company."`
	readingFlags
	remote
}

type (
	bookTakeOutCommand struct{ bookChangeFlags }
	bookPutBackCommand struct{ bookChangeFlags }
)

func (c *bookTakeOutCommand) Run(ctx context.Context) error {
	return c.change(ctx, "/take_out", "Took out %s; %d were out already.\n")
}

func (c *bookPutBackCommand) Run(ctx context.Context) error {
	return c.change(ctx, "/put_back", "Put back %s; %d were in the book already.\n")
}

// change reads the whole file first, so that a fault in it changes nothing.
func (c *bookChangeFlags) change(ctx context.Context, action, summary string) error {
	companies, err := c.all()
	if err != nil {
		return err
	}
	api, err := c.connect(ctx)
	if err != nil {
		return err
	}
	var total monitoring.BookChanged
	for some := range slices.Chunk(companies, monitoring.MaxBookChange) {
		var done monitoring.BookChanged
		request := monitoring.BookChange{Companies: some, Reason: c.Reason}
		if err := api.Send(ctx, http.MethodPost, bookPath+action, request, &done); err != nil {
			return err
		}
		total.Changed, total.Already = total.Changed+done.Changed, total.Already+done.Already
		total.Unknown = append(total.Unknown, done.Unknown...)
	}
	fmt.Printf(summary, companiesText(total.Changed), total.Already)
	for _, company := range total.Unknown {
		fmt.Fprintln(os.Stderr, "Not in the book:", files.Printable(company))
	}
	if len(total.Unknown) > 0 {
		return fmt.Errorf("%s had no evaluation, and nothing was done for them", companiesText(len(total.Unknown)))
	}
	return nil
}

func (c *bookChangeFlags) all() ([]string, error) {
	if c.File == "" {
		if c.Companies == nil {
			return nil, exitError{errors.New("name the companies, or give --file"), exitUsage}
		}
		return c.Companies, nil
	}
	in, err := openInput(c.File)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	listed, err := monitoring.CompaniesIn(in, c.options())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", in.name, err)
	}
	return append(listed, c.Companies...), nil
}
