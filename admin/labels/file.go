package labels

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/files"
)

// Spellings is what a file writes for each outcome besides its name, such as 1 and 0 in a column of defaults.
type Spellings struct{ Bad, Good []string }

func (s Spellings) outcome(text string) Outcome {
	matches := func(spelling string) bool { return strings.EqualFold(strings.TrimSpace(spelling), text) }
	switch {
	case matches(string(Bad)), slices.ContainsFunc(s.Bad, matches):
		return Bad
	case matches(string(Good)), slices.ContainsFunc(s.Good, matches):
		return Good
	}
	return Outcome(text)
}

// File is a file of labels in which every row is sound. It has one label for each company.
type File struct {
	Labels  []NewLabel
	Lines   []int // of each label
	Undated int   // labels that take the time at which they are recorded
	Blank   int   // rows with no label, whose outcome is not known yet
}

// ReadFile reads a whole file before anything is stored, so that a fault on its last line leaves nothing half done.
func ReadFile(in io.ReadSeeker, options files.Options, spellings Spellings) (*File, error) {
	var all File
	var faults score.Diagnostics
	for row, err := range files.Labels(in, options) {
		var label NewLabel
		if err == nil {
			label, err = readRow(row, spellings)
		}
		switch {
		case err != nil:
			if faults = append(faults, score.DiagnosticsOf(err)...); len(faults) >= shownFaults {
				return nil, faults
			}
		case label.Label == "":
			all.Blank++
		default:
			all.Labels, all.Lines = append(all.Labels, label), append(all.Lines, row.Line)
		}
	}
	if faults != nil {
		return nil, faults
	}
	if all.Labels == nil {
		return nil, score.Invalid("file", "has no row with a label")
	}
	chosen, err := choose(all.Labels, func(index int, fault score.Diagnostic) score.Diagnostic {
		if fault.Line = all.Lines[index]; !all.Labels[index].Label.valid() {
			fault.Message += "; say how the file writes them with --bad and --good"
		}
		return fault
	})
	if err != nil {
		return nil, err
	}
	file := &File{Blank: all.Blank}
	for _, each := range chosen {
		file.Labels, file.Lines = append(file.Labels, all.Labels[each.index]), append(file.Lines, all.Lines[each.index])
		if each.date.IsZero() {
			file.Undated++
		}
	}
	return file, nil
}

func readRow(row files.Row, spellings Spellings) (NewLabel, error) {
	var read struct {
		Country    string `json:"country"`
		NationalID string `json:"national_id"`
		Label      any    `json:"label"` // JSON may have true or 1
		Date       any    `json:"date"`  // a column of numbers is refused as no date, by its line
	}
	if err := json.Unmarshal(row.JSON, &read); err != nil {
		return NewLabel{}, score.Diagnostic{Line: row.Line, Message: "country and national_id must be text, in an object"}
	}
	text := func(value any) string { return strings.TrimSpace(fmt.Sprint(cmp.Or(value, ""))) }
	return NewLabel{read.Country, read.NationalID, spellings.outcome(text(read.Label)), text(read.Date)}, nil
}

// Send records the file in parts, and adds up their receipts. Its unmatched are lines. It is safe to repeat.
func (f *File) Send(record func([]NewLabel) (*Receipt, error)) (*Receipt, error) {
	const part = 2000 // small enough that other changes get their turn
	total := new(Receipt)
	for from := 0; from < len(f.Labels); from += part {
		receipt, err := record(f.Labels[from:min(from+part, len(f.Labels))])
		if err != nil {
			return nil, err
		}
		total.Recorded, total.Unchanged = total.Recorded+receipt.Recorded, total.Unchanged+receipt.Unchanged
		for _, index := range receipt.Unmatched {
			total.Unmatched = append(total.Unmatched, f.Lines[from+index])
		}
	}
	return total, nil
}

// Summary tells a person, in a few sentences, what came of sending the file.
func (f *File) Summary(receipt *Receipt) []string {
	lines := []string{fmt.Sprintf("Labels recorded: %d. Unchanged: %d.", receipt.Recorded, receipt.Unchanged)}
	if left := receipt.Unmatched; len(left) > 0 {
		first := strings.Trim(fmt.Sprint(left[:min(len(left), 10)]), "[]")
		lines = append(lines, fmt.Sprintf(
			"Left out, because the company has no evaluation before the label's date: %d (first on lines %s).",
			len(left), strings.ReplaceAll(first, " ", ", ")))
	}
	if f.Undated > 0 && receipt.Recorded > 0 {
		lines = append(lines, fmt.Sprintf("With no date in the past, and so known as of now: %d.", f.Undated))
	}
	if f.Blank > 0 {
		lines = append(lines, fmt.Sprintf("Rows with no label: %d.", f.Blank))
	}
	return lines
}
