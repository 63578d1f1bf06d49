package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/assay-engine/assay/admin/algorithms"
	"github.com/assay-engine/assay/engine/sandbox"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/engine/selector"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/files"
	"github.com/assay-engine/assay/internal/verify"
)

type explainCommand struct {
	ID        string `arg:"" help:"A stored evaluation's id."`
	Algorithm string `arg:"" optional:"" help:"Only this algorithm or policy."`
	remote
}

func (c *explainCommand) Run(ctx context.Context) error {
	var page db.Page[algorithms.Explanation]
	if err := c.get(ctx, evaluationPath(c.ID)+"/explanation?algorithm="+url.QueryEscape(c.Algorithm), &page); err != nil {
		return err
	}
	if len(page.Items) == 0 {
		fmt.Println("No algorithm was live for this evaluation.")
	}
	for i, explanation := range page.Items {
		if i > 0 {
			fmt.Println()
		}
		printExplanation(fmt.Sprintf("%s v%d", explanation.Name, explanation.Version), explanation)
	}
	return nil
}

func printExplanation(title string, e algorithms.Explanation) {
	run, outcome := cmp.Or(e.Run, &score.Run{}), "not selected"
	log, reads := run.Log, "Context that was read"
	switch {
	case e.Ruling != nil:
		outcome, log, reads = string(e.Ruling.Decision)+": "+e.Ruling.DecisionReason, e.Ruling.PolicyLog, "What was read"
	case run.Points != nil:
		outcome = run.PointsText() + " points: " + run.Explanation()
	case e.Selected:
		outcome = run.Verdict() + ": " + run.Explanation()
	}
	fmt.Printf("%s: %s\n", title, files.Printable(strings.TrimSuffix(outcome, ": ")))
	if e.Warning != "" {
		fmt.Printf("  Warning: %s\n", files.Printable(e.Warning))
	}
	printSection("Selector", e.Clauses, clauseText)
	printSection("Calls", run.Calls, func(call score.Call) string {
		return verify.Describe(call.Request) + " → " + verify.Shorten(cmp.Or(call.Error, string(call.Answer)))
	})
	printSection("Log", log, func(line string) string { return line })
	printSection("Lines that ran", e.Lines, lineText)
	printSection(reads, e.Reads, func(read sandbox.Read) string { return read.Path + " = " + string(read.Value) })
}

func printSection[T any](title string, items []T, text func(T) string) {
	if len(items) > 0 {
		fmt.Printf("  %s\n", title)
	}
	for _, item := range items {
		fmt.Printf("    %s\n", strings.TrimRight(files.Printable(text(item)), " "))
	}
}

func lineText(line algorithms.Line) string {
	if line.Module != "" {
		return fmt.Sprintf("%s:%-3d  %s", score.ModuleFile(line.Module), line.Number, line.Text)
	}
	return fmt.Sprintf("%3d  %s", line.Number, line.Text)
}

func clauseText(clause selector.Clause) string {
	show := func(value any) string {
		text, _ := json.Marshal(value) // it came as JSON
		return string(text)
	}
	var fields []string
	for _, field := range clause.Fields {
		fields = append(fields, field.Path+" = "+show(field.Value))
	}
	text := clause.Text + " → " + cmp.Or(clause.Error, show(clause.Value))
	if fields != nil {
		text += ", with " + strings.Join(fields, ", ")
	}
	return text
}
