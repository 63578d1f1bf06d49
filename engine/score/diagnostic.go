package score

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// Diagnostic is one fault in what a user wrote or sent, with its place as far as it is known.
type Diagnostic struct {
	Message string `json:"message"`
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitzero"`
	Column  int    `json:"column,omitzero"`
	Field   string `json:"field,omitempty"`

	// Limit names the budget that was spent, when that is the fault.
	Limit Limit `json:"limit,omitempty"`
}

// Limit is a budget of a script or selector, such as "fuel".
type Limit string

// These two backstops depend on the machine and not on the script, so a run that met one need not meet it again.
const (
	ClockLimit       Limit = "clock"
	InterpreterFault Limit = "interpreter"
)

// Repeatable reports whether the same input always gives this fault.
func (d Diagnostic) Repeatable() bool { return d.Limit != ClockLimit && d.Limit != InterpreterFault }

func (d Diagnostic) Error() string {
	text := d.Message
	if d.Field != "" {
		text = d.Field + ": " + text
	}
	switch {
	case d.File != "" && d.Line > 0:
		return fmt.Sprintf("%s:%d: %s", d.File, d.Line, text)
	case d.File != "":
		return d.File + ": " + text
	case d.Line > 0:
		return fmt.Sprintf("line %d: %s", d.Line, text)
	}
	return text
}

// Diagnostics is every fault found in one input.
type Diagnostics []Diagnostic

// maxDiagnostics keeps a reply small when every item of a large input is wrong.
const maxDiagnostics = 100

// Invalid is the error for one bad field.
func Invalid(field, format string, args ...any) error {
	return Diagnostics{{Field: field, Message: fmt.Sprintf(format, args...)}}
}

// DiagnosticsOf gives the faults in err, or its text as one fault if it holds none.
func DiagnosticsOf(err error) Diagnostics {
	if faults, ok := errors.AsType[Diagnostics](err); ok {
		return faults
	}
	if fault, ok := errors.AsType[Diagnostic](err); ok {
		return Diagnostics{fault}
	}
	return Diagnostics{{Message: err.Error()}}
}

// Add notes a fault in a field.
func (d *Diagnostics) Add(field, format string, args ...any) {
	if len(*d) < maxDiagnostics {
		*d = append(*d, Diagnostic{Field: field, Message: fmt.Sprintf(format, args...)})
	}
}

// In places every fault in a file. One that is in a module stays there, in the folder of that file.
func (d Diagnostics) In(file string) Diagnostics {
	for i := range d {
		if ModuleOf(d[i].File) != "" {
			d[i].File = filepath.Join(filepath.Dir(file), d[i].File)
		} else {
			d[i].File = file
		}
	}
	return d
}

// At places every fault on a line.
func (d Diagnostics) At(line int) Diagnostics {
	for i := range d {
		d[i].Line = line
	}
	return d
}

// Sorted puts the faults in order of file and line.
func (d Diagnostics) Sorted() Diagnostics {
	slices.SortStableFunc(d, func(a, b Diagnostic) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	return d
}

// Distinct leaves out the faults that repeat an earlier one.
func (d Diagnostics) Distinct() Diagnostics {
	seen := map[Diagnostic]bool{}
	return slices.DeleteFunc(d, func(fault Diagnostic) bool {
		repeated := seen[fault]
		seen[fault] = true
		return repeated
	})
}

// Err is nil when there is no fault.
func (d Diagnostics) Err() error {
	if len(d) == 0 {
		return nil
	}
	return d
}

func (d Diagnostics) Error() string {
	lines := make([]string, len(d))
	for i, fault := range d {
		lines[i] = fault.Error()
	}
	return strings.Join(lines, "\n")
}
