package cli

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/admin/backtests"
	"github.com/assay-engine/assay/cli/client"
	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/files"
)

// reportFlags is how a command prints a backtest or a shadow.
type reportFlags struct {
	Kind  string `enum:"changed,flipped,newly_selected,dropped,reweighted,failed,needs_live_data" default:"changed" help:"Which evaluations to list: changed, flipped, newly_selected, dropped, reweighted, failed or needs_live_data."`
	Limit uint   `default:"10" help:"How many of them to list."`
	JSON  bool   `help:"Print the report as the API gives it."`
}

func (f reportFlags) report(ctx context.Context, api client.Client, backtest *backtests.Backtest) error {
	if err := awaitBacktest(ctx, api, backtest); err != nil {
		return err
	}
	if err := f.print(ctx, api, backtest); err != nil {
		return err
	}
	if backtest.Status == backtests.Failed {
		return fmt.Errorf("%s failed, because %s", backtestTitle(backtest), backtest.Error)
	}
	return nil
}

func (f reportFlags) print(ctx context.Context, api client.Client, backtest *backtests.Backtest) error {
	if f.JSON {
		defer fmt.Println()
		return json.MarshalWrite(os.Stdout, backtest, jsontext.Multiline(true))
	}
	printBacktestCounts(backtest)
	if backtest.Examined > 0 {
		printBeforeAndAfter(&backtest.Report)
		printTrustShift(backtest)
	}
	if backtest.Status == backtests.Failed {
		return nil // listing the changes runs the version again, which may be what failed
	}
	return f.printChanges(ctx, api, backtest)
}

func backtestTitle(backtest *backtests.Backtest) string {
	if backtest.Shadow {
		return "Shadow " + backtest.ID
	}
	return "Backtest " + backtest.ID
}

func printBacktestCounts(backtest *backtests.Backtest) {
	fmt.Printf("%s of %s v%d: %s\n", backtestTitle(backtest), backtest.Name, backtest.Version, backtest.Status)
	if shortfall := backtest.Shortfall(); shortfall != "" {
		fmt.Printf("This is not the whole picture: %s.\n", shortfall)
	}
	fmt.Printf("%d of %s examined", backtest.Examined, plural(backtest.Total, "evaluation"))
	skipped := backtest.Skipped
	for _, cause := range []struct {
		count int
		text  string
	}{
		{skipped.FilteredOut, "filtered out"}, {skipped.FilterFailed, "on which the filter failed"},
		{skipped.Unfinished, "unfinished"}, {skipped.Erased, "erased"}, {skipped.Damaged, "damaged"},
	} {
		if cause.count > 0 {
			fmt.Printf(", %d %s", cause.count, cause.text)
		}
	}
	var counts []string
	for _, kind := range engine.ChangeKinds[1:] {
		counts = append(counts, fmt.Sprintf("%d %s", backtest.Of(kind), spaced(kind)))
	}
	fmt.Printf("\n%s\n", strings.Join(counts, ", "))
	if skipped.FilterFailed > 0 {
		fmt.Println("A filter fails where a field is missing or of another type. Guard it, as in: company.age != nil && company.age > 1")
	}
}

// printBeforeAndAfter leaves out the rows and columns that are empty.
func printBeforeAndAfter(report *engine.Report) {
	var befores, afters []engine.Outcome
	header := []string{`before \ after`}
	for _, outcome := range engine.Outcomes {
		if slices.ContainsFunc(report.Table, func(cell engine.Cell) bool { return cell.Before == outcome }) {
			befores = append(befores, outcome)
		}
		if slices.ContainsFunc(report.Table, func(cell engine.Cell) bool { return cell.After == outcome }) {
			afters, header = append(afters, outcome), append(header, spaced(outcome))
		}
	}
	rows := [][]string{header}
	for _, before := range befores {
		row := []string{spaced(before)}
		for _, after := range afters {
			row = append(row, strconv.Itoa(report.Cell(before, after)))
		}
		rows = append(rows, row)
	}
	fmt.Println()
	printTable(rows)
}

func printTrustShift(backtest *backtests.Backtest) {
	shift := backtest.TrustShift
	var parts []string
	for _, each := range shift.Distribution {
		if each.Shift != 0 {
			parts = append(parts, fmt.Sprintf("%d by %+g", each.Count, each.Shift))
		}
	}
	if parts == nil {
		fmt.Printf("\nNo trust score is known to move, of the %d examined.\n", backtest.Examined)
		return
	}
	fmt.Printf("\nTrust scores move by %+.3g on average: %s.\n", shift.Mean, strings.Join(parts, ", "))
}

func (f reportFlags) printChanges(ctx context.Context, api client.Client, backtest *backtests.Backtest) error {
	total := backtest.Of(engine.ChangeKind(f.Kind))
	left := min(int(f.Limit), total)
	if left == 0 {
		return nil
	}
	fmt.Printf("\n%d of %d %s:\n", left, total, spaced(f.Kind))
	for query := (url.Values{"kind": {f.Kind}}); left > 0; {
		query.Set("limit", strconv.Itoa(left))
		var page db.Page[backtests.Change]
		if err := api.Get(ctx, backtestPath(backtest.ID)+"/changes?"+query.Encode(), &page); err != nil {
			return err
		}
		for _, change := range page.Items {
			printChange(&change)
		}
		if left -= len(page.Items); page.Next == nil {
			break
		}
		query.Set("cursor", *page.Next)
	}
	return nil
}

func printChange(change *backtests.Change) {
	company := "(erased)"
	if !change.Erased {
		company = fmt.Sprintf("%s (%s), trust %g", change.Name, change.NationalID, change.TrustBefore)
	}
	if change.TrustShift != 0 {
		company += fmt.Sprintf(" → %.12g", change.TrustBefore+change.TrustShift)
	}
	outcome := func(outcome engine.Outcome, reason string) string {
		return files.Printable(strings.TrimSuffix(spaced(outcome)+": "+reason, ": "))
	}
	fmt.Printf("  %s  %s\n    was  %s\n    now  %s\n",
		change.EvaluationID, files.Printable(company), outcome(change.Before, change.ReasonBefore), outcome(change.After, change.ReasonAfter))
}

// spaced spells a name of the API for people.
func spaced[T ~string](name T) string { return strings.ReplaceAll(string(name), "_", " ") }
