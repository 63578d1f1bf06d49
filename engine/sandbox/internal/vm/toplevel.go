package vm

import "slices"

// topLevel is what running a script's top level left. That sees nothing that varies, so the next run may take this up
// in place of running it again, as long as no run has changed it. One run has it at a time.
//
// A run can reach five things that change, and each is watched:
//
//   - Globals are copied for each run.
//   - A script that assigns an upvalue is never kept: see [Chunk.SetsUpvalues].
//   - A write to a lasting table gives the top level up: see [Machine.BeforeWrite].
//   - So does a call to a lasting iterator: see [Machine.NewIterator].
//   - A top level that made a view, whose reads fill a cache and so cost less the second time, is not kept.
type topLevel struct {
	returned Value
	globals  []Value
	budget   budget
	lastNil  *Site
	raisedAt int
}

// TopLevel gives what the script returns. Nothing can tell whether it was run for this call, not even by the budgets.
func (m *Machine) TopLevel() Value {
	if m.chunk.SetsUpvalues || m.tracer != nil {
		return m.Call1(m.chunk.Main)
	}
	if top, _ := m.chunk.topLevels.Get().(*topLevel); top != nil {
		m.top, m.budget, m.lastNil, m.raisedAt = top, top.budget, top.lastNil, top.raisedAt
		copy(m.globals, top.globals)
		return top.returned
	}
	m.arena.lasting = true
	returned := m.Call1(m.chunk.Main)
	m.arena.lasting = false
	// These have state of their own, and are too rare at a top level to be worth keeping.
	if m.log == nil && m.serials == nil && m.growing.Len() == 0 && !m.madeViews {
		m.top = &topLevel{returned, slices.Clone(m.globals), m.budget, m.lastNil, m.raisedAt}
		m.top.budget.pace = pace{}
	}
	return returned
}
