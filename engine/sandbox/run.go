package sandbox

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	lua "github.com/yuin/gopher-lua"

	"github.com/assay-engine/assay/engine/sandbox/internal/library"
	"github.com/assay-engine/assay/engine/sandbox/internal/vm"
	"github.com/assay-engine/assay/engine/score"
)

// World is all that generate_context can learn besides the company.
type World struct {
	Now time.Time

	// Ask answers a call. Its error becomes an ordinary Lua error, and its time counts against no budget.
	Ask func(score.Request) (jsontext.Value, error)
}

// Outcome is what one phase gave. With an Error, only the Log is filled besides.
type Outcome struct {
	Context  jsontext.Value
	Result   score.Result
	Points   *float64
	Decision score.Decision
	Reason   string
	Log      []string
	Error    *score.Diagnostic
}

// Generate runs generate_context. The trace may be nil.
func (p *Program) Generate(company *score.Company, world World, trace *Trace) Outcome {
	return p.run(generateKey, trace, func(m *vm.Machine, generate *lua.LFunction) Outcome {
		outside := lua.LNil
		if generate.IsG || generate.Proto.NumParameters > 1 || generate.Proto.IsVarArg != 0 {
			m.Connect(world.Ask)
			outside = library.World(m, world.Now)
		}
		context := m.Call1(generate, m.View("company", company.Data), outside)
		if context == lua.LNil {
			m.Fail("generate_context returned nothing; it must return the context, which may be {}")
		}
		return Outcome{Context: m.Encode("context", context)}
	})
}

// Evaluate runs evaluate_context on a context as it is stored. The trace may be nil.
func (p *Program) Evaluate(context jsontext.Value, trace *Trace) Outcome {
	data, err := score.ParseJSON(context)
	if err != nil {
		return Outcome{Error: &score.Diagnostic{Message: "the context cannot be read: " + err.Error()}}
	}
	return p.run(evaluateKey, trace, func(m *vm.Machine, evaluate *lua.LFunction) Outcome {
		returned, reason := m.Call2(evaluate, m.WatchedView("context", data))
		result, points := resultOf(m, returned)
		return Outcome{Result: result, Points: points, Reason: reasonOf(m, evaluateKey, reason)}
	})
}

// run starts from an unchanged top level, so that nothing can pass from one phase or run to another,
// and hands over one function.
func (p *Program) run(key string, trace *Trace, phase func(*vm.Machine, *lua.LFunction) Outcome) Outcome {
	m := vm.Acquire(&p.script.Chunk, trace.tracerFor(p.script))
	defer m.Release()
	var outcome Outcome
	failure := m.Run(func() {
		// The top level sees nothing that varies, so it returns what it did for Compile.
		algorithm := m.TopLevel().(*vm.Table)
		outcome = phase(m, m.Get(algorithm, lua.LString(key)).(*lua.LFunction))
	})
	if failure != nil && failure.Line == 0 {
		failure.Line = lineOf(p.script, key)
	}
	outcome.Log, outcome.Error = m.Log(), failure
	return outcome
}

// MaxPoints keeps every sum finite, whatever the weights.
const MaxPoints = 1e12

var results = []score.Result{score.Positive, score.Negative, score.Inconclusive}

func resultOf(m *vm.Machine, value vm.Value) (score.Result, *float64) {
	if result, ok := oneOf(value, results); ok {
		return result, nil
	}
	number, isNumber := value.(lua.LNumber)
	points := float64(number)
	switch inRange := math.Abs(points) <= MaxPoints; {
	case m.Runtime() < policiesSince:
		m.Fail(`evaluate_context must return "positive", "negative" or "inconclusive", but it returned %s`,
			notOneOf(value, results))
	case !isNumber:
		m.Fail(`evaluate_context must return "positive", "negative", "inconclusive" or a number, but it returned %s`,
			notOneOf(value, results))
	case !inRange:
		m.Fail("the points that evaluate_context returns must be a finite number from %g to %g", -MaxPoints, MaxPoints)
	}
	return score.ResultOf(points), new(points + 0) // never -0
}

func oneOf[T ~string](value vm.Value, words []T) (T, bool) {
	text, _ := value.(lua.LString)
	if i := slices.Index(words, T(text)); i >= 0 {
		return words[i], true
	}
	return "", false
}

// notOneOf describes a value that is none of the words.
func notOneOf[T ~string](value vm.Value, words []T) string {
	text, isText := value.(lua.LString)
	if !isText {
		return kindOf(value)
	}
	known := make([]string, len(words))
	for i, word := range words {
		known[i] = string(word)
	}
	return fmt.Sprintf("%.40q%s", text, score.DidYouMean(string(text), known))
}

func reasonOf(m *vm.Machine, function string, value vm.Value) string {
	reason, isText := m.AsText(value)
	if !isText && value != lua.LNil {
		m.Fail("the reason that %s returns must be a string, not %s", function, kindOf(value))
	}
	return m.Output(reason)
}
