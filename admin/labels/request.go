package labels

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/record"
)

// NewLabel says how a company turned out.
type NewLabel struct {
	Country    string  `json:"country,omitempty"`
	NationalID string  `json:"national_id"`
	Label      Outcome `json:"label"`
	Date       string  `json:"date,omitempty"` // when that became known: now, unless told
}

// choice is a label that has been checked.
type choice struct {
	index   int // among those sent
	company record.CompanyRef
	outcome Outcome
	date    time.Time // zero for now
}

func (n NewLabel) check(now time.Time) (choice, *score.Diagnostic) {
	checked := choice{company: record.RefOf(score.KeyOf(n.Country, n.NationalID)), outcome: n.Label}
	date, isDate := score.Instant(n.Date)
	switch {
	case score.FoldIdentifier(n.NationalID) == "":
		return checked, &score.Diagnostic{Field: "national_id", Message: "is required, with at least one letter or digit"}
	case !n.Label.valid():
		return checked, &score.Diagnostic{
			Field: "label", Message: fmt.Sprintf("must be bad or good, and is %.40q", n.Label),
		}
	case n.Date != "" && (!isDate || date.IsZero()):
		return checked, &score.Diagnostic{
			Field: "date", Message: "must be a date such as 2026-03-01, or a time such as 2026-03-01T09:30:00Z",
		}
	case n.Date != "" && date.Before(now): // whatever is sent is known by now at the latest
		checked.date = date.Truncate(time.Microsecond)
	}
	return checked, nil
}

const shownFaults = 20

// choose checks labels, and keeps one for each company, so that their order makes no difference. Place tells a fault
// where it is.
func choose(sent []NewLabel, place func(index int, fault score.Diagnostic) score.Diagnostic) ([]choice, error) {
	var faults score.Diagnostics
	now, byCompany := time.Now(), map[record.CompanyRef][]choice{}
	for index, label := range sent {
		checked, fault := label.check(now)
		if checked.index = index; fault == nil {
			byCompany[checked.company] = append(byCompany[checked.company], checked)
		} else if faults = append(faults, place(index, *fault)); len(faults) == shownFaults {
			break
		}
	}
	if faults != nil {
		return nil, faults
	}
	chosen := make([]choice, 0, len(byCompany))
	for _, all := range byCompany {
		last, clear := lastOutcome(all, now)
		if chosen = append(chosen, last); !clear && len(faults) < shownFaults {
			faults = append(faults, place(last.index, score.Diagnostic{
				Field: "label", Message: "the company is both bad and good on one date: keep one, or give each its date",
			}))
		}
	}
	if faults != nil {
		return nil, faults
	}
	slices.SortFunc(chosen, func(a, b choice) int { return a.index - b.index })
	return chosen, nil
}

// lastOutcome gives a company's latest label. One that stayed bad for a while is dated from when it turned so.
func lastOutcome(all []choice, now time.Time) (last choice, clear bool) {
	slices.SortStableFunc(all, func(a, b choice) int { return cmp.Or(b.date, now).Compare(cmp.Or(a.date, now)) })
	last = all[0]
	for _, earlier := range all[1:] {
		switch {
		case earlier.outcome != last.outcome:
			return last, !earlier.date.Equal(all[0].date)
		case last.outcome == Bad:
			last = earlier
		}
	}
	return last, true
}
