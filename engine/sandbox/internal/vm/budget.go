package vm

import (
	"fmt"
	"reflect"
	"strings"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/assay-engine/assay/engine/score"
)

// The budgets of one phase. They and the prices below decide which runs fail, so a change to any is a new runtime.
const (
	MaxFuel        = 10_000_000
	MaxMemory      = 32 << 20 // all that is ever allocated: the collector's timing must not decide a result
	MaxStringBytes = 8 << 20
	MaxJSONBytes   = 8 << 20
	MaxOutputBytes = 256 << 10 // the log and the reason
	MaxCallDepth   = 256
	MaxResults     = 8000 // of one call to unpack or string.byte

	maxProtectedDepth = 20
	maxStackSlots     = 32 << 10
)

// One unit of fuel is one instruction, or about as much work.
const (
	callFuel     = 3
	errorFuel    = 300
	bytesPerFuel = 64 // of copying, comparing or hashing

	upvaluesPerFuel = 32 // of a return, which walks all those that are open
)

// Prices in bytes, with the slack of slices and maps that grow by doubling.
const (
	tableBytes    = 192
	slotBytes     = 64
	entryBytes    = 160
	stringBytes   = 32
	closureBytes  = 128
	upvalueBytes  = 64
	iteratorBytes = 256
)

const (
	// tankSize is the fuel between two looks at the clock, a fraction of a millisecond. Most runs never use one tank.
	tankSize = 1 << 14

	// The clock stops a run only when tank after tank is slow. A process that was merely set aside has a slow one
	// now and then; an instruction that costs far more than its fuel makes them all slow.
	slowTank     = 50 * time.Millisecond
	maxSlowTanks = 8
	maxSlowTime  = 3 * time.Second

	tracingSlowdown = 5
)

type budget struct {
	tank, burned      int // fuel left in this tank, and spent from earlier ones
	allocated, output int
	pace              pace

	stopped *score.Diagnostic // once set, no pcall returns
}

// Done burns the fuel of one instruction. The channel it gives is never ready: a spent budget panics instead.
func (m *Machine) Done() <-chan struct{} {
	if m.tank--; m.tank < 0 || m.tracer != nil {
		m.observe()
	}
	return nil
}

func (m *Machine) observe() {
	m.Burn(0)
	if m.tracer != nil {
		m.tracer.Ran[instructionAt(m.state, 0)] = true
	}
}

// Burn spends fuel.
func (m *Machine) Burn(fuel int) {
	if m.tank -= fuel; m.tank < 0 {
		m.refill()
	}
}

// BurnBytes pays for passing over so many bytes at the speed of memory.
func (m *Machine) BurnBytes(count int) { m.Burn(count / bytesPerFuel) }

func (m *Machine) refill() {
	m.burned += min(tankSize, MaxFuel-m.burned) - m.tank
	m.burned += tankSize * (openUpvalues(m.state) / upvaluesPerFuel)
	if m.burned > MaxFuel {
		m.Stop("fuel", "the script ran past the fuel limit of %d steps", MaxFuel)
	}
	m.tank = min(tankSize, MaxFuel-m.burned)
	slow := slowTank
	if m.tracer != nil {
		slow *= tracingSlowdown
	}
	if m.pace.stalled(time.Now(), slow) {
		m.Stop(score.ClockLimit, "the script ran past the clock limit of %v", maxSlowTime)
	}
}

// openUpvalues counts the locals of running functions that closures have captured. gopher-lua does not export them.
func openUpvalues(state *lua.LState) (count int) {
	for link := reflect.ValueOf(state).Elem().FieldByName("uvcache"); !link.IsNil(); count++ {
		link = link.Elem().FieldByName("next")
	}
	return count
}

// pace is the present streak of slow tanks.
type pace struct {
	since, last time.Time
	slowTanks   int
}

func (p *pace) stalled(now time.Time, slow time.Duration) bool {
	if p.last.IsZero() || now.Sub(p.last) < slow {
		*p = pace{since: now, last: now}
		return false
	}
	p.last = now
	p.slowTanks++
	return p.slowTanks >= maxSlowTanks && now.Sub(p.since) >= maxSlowTime
}

// Allocate spends memory. It is called before the memory is taken.
func (m *Machine) Allocate(bytes int) {
	if m.allocated += bytes; m.allocated > MaxMemory {
		m.Stop("memory", "the script ran past the memory limit of %d MiB", MaxMemory>>20)
	}
}

// AllocateString pays for a new string.
func (m *Machine) AllocateString(length int) {
	m.checkLength(length)
	m.Allocate(stringBytes + length)
	m.Burn(2 + length/bytesPerFuel)
}

func (m *Machine) checkLength(length int) {
	if length > MaxStringBytes {
		m.Stop("string", "a string grew past the string limit of %d MiB", MaxStringBytes>>20)
	}
}

// Write adds to a string whose final length is not known.
func (m *Machine) Write(out *strings.Builder, text string) {
	m.checkLength(out.Len() + len(text))
	m.Allocate(2 * len(text))
	m.Burn(1 + len(text)/bytesPerFuel)
	out.Grow(len(text)) // doubles, where a plain write would grow in many small steps
	out.WriteString(text)
}

// Output pays for text that will be stored with the run, and makes it valid UTF-8.
func (m *Machine) Output(text string) string {
	const overhead = 8 // or empty lines would be free
	if m.output += len(text) + overhead; m.output > MaxOutputBytes {
		m.Stop("output", "the log and the reason ran past the output limit of %d KiB", MaxOutputBytes>>10)
	}
	return storable(text)
}

// storable copies the text, which may be a small slice of a huge string.
func storable(text string) string { return strings.Clone(score.ValidText(text)) }

// Stop ends the run for good: no pcall catches it.
func (m *Machine) Stop(limit score.Limit, format string, args ...any) {
	m.stopped = &score.Diagnostic{Message: fmt.Sprintf(format, args...), Line: m.Line(), Limit: limit}
	unwind(nil)
}
