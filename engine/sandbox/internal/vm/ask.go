package vm

import (
	"github.com/go-json-experiment/json/jsontext"
	lua "github.com/yuin/gopher-lua"

	"github.com/assay-engine/assay/engine/score"
)

const (
	// MaxCalls admits a lookup and a search for each of 5,000 members, with room to spare.
	MaxCalls = 12_000

	// MaxSourceCalls bounds those among them that reach an outside service or database.
	MaxSourceCalls = 100
)

type asker struct {
	ask                func(score.Request) (jsontext.Value, error)
	calls, sourceCalls int
}

// Connect gives the run its way out.
func (m *Machine) Connect(ask func(score.Request) (jsontext.Value, error)) { m.asker.ask = ask }

// Ask puts a question to the world, and gives a view of the answer.
func (m *Machine) Ask(request score.Request) Value {
	m.countCall(request.Kind)
	m.Burn(100)
	m.Allocate(256 + len(request.Target) + len(request.Subject))
	if m.asker.ask == nil {
		m.Fail("world.%s is not available here", request.Kind)
	}
	answer, err := m.asker.ask(request)
	m.pace = pace{} // waiting is not the script's time
	if err != nil {
		m.Fail("%s", err)
	}
	if len(answer) == 0 {
		return lua.LNil
	}
	value, err := m.Decode("answer", answer)
	if err != nil {
		m.Fail("the answer to world.%s cannot be read: %s", request.Kind, err)
	}
	return value
}

func (m *Machine) countCall(kind score.RequestKind) {
	if m.asker.calls++; m.asker.calls > MaxCalls {
		m.Stop("calls", "the script ran past the limit of %d calls to world", MaxCalls)
	}
	if kind != score.Get && kind != score.Post && kind != score.Query {
		return
	}
	if m.asker.sourceCalls++; m.asker.sourceCalls > MaxSourceCalls {
		m.Stop("calls", "the script ran past the limit of %d calls to sources", MaxSourceCalls)
	}
}
