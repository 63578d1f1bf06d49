package cli

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/assay-engine/assay/admin/backtests"
)

// markdownOf is a report for a pull request. It names no company and leaves out the filter, which may: more people
// read a repository than may see those, and no erasure reaches it.
func markdownOf(backtest *backtests.Backtest, server, verdict string) string {
	var text strings.Builder
	paragraph := func(format string, args ...any) { fmt.Fprintf(&text, format+"\n\n", args...) }
	paragraph("### Backtest: %s", backtest.Summary)
	if verdict != "" {
		paragraph("**%s.**", verdict)
	}
	if shortfall := backtest.Shortfall(); shortfall != "" {
		paragraph("> This is not the whole picture: %s.", shortfall)
	}
	paragraph("Of `%s`, against release %d: %s; %s.",
		backtest.Change, backtest.Release, examinedText(backtest), countsText(backtest))
	for _, rows := range tablesOf(backtest) {
		rows[0][0] = "`" + strings.Replace(rows[0][0], ":", "`:", 1) // or a name's underscores could be emphasis
		for i, cells := range rows {
			fmt.Fprintf(&text, "| %s |\n", strings.Join(cells, " | "))
			if i == 0 {
				fmt.Fprintf(&text, "|---|%s\n", strings.Repeat("--:|", len(cells)-1))
			}
		}
		text.WriteString("\n")
	}
	if backtest.Examined > 0 {
		paragraph("%s", trustShiftText(backtest))
	}
	fmt.Fprintf(&text, "[See the companies](%s/console/backtests/%s)\n", publicURL(server), backtest.ID)
	return text.String()
}

// publicURL leaves out any password that a proxy wants.
func publicURL(server string) string {
	address, err := url.Parse(server)
	if err != nil {
		return ""
	}
	address.User = nil
	return strings.TrimSuffix(address.String(), "/")
}
