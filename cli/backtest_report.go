package cli

import (
	"cmp"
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
	Kind  engine.ChangeKind `placeholder:"COUNT" help:"Which evaluations to list, as the name of a count: decisions_changed, hit, freed, flipped, failed…"`
	Limit *uint             `placeholder:"10" help:"How many of them to list."`
	JSON  bool              `help:"Print the report as the API gives it."`
}

func (f reportFlags) checkKind() error {
	if f.Kind != "" && !slices.Contains(engine.ChangeKinds, f.Kind) {
		return fmt.Errorf("--kind must be one of %v", engine.ChangeKinds)
	}
	return nil
}

// failureOf is nil unless the backtest failed.
func failureOf(backtest *backtests.Backtest) error {
	if backtest.Status != backtests.Failed {
		return nil
	}
	return fmt.Errorf("%s failed, because %s", backtestTitle(backtest), backtest.Error)
}

func (f reportFlags) print(ctx context.Context, api client.Client, backtest *backtests.Backtest) error {
	if f.JSON {
		defer fmt.Println()
		return json.MarshalWrite(os.Stdout, backtest, jsontext.Multiline(true))
	}
	fmt.Printf("%s of %s: %s\n", backtestTitle(backtest), backtest.Change, backtest.Status)
	if shortfall := backtest.Shortfall(); shortfall != "" {
		fmt.Printf("This is not the whole picture: %s.\n", shortfall)
	}
	fmt.Printf("%s.\n%s\n%s\n", backtest.Summary, examinedText(backtest), countsText(backtest))
	if backtest.Skipped.FilterFailed > 0 {
		fmt.Println("A filter fails where a field is missing or of another type. " +
			"Guard it, as in: company.age != nil && company.age > 1")
	}
	for _, rows := range tablesOf(backtest) {
		fmt.Println()
		printTable(rows)
	}
	if backtest.Examined > 0 {
		fmt.Printf("\n%s\n", trustShiftText(backtest))
	}
	if backtest.Status == backtests.Failed {
		return nil // listing the changes tries the change again, which may be what failed
	}
	return f.printChanges(ctx, api, backtest)
}

func backtestTitle(backtest *backtests.Backtest) string {
	if backtest.Shadow {
		return "Shadow " + backtest.ID
	}
	return "Backtest " + backtest.ID
}

func examinedText(backtest *backtests.Backtest) string {
	text := fmt.Sprintf("%d of %s examined", backtest.Examined, plural(backtest.Total, "evaluation"))
	skipped := backtest.Skipped
	for _, cause := range []struct {
		count int
		text  string
	}{
		{skipped.FilteredOut, "filtered out"}, {skipped.FilterFailed, "on which the filter failed"},
		{skipped.Unfinished, "unfinished"}, {skipped.Erased, "erased"}, {skipped.Damaged, "damaged"},
	} {
		if cause.count > 0 {
			text += fmt.Sprintf(", %d %s", cause.count, cause.text)
		}
	}
	return text
}

// countsText has the counts that are about runs.
func countsText(backtest *backtests.Backtest) string {
	kinds := []engine.ChangeKind{
		engine.KindFlipped, engine.KindNewlySelected, engine.KindDropped, engine.KindReweighted,
		engine.KindFailed, engine.KindNeedsLiveData,
	}
	if len(backtest.Change.Lists)+backtest.Hit+backtest.Freed > 0 {
		kinds = slices.Insert(kinds, 0, engine.KindHit, engine.KindFreed)
	}
	counts := make([]string, len(kinds))
	for i, kind := range kinds {
		counts[i] = fmt.Sprintf("%d %s", backtest.Of(kind), spaced(kind))
	}
	return strings.Join(counts, ", ")
}

// tablesOf gives the decisions before and after, and then each algorithm's outcomes.
func tablesOf(backtest *backtests.Backtest) (tables [][][]string) {
	if backtest.Decided() {
		tables = append(tables, rowsOf("decision", backtest.Decisions))
	}
	if backtest.Labels.Any() {
		tables = append(tables, labelRows(backtest.Labels))
	}
	for _, algorithm := range backtest.Algorithms {
		tables = append(tables, rowsOf(algorithm.Name, algorithm.Table))
	}
	return tables
}

func rowsOf(title string, table engine.Table) [][]string {
	header := []string{title + ": before ↓ after →"}
	for _, after := range table.Afters() {
		header = append(header, spaced(after))
	}
	rows := [][]string{header}
	for _, before := range table.Befores() {
		row := []string{spaced(before)}
		for _, after := range table.Afters() {
			row = append(row, strconv.Itoa(table.Cell(before, after)))
		}
		rows = append(rows, row)
	}
	return rows
}

func trustShiftText(backtest *backtests.Backtest) string {
	var parts []string
	for _, band := range backtest.ShiftBands() {
		if band.From == band.To {
			parts = append(parts, fmt.Sprintf("%d by %+g", band.Count, band.From))
		} else {
			parts = append(parts, fmt.Sprintf("%d by %+g to %+g", band.Count, band.From, band.To))
		}
	}
	if parts == nil {
		return fmt.Sprintf("No trust score is known to move, of the %d examined.", backtest.Examined)
	}
	return fmt.Sprintf("Trust scores move by %+.3g on average: %s.", backtest.TrustShift.Mean, strings.Join(parts, ", "))
}

func (f reportFlags) printChanges(ctx context.Context, api client.Client, backtest *backtests.Backtest) error {
	kind := cmp.Or(f.Kind, backtest.FirstKind())
	total := backtest.Of(kind)
	left := min(int(*cmp.Or(f.Limit, new(uint(10)))), total)
	if left == 0 {
		return nil
	}
	fmt.Printf("\n%d of %d %s:\n", left, total, spaced(kind))
	for query := (url.Values{"kind": {string(kind)}}); left > 0; {
		query.Set("limit", strconv.Itoa(left))
		var page db.Page[backtests.Change]
		if err := api.Get(ctx, backtestPath(backtest.ID)+"/changes?"+query.Encode(), &page); err != nil {
			return err
		}
		for _, change := range page.Items {
			printChange(&change, backtest.Name == "")
		}
		if left -= len(page.Items); page.Next == nil {
			break
		}
		query.Set("cursor", *page.Next)
	}
	return nil
}

// printChange leaves out the algorithm's name where it goes without saying.
func printChange(change *backtests.Change, named bool) {
	company := "(erased)"
	if !change.Erased {
		company = fmt.Sprintf("%s (%s), trust %g", change.Name, change.NationalID, change.TrustBefore)
	}
	if change.TrustShift != 0 {
		company += fmt.Sprintf(" → %.12g", change.TrustBefore+change.TrustShift)
	}
	fmt.Printf("  %s  %s\n", change.EvaluationID, files.Printable(company))
	line := func(label string, outcome engine.Outcome, reason string) {
		fmt.Printf("    %s  %s\n", label, files.Printable(strings.TrimSuffix(spaced(outcome)+": "+reason, ": ")))
	}
	was, now := "was", "now"
	if decision := change.Decision; decision.Before != engine.Undecided || decision.After != engine.Undecided {
		line(was, decision.Before, change.DecisionReasonBefore)
		line(now, decision.After, change.DecisionReasonAfter)
		named = true
	}
	if named && change.Algorithm != "" {
		was, now = change.Algorithm+" was", change.Algorithm+" now"
	}
	if change.RunTells() {
		line(was, change.Before, change.ReasonBefore)
		line(now, change.After, change.ReasonAfter)
	}
}

// spaced spells a name of the API for people.
func spaced[T ~string](name T) string { return strings.ReplaceAll(string(name), "_", " ") }
