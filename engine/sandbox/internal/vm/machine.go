package vm

import (
	"cmp"
	"context"
	"strings"
	"sync"

	lua "github.com/yuin/gopher-lua"

	"github.com/assay-engine/assay/engine/score"
)

// Value is any Lua value. Its tables are [*Table], never gopher-lua's own.
type Value = lua.LValue

// Chunk is a compiled script. Runs share it and never change its code.
type Chunk struct {
	Main    *lua.LFunction
	Strings *Table // the methods of strings
	Modules Modules
	Globals int // how many globals the script assigns, and one more for each module
	Runtime int // the version of the script runtime whose answers and prices it gets

	// Lines has the line of each instruction. A prototype's "source position" is an index into it,
	// which lets a traced run tell instructions apart with no instrumented copy of the code.
	Lines []int

	// SetsUpvalues is true if any function assigns a local of another. gopher-lua does that unseen.
	SetsUpvalues bool

	topLevels sync.Pool
}

// Tracer watches a run. It costs the run no budget.
type Tracer struct {
	Ran  []bool                      // by instruction
	Read func(path string, data any) // told of each value read from a watched view, until it is set to nil
}

// Machine is the state of one run. Nothing in it outlives [Machine.Release] but an unchanged [topLevel].
type Machine struct {
	context.Context // gopher-lua asks a context for Done before each instruction, which is how fuel is counted

	state  *lua.LState   // the one that is running
	states []*lua.LState // one for each level of protected call, made on first need
	level  int

	run
	arena arena
	json  encoder
}

// run is the part of a machine that starts from zero each time.
type run struct {
	budget
	chunk   *Chunk
	tracer  *Tracer
	globals []Value
	log     []string
	asker   asker

	top       *topLevel // nil if there is none to pass on
	madeViews bool

	body     func()        // what the next protected call runs
	raising  bool          // the error on its way is ours, not gopher-lua's
	raisedAt int           // the line of the last error
	lastNil  *Site         // the last read that gave nil
	serials  map[Value]int // what tostring shows in place of addresses
	growing  strings.Builder
}

var machines = sync.Pool{New: func() any { return &Machine{Context: context.Background()} }}

// Acquire gives a machine with full budgets. The tracer may be nil.
func Acquire(chunk *Chunk, tracer *Tracer) *Machine {
	m := machines.Get().(*Machine)
	m.chunk, m.tracer, m.tank = chunk, tracer, tankSize
	if chunk.Globals > 0 {
		m.globals = make([]Value, chunk.Globals)
	}
	return m
}

// Release ends the run. A machine that was stopped, or ran long enough to grow its stacks, is left to the collector.
func (m *Machine) Release() {
	if m.top != nil {
		m.burned -= m.top.budget.burned
		m.chunk.topLevels.Put(m.top)
	}
	if m.stopped != nil || m.burned > 0 {
		return
	}
	m.run = run{}
	m.arena.reset()
	if kept := 2; len(m.states) > kept {
		clear(m.states[kept:])
		m.states = m.states[:kept]
	}
	machines.Put(m)
}

// Run calls body, inside which the machine's other methods may be used, and gives the error that ended it, if any.
func (m *Machine) Run(body func()) *score.Diagnostic {
	var fault *score.Diagnostic
	if thrown := m.protect(body); thrown != nil && m.stopped == nil {
		fault = m.diagnose(thrown) // which may run the script's __tostring, and be stopped
	}
	if fault = cmp.Or(m.stopped, fault); fault != nil {
		m.chunk.Modules.Place(fault)
	}
	return fault
}

// Call1 calls a function, or a table with __call, and gives its first result.
func (m *Machine) Call1(function Value, args ...Value) Value {
	m.call(1, function, args)
	return m.pop()
}

// Call2 gives the first two results.
func (m *Machine) Call2(function Value, args ...Value) (first, second Value) {
	m.call(2, function, args)
	second = m.pop()
	return m.pop(), second
}

func (m *Machine) call(results int, function Value, args []Value) {
	m.Burn(callFuel)
	m.state.Push(function)
	for _, arg := range args {
		m.state.Push(arg)
	}
	m.state.Call(len(args), results)
}

func (m *Machine) pop() Value {
	value := m.state.Get(-1)
	m.state.Pop(1)
	return value
}

// Runtime is that of the script that is running.
func (m *Machine) Runtime() int { return m.chunk.Runtime }

// Log is what the script has printed.
func (m *Machine) Log() []string { return m.log }

// Print adds a line to the log.
func (m *Machine) Print(line string) { m.log = append(m.log, m.Output(line)) }

func machineOf(state *lua.LState) *Machine { return state.Context().(*Machine) }

func (m *Machine) newState() *lua.LState {
	state := lua.NewState(lua.Options{
		SkipOpenLibs:     true,
		CallStackSize:    MaxCallDepth,
		RegistrySize:     128,
		RegistryGrowStep: 1024,
		RegistryMaxSize:  maxStackSlots,
	})
	state.G, state.Env = fallbacks, nil
	state.SetContext(m)
	return state
}

// fallbacks sends to this package every call and every sum that gopher-lua cannot do with a plain function or number.
// All states share it, and none writes to it.
var fallbacks *lua.Global

func init() {
	state := lua.NewState(lua.Options{SkipOpenLibs: true})
	handlers := state.NewTable()
	handlers.RawSetString("__call", Function("call", callOther))
	for _, operator := range []operator{add, subtract, negate} {
		handlers.RawSetString(operator.event.String(), Function("arithmetic", operator.apply))
	}
	for _, sample := range []Value{lua.LNil, lua.LTrue, lua.LString(""), trampoline, &Table{}} {
		state.SetMetatable(sample, handlers)
	}
	state.G.MainThread = state
	fallbacks = state.G
}
