package selector

import (
	"sync"

	"github.com/expr-lang/expr/vm"

	"github.com/assay-engine/assay/engine/internal/decimal"
	"github.com/assay-engine/assay/engine/score"
)

const (
	sizeLimit   score.Limit = "size"
	fuelLimit   score.Limit = "fuel"
	memoryLimit score.Limit = "memory"
)

// A unit of fuel is about the work of comparing eight bytes. Outside loops only data is paid for, because the
// number of nodes is capped.
const (
	maxFuel      = 50_000_000
	fuelPerNode  = 8
	fuelPerItem  = 4
	fuelPerField = 32
	fuelPerCopy  = 64

	maxMemory    = 1_000_000 // expr's count of list items made and of bytes by which strings grew
	maxLoopDepth = 8
)

// run is the state of one evaluation. Programs get it as expr's $env, and hand it to the hooks.
// A hook fails by panicking with a [score.Diagnostic], which is how expr's VM takes errors.
type run struct {
	machine   vm.VM
	env       Env
	fuel      int
	positions [maxLoopDepth]int
	sums      [maxLoopDepth]decimal.Sum
	results   map[string]any // built when first read

	tracing bool
	fields  []Field
}

var runs = sync.Pool{New: func() any { return &run{machine: vm.VM{MemoryBudget: maxMemory}} }}

func startRun(env Env) *run {
	r := runs.Get().(*run)
	r.env, r.fuel = env, maxFuel
	return r
}

func (r *run) release() {
	r.env, r.results, r.tracing, r.fields = Env{}, nil, false, nil
	runs.Put(r)
}

func (r *run) evaluate(e *Expression, want kind) (any, error) {
	value, err := r.machine.Run(e.program, r)
	if err != nil {
		return nil, diagnose(err)
	}
	if kindOf(value)&want == 0 {
		return nil, faultAt(e.tree.Source, e.result.origin, e.result.mismatch(r, value, want))
	}
	return value, nil
}

func (r *run) burn(fuel int) {
	if r.fuel -= fuel; r.fuel < 0 {
		panic(score.Diagnostic{Message: "the expression does more work than its fuel limit allows", Limit: fuelLimit})
	}
}

// price is the fuel that an operation takes for eight bytes of text in its operand.
type price int

const (
	free      price = 0 // the operation does not look inside its operand
	comparing price = 1
	copying   price = 8
	splitting price = 128 // each byte may become a string
)

// pay burns fuel for all that a value holds. The sum does not depend on the order of a map.
func (r *run) pay(value any, rate price) {
	r.burn(fuelPerItem)
	switch value := value.(type) {
	case string:
		r.burn(len(value) * int(rate) / 8)
	case []any:
		for _, item := range value {
			r.pay(item, rate)
		}
	case []string:
		for _, item := range value {
			r.burn(fuelPerItem + len(item)*int(rate)/8)
		}
	case []int:
		r.burn(len(value) * fuelPerItem)
	case map[string]any:
		for key, item := range value {
			r.burn(fuelPerField + len(key)/8)
			r.pay(item, rate)
		}
	}
}
