package sandbox

import (
	"cmp"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/engine/sandbox/internal/compile"
	"github.com/assay-engine/assay/engine/sandbox/internal/vm"
)

const (
	maxReads     = 200
	maxReadBytes = 1 << 10
)

// Trace gathers what happened over any number of calls of one [Program], one call at a time.
// The zero value is ready. A traced run executes the same code as a plain one, on the same budgets.
type Trace struct {
	script *compile.Script
	tracer vm.Tracer
	reads  []Read
	seen   map[string]bool
}

// Read is a value of the context that evaluate_context looked at.
type Read struct {
	Path  string         `json:"path"`  // as a script spells it: context.members[1].name, or #context.members
	Value jsontext.Value `json:"value"` // null if absent; a long one is replaced by a note
}

// Coverage says how much of a script and its modules ran. A line counts if a statement starts on it; each if and
// elseif has two branches.
type Coverage struct {
	Lines           int `json:"lines"`
	LinesCovered    int `json:"lines_covered"`
	Branches        int `json:"branches"`
	BranchesCovered int `json:"branches_covered"`

	Missed                    // in the script itself
	Modules map[string]Missed `json:"modules,omitempty"` // in each module that did not run whole
}

// Missed is what did not run in one file.
type Missed struct {
	MissedLines    []int    `json:"missed_lines"`
	MissedBranches []Branch `json:"missed_branches"`
}

// Branch is the way that the if or elseif on a line goes when its condition is true, or false.
type Branch struct {
	Line int  `json:"line"`
	When bool `json:"when"`
}

func (t *Trace) tracerFor(script *compile.Script) *vm.Tracer {
	if t == nil {
		return nil
	}
	if t.script != script {
		*t = Trace{script: script, seen: map[string]bool{}}
		t.tracer = vm.Tracer{Ran: make([]bool, len(script.Lines)), Read: t.noteRead}
	}
	return &t.tracer
}

func (t *Trace) noteRead(path string, data any) {
	if t.seen[path] {
		return
	}
	value, err := json.Marshal(data, json.Deterministic(true))
	if err != nil || len(value) > maxReadBytes {
		value = []byte(`"(too long to show)"`)
	}
	t.seen[path], t.reads = true, append(t.reads, Read{path, value})
	if len(t.reads) == maxReads {
		t.tracer.Read = nil
	}
}

// Reads are the first 200 values read, in order and once each.
func (t *Trace) Reads() []Read { return t.reads }

// Lines are those of the script on which a statement ran, in order.
func (t *Trace) Lines() []int { return t.ModuleLines("") }

// ModuleLines is [Trace.Lines] for one of the script's modules.
func (t *Trace) ModuleLines(name string) (lines []int) {
	if t.script == nil {
		return nil
	}
	ran, _ := t.splitLines(t.script)
	for _, line := range ran {
		if module, number := t.script.Modules.Locate(line); module == name {
			lines = append(lines, number)
		}
	}
	return lines
}

func (t *Trace) splitLines(script *compile.Script) (ran, missed []int) {
	lines := map[int]bool{}
	for _, statement := range script.Statements {
		lines[statement.Line] = lines[statement.Line] || t.ranAny(script, statement.Instruction)
	}
	for _, line := range slices.Sorted(maps.Keys(lines)) {
		if lines[line] {
			ran = append(ran, line)
		} else {
			missed = append(missed, line)
		}
	}
	return ran, missed
}

func (t *Trace) ranAny(script *compile.Script, instructions ...int) bool {
	return t != nil && t.script == script && slices.ContainsFunc(instructions, func(i int) bool { return t.tracer.Ran[i] })
}

// Coverage sums up a trace of this program.
func (p *Program) Coverage(t *Trace) Coverage {
	ran, missed := t.splitLines(p.script)
	coverage := Coverage{Lines: len(ran) + len(missed), LinesCovered: len(ran), Branches: len(p.script.Branches)}
	files := map[string]Missed{}
	for _, line := range missed {
		module, number := p.script.Modules.Locate(line)
		files[module] = Missed{MissedLines: append(files[module].MissedLines, number)}
	}
	byLine := func(a, b compile.Branch) int { return cmp.Compare(a.Line, b.Line) }
	for _, branch := range slices.SortedStableFunc(slices.Values(p.script.Branches), byLine) {
		if t.ranAny(p.script, branch.Instructions...) {
			coverage.BranchesCovered++
			continue
		}
		module, number := p.script.Modules.Locate(branch.Line)
		files[module] = Missed{files[module].MissedLines, append(files[module].MissedBranches, Branch{number, branch.When})}
	}
	coverage.Missed = files[""]
	if delete(files, ""); len(files) > 0 {
		coverage.Modules = files
	}
	return coverage
}
