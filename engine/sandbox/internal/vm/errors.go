package vm

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/assay-engine/assay/engine/score"
)

// ChunkName starts the message of a caught error, as in "script:12: attempt to compare nil with number".
const ChunkName = "script"

const maxMessageBytes = 1000

var placed = regexp.MustCompile(`^([\w/.-]+):(\d{1,7}): `)

// Fail raises an ordinary error at the running line.
func (m *Machine) Fail(format string, args ...any) {
	m.Throw(lua.LString(m.Where(0) + m.explainNil(fmt.Sprintf(format, args...))))
}

// explainNil names the culprit, when an error is about nil and a read on the same line has just given one.
func (m *Machine) explainNil(message string) string {
	if site := m.lastNil; site != nil && site.Text != "" && strings.Contains(message, " nil") && site.Line == m.Line() {
		return message + " (" + site.Text + " is nil)"
	}
	return message
}

// Throw raises any value as an error.
func (m *Machine) Throw(value Value) {
	m.raising = true
	m.state.Error(value, 0) // closes the upvalues of this state, then calls onError
}

// onError is where every error passes, ours and gopher-lua's, while the stack still stands.
func onError(state *lua.LState) {
	m, thrown := machineOf(state), state.Get(-1)
	if !m.raising {
		_, message, _ := strings.Cut(thrown.String(), " ") // its place is an instruction, not a line
		if strings.HasSuffix(message, " overflow") {
			m.stopTooDeep()
		}
		thrown = lua.LString(m.Where(0) + m.explainNil(message))
	}
	m.raising, m.raisedAt = false, m.Line()
	m.Burn(errorFuel)
	if text, ok := thrown.(lua.LString); ok {
		m.AllocateString(len(text))
	}
	unwind(thrown)
}

func (m *Machine) stopTooDeep() {
	m.Stop("depth", "the script ran past the depth limit of %d calls or %d values on the stack", MaxCallDepth,
		maxStackSlots)
}

// unwind leaves for the nearest protected call. A stack trace that is not empty saves gopher-lua from building one.
func unwind(thrown Value) {
	panic(&lua.ApiError{Type: lua.ApiErrorRun, Object: thrown, StackTrace: "-"})
}

// trampoline runs inside PCall, which has just put its own error hook in place of ours.
var trampoline = &lua.LFunction{IsG: true, GFunction: runBody}

func runBody(state *lua.LState) int {
	m, returned := machineOf(state), false
	defer func() {
		// When a tail call overflows the stack, gopher-lua panics as it looks for the line of a function that has not begun.
		if !returned && m.stopped == nil && instructionAt(state, 0) == notBegun {
			m.stopTooDeep()
		}
	}()
	state.Panic = onError
	m.body()
	returned = true
	return 0
}

// protect runs body and gives what it threw, or a Go nil. Each level has a state of its own,
// because an error makes gopher-lua close all the upvalues of a state, those of the callers too.
func (m *Machine) protect(body func()) Value {
	if m.level == len(m.states) {
		m.states = append(m.states, m.newState())
	}
	caller := m.state
	m.state, m.body = m.states[m.level], body
	m.level++
	m.state.Push(trampoline)
	err := m.state.PCall(0, 0, nil)
	m.level--
	m.state = caller

	if err == nil {
		return nil
	}
	failure, _ := errors.AsType[*lua.ApiError](err)
	if failure.Type == lua.ApiErrorPanic {
		m.stopped = &score.Diagnostic{
			Message: "the interpreter failed: " + shortened(failure.Object.String()), Limit: score.InterpreterFault,
		}
	}
	return failure.Object
}

// Try calls a function as pcall does. It gives the results, or else the error.
func (m *Machine) Try(function Value, args ...Value) (results []Value, thrown Value) {
	if m.level > maxProtectedDepth {
		m.Stop("depth", "the script ran past the depth limit of %d nested protected calls", maxProtectedDepth)
	}
	m.Burn(20 + len(args))
	thrown = m.protect(func() {
		m.call(lua.MultRet, function, args)
		results = Call{Machine: m}.Rest(1)
	})
	if m.stopped != nil {
		unwind(nil)
	}
	return results, thrown
}

// What stands for an instruction where there is none.
const (
	notBegun    = 0
	inGo        = -1
	beyondStack = -2
)

// instructionAt gives the instruction that the function so many levels up the stack is running.
func instructionAt(state *lua.LState, level int) int {
	frame, ok := state.GetStack(level)
	if !ok {
		return beyondStack
	}
	_, _ = state.GetInfo("l", frame, nil) // fails only on an unknown letter
	return frame.CurrentLine
}

// lineIn gives the line of the nearest script function at or above a level of the stack, or 0.
func (m *Machine) lineIn(state *lua.LState, level int) int {
	for ; level <= MaxCallDepth; level++ {
		switch instruction := instructionAt(state, level); instruction {
		case inGo, notBegun:
		case beyondStack:
			return 0
		default:
			return m.chunk.Lines[instruction]
		}
	}
	return 0
}

// Where is the prefix that places a message, as error() takes its level. It is empty when no script function is there.
func (m *Machine) Where(level int) string {
	if line := m.lineIn(m.state, level); line > 0 {
		return m.chunk.Modules.prefix(line)
	}
	return ""
}

// Line is the script line that is running, or 0 between calls.
func (m *Machine) Line() int {
	for level := m.level - 1; level >= 0; level-- {
		if line := m.lineIn(m.states[level], 0); line > 0 {
			return line
		}
	}
	return 0
}

// diagnose words an error that nothing caught.
func (m *Machine) diagnose(thrown Value) *score.Diagnostic {
	fault := &score.Diagnostic{
		Line: m.raisedAt, Message: "the script raised a " + thrown.Type().String() + " as its error",
	}
	m.protect(func() { fault.Message = m.describe(thrown) })
	if line, message, ok := m.chunk.Modules.cutPrefix(fault.Message); ok {
		fault.Line, fault.Message = line, message
	}
	fault.Message = shortened(fault.Message)
	return fault
}

func (m *Machine) describe(thrown Value) string {
	if thrown == lua.LNil || thrown == lua.LString("") {
		return "the script raised an error with no message"
	}
	return m.Display(thrown)
}

func shortened(message string) string {
	if len(message) > maxMessageBytes {
		message = message[:maxMessageBytes] + "…"
	}
	return storable(message)
}
