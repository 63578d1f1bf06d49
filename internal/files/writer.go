package files

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/mattn/go-runewidth"

	"github.com/assay-engine/assay/engine/score"
)

// The formats of a [Writer].
const (
	Table     = "table"
	JSONLines = "jsonl"
	CSV       = "csv"
)

// Writer formats evaluations. It holds no state, so workers may share one and leave the order to their caller.
type Writer struct {
	format  string
	results Results
}

// NewWriter takes the algorithms that get columns in [CSV].
func NewWriter(format string, algorithms []string) (*Writer, error) {
	if format != Table && format != JSONLines && format != CSV {
		return nil, score.Invalid("format", "must be %s, %s or %s", Table, JSONLines, CSV)
	}
	return &Writer{format: format, results: Results{Algorithms: algorithms}}, nil
}

// ShowDecisions adds the columns that a policy calls for: its decision, and the points of each algorithm.
func (w *Writer) ShowDecisions() { w.results.Decisions = true }

// Results gives the columns that [CSV] has.
func (w *Writer) Results() Results { return w.results }

// Header is what goes before the first evaluation. It may be empty.
func (w *Writer) Header() []byte {
	switch w.format {
	case Table:
		return w.appendTableRow(nil, "NAME", "NATIONAL ID", "DECISION", "SCORE", "COMPLETE", "FINDINGS")
	case CSV:
		return appendCSVRow(nil, Texts(w.results.WholeColumns()...))
	default:
		return nil
	}
}

// Append adds one evaluation's line to buf. The subject is empty if it was erased; [JSONLines] does not look at it.
func (w *Writer) Append(buf []byte, e *score.Evaluation, company score.Subject) ([]byte, error) {
	if w.format == JSONLines {
		line, err := e.AppendJSON(buf)
		return append(line, '\n'), err
	}
	if w.format == CSV {
		return appendCSVRow(buf, w.results.WholeCells(e, company)), nil
	}
	complete := "no"
	if e.Complete {
		complete = "yes"
	}
	return w.appendTableRow(buf, cmp.Or(company.Name, "(erased)"), company.NationalID, string(e.Decision),
		decimal(e.TrustScore), complete, findings(e)), nil
}

func decimal(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }

// A spreadsheet that expects semicolons or tabs starts a new cell after each, whatever the quotes say.
var formulaStart = regexp.MustCompile(`^(\s*[-=+@＝＋－＠])|([;\t\r\n])("*[-=+@＝＋－＠])`)

// inert puts an apostrophe before what a spreadsheet would run as a formula.
func inert(text string) string {
	if !strings.ContainsAny(text, "-=+@＝＋－＠") {
		return text
	}
	return formulaStart.ReplaceAllString(text, "$2'$1$3")
}

func appendCSVRow(buf []byte, cells []Cell) []byte {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		if texts[i] = cell.Text; !cell.IsNumber {
			texts[i] = inert(cell.Text)
		}
	}
	out := bytes.NewBuffer(buf)
	_ = csv.NewWriter(out).WriteAll([][]string{texts}) // a buffer takes every write
	return out.Bytes()
}

// findings names every run that was not positive, as in "negative: age, filings; failed: registry (line 3: no reply)".
func findings(e *score.Evaluation) string {
	var parts []string
	if e.PolicyError != nil {
		parts = append(parts, runewidth.Truncate(e.DecisionReason, 100, "…"))
	}
	if e.Status != score.Processed {
		parts = append(parts, string(e.Status))
	} else if len(e.Runs) == 0 {
		parts = append(parts, "no algorithm was selected")
	}
	for _, wanted := range [...]string{
		string(score.Negative), string(score.Failed), string(score.TimedOut), string(score.Inconclusive),
	} {
		var names []string
		for i := range e.Runs {
			if e.Runs[i].Verdict() == wanted {
				names = append(names, finding(&e.Runs[i]))
			}
		}
		if names != nil {
			parts = append(parts, wanted+": "+strings.Join(names, ", "))
		}
	}
	return strings.Join(parts, "; ")
}

func finding(run *score.Run) string {
	if run.Status != score.Failed {
		return run.Name
	}
	return run.Name + " (" + runewidth.Truncate(run.Explanation(), 100, "…") + ")"
}

func (w *Writer) appendTableRow(buf []byte, name, nationalID, decision, trustScore, complete, findings string) []byte {
	line := fitted(name, 36) + "  " + fitted(nationalID, 20)
	if w.results.Decisions {
		line += "  " + fitted(decision, 8)
	}
	line += fmt.Sprintf("  %6s  %-8s  %s", trustScore, complete, Printable(findings))
	return append(append(buf, strings.TrimRight(line, " ")...), '\n')
}

func fitted(text string, width int) string {
	return runewidth.FillRight(runewidth.Truncate(Printable(text), width, "…"), width)
}

// Printable replaces what would move a terminal's cursor, change its colours or reverse the line.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.In(r, unicode.Cc, unicode.Bidi_Control):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
