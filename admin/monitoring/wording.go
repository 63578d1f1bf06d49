package monitoring

import (
	"fmt"
	"strings"
)

// This file words a pass for the terminal and the console alike.

// Title says what a pass is for.
func (p *Pass) Title() string {
	switch p.Kind {
	case ForList:
		return fmt.Sprintf("Screening against %s v%d", p.List, p.Version)
	case ForReturn:
		return "Screening of companies that were put back"
	case ForBacktest:
		return fmt.Sprintf("Backtest of release %d on the book", p.Release)
	case ForRelease:
		return fmt.Sprintf("Release %d applied to the book", p.Release)
	default:
		return "Retry after an outage"
	}
}

// Summary is the report in one sentence, without its full stop.
func (p *Pass) Summary() string {
	affected := "affected"
	if p.Kind == ForRetry {
		affected = "retried"
	}
	parts := []string{fmt.Sprintf("%d checked", p.Companies), fmt.Sprintf("%d %s", p.Affected, affected)}
	if p.Renewed > 0 {
		parts = append(parts, fmt.Sprintf("%d decided alike by other scripts", p.Renewed))
	}
	if unchecked := p.Unchecked.Total(); unchecked > 0 {
		parts = append(parts, fmt.Sprintf("%d not checked", unchecked))
	}
	return p.Title() + ": " + strings.Join(parts, ", ")
}

var headings = map[Outcome]string{
	Affected:      "Affected",
	Recheck:       "Affected, and in need of fresh answers",
	Erased:        "Not checked: erased",
	NeverScreened: "Not checked: never screened against this list",
	Damaged:       "Not checked: the record is damaged",
	TakenOut:      "Not checked: taken out of the book",
	NoPolicy:      "Not checked: the policy is retired",
}

// Heading stands above the companies that had an outcome.
func (p *Pass) Heading(outcome Outcome) string {
	if p.Kind == ForRetry && outcome == Recheck {
		return "Retried"
	}
	return headings[outcome]
}
