package cli

import (
	"context"
	"fmt"
	"net/url"
	"strconv"

	"github.com/assay-engine/assay/admin/backtests"
	"github.com/assay-engine/assay/admin/labels"
)

type qualityCommand struct {
	Policy string `placeholder:"NAME" help:"The policy: default unless told."`
	From   string `placeholder:"DATE" help:"Only evaluations created at or after this date or time."`
	To     string `placeholder:"DATE" help:"Only evaluations created before it."`
	remote
}

func (c *qualityCommand) Run(ctx context.Context) error {
	query := url.Values{}
	for name, value := range map[string]string{"policy": c.Policy, "from": c.From, "to": c.To} {
		if value != "" {
			query.Set(name, value)
		}
	}
	var quality labels.Quality
	if err := c.get(ctx, "/quality?"+query.Encode(), &quality); err != nil {
		return err
	}
	if quality.Bad+quality.Good == 0 {
		fmt.Printf("No company under the policy %q has a label. Record some with assay label FILE.\n", quality.Policy)
		return nil
	}
	fmt.Printf("%d bad and %d good companies\n\n", quality.Bad, quality.Good)
	row := func(name string, p labels.Performance, alone string) []string {
		return []string{
			name, partOf(p.Caught, p.Bad()), strconv.Itoa(p.Missed), partOf(p.FalseAlarms, p.Good()), alone,
			partOf(p.Overturned, p.Reviewed),
		}
	}
	rows := [][]string{{"", "CAUGHT", "MISSED", "FALSE ALARMS", "CAUGHT ALONE", "OVERTURNED"}}
	if quality.Undecided < quality.Bad+quality.Good {
		rows = append(rows, row("policy "+quality.Policy, quality.Decisions, ""))
	}
	for _, algorithm := range quality.Algorithms {
		rows = append(rows, row(algorithm.Name, algorithm.Performance, strconv.Itoa(algorithm.CaughtAlone)))
	}
	printTable(rows)
	if score := quality.Score; score.AUC != nil {
		fmt.Printf("\nTrust score: AUC %.3f, KS %.3f at a cut-off of %g\n", *score.AUC, *score.KS, *score.KSCutOff)
	}
	return nil
}

func partOf(part, whole int) string {
	if whole == 0 {
		return "-"
	}
	return fmt.Sprintf("%d of %d (%.1f%%)", part, whole, 100*float64(part)/float64(whole))
}

// labelRows is a backtest's table of labels.
func labelRows(counted backtests.Labels) [][]string {
	row := func(side string, c labels.Counts) []string {
		return []string{
			side, partOf(c.Caught, c.Bad()), strconv.Itoa(c.Missed), partOf(c.FalseAlarms, c.Good()), strconv.Itoa(c.Passed),
		}
	}
	return [][]string{
		{"labels: companies", "caught", "missed", "false alarms", "passed"},
		row("before", counted.Before), row("after", counted.After),
	}
}
