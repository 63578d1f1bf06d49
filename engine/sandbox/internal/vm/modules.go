package vm

import (
	"slices"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/assay-engine/assay/engine/score"
)

// LinesPerFile is more lines than a file can have. A script and its modules are compiled as one chunk, in which the
// lines of the nth module are numbered from n × LinesPerFile. So one number places anything, until it is shown.
const LinesPerFile = 1_000_000

// Modules names those of a chunk, in the order in which their lines are numbered.
type Modules []string

// Locate gives the module that a line of the chunk is in, or "" for the script, and the line's number there.
func (m Modules) Locate(line int) (module string, number int) {
	if n := line / LinesPerFile; n > 0 && n <= len(m) {
		return m[n-1], line % LinesPerFile
	}
	return "", line
}

// Place turns a fault at a line of the chunk into one at a line of its file.
func (m Modules) Place(fault *score.Diagnostic) {
	if module, number := m.Locate(fault.Line); module != "" {
		fault.File, fault.Line = score.ModuleFile(module), number
	}
}

// PlaceAll is [Modules.Place] for many faults, which it also sorts.
func (m Modules) PlaceAll(faults score.Diagnostics) score.Diagnostics {
	for i := range faults {
		m.Place(&faults[i])
	}
	return faults.Sorted()
}

// prefix starts a message that is placed at a line of the chunk.
func (m Modules) prefix(line int) string {
	file := ChunkName
	if module, number := m.Locate(line); module != "" {
		file, line = score.ModuleFile(module), number
	}
	return file + ":" + strconv.Itoa(line) + ": "
}

// cutPrefix undoes prefix.
func (m Modules) cutPrefix(message string) (line int, rest string, ok bool) {
	place := placed.FindStringSubmatch(message)
	if place == nil {
		return 0, message, false
	}
	n := slices.Index(m, score.ModuleOf(place[1])) + 1
	line, _ = strconv.Atoi(place[2])
	return n*LinesPerFile + line, strings.TrimPrefix(message, place[0]), n > 0 || place[1] == ChunkName
}

// Require gives what a module returns. It runs once in a phase, and the value waits in a slot among the globals.
func Require(slot int, name string, main *lua.LFunction) *lua.LFunction {
	return operation(func(m *Machine, _ *lua.LState) Value {
		if m.globals[slot] == nil {
			value := m.Call1(main)
			if value == lua.LNil {
				m.Fail("the module %q returns nothing; it must return what it shares, as in return { f = f }", name)
			}
			m.globals[slot] = value
		}
		return m.globals[slot]
	})
}
