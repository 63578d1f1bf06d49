package sandbox

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	lua "github.com/yuin/gopher-lua"

	"github.com/assay-engine/assay/engine/sandbox/internal/compile"
	"github.com/assay-engine/assay/engine/sandbox/internal/vm"
	"github.com/assay-engine/assay/engine/score"
)

const (
	generateKey = "generate_context"
	evaluateKey = "evaluate_context"

	maxDeclaredText  = 64 << 10
	maxDeclaredNames = 100
	maxWeight        = 1e12 // so that no sum of weights overflows
)

var (
	algorithmKeys = []string{
		"name", "description", "should_run_for", "weight", "sources", "lists", "links", "counts", generateKey, evaluateKey,
	}
	fieldPath     = regexp.MustCompile(`^[\pL\pN_-]+( [\pL\pN_-]+)*(\.[\pL\pN_-]+( [\pL\pN_-]+)*)*$`)
	algorithmName = regexp.MustCompile(`^[a-z][a-z0-9_-]{0,63}$`)
)

// declarationReader runs a script's top level, and checks each key of the table that it returns.
type declarationReader struct {
	machine       *vm.Machine
	script        *compile.Script
	checkSelector func(string) error

	table       *vm.Table
	declaration score.Declaration
	faults      score.Diagnostics
}

func (r *declarationReader) read() {
	returned := r.machine.Call1(r.script.Main)
	if r.table, _ = returned.(*vm.Table); r.table == nil {
		r.fault("", "the script must return a table, as in return { name = … }, but it returns %s", kindOf(returned))
		return
	}
	if r.isPolicy() {
		r.readPolicy()
		return
	}
	r.checkKeys(algorithmKeys)
	r.declaration = score.Declaration{
		Name:        r.name(),
		Kind:        score.KindAlgorithm,
		Description: r.text("description", false),
		Selector:    r.selector(),
		Weight:      r.weight(),
		Sources:     r.names("sources"),
		Lists:       r.names("lists"),
		Links:       r.value("links", lua.LTBool, false) == lua.LTrue,
		Counts:      r.counts(),
	}
	r.value(generateKey, lua.LTFunction, true)
	r.value(evaluateKey, lua.LTFunction, true)
}

func (r *declarationReader) fault(key, format string, args ...any) {
	count := len(r.faults)
	if r.faults.Add(key, format, args...); len(r.faults) > count {
		r.faults[count].Line = lineOf(r.script, key)
	}
}

func kindOf(value vm.Value) string {
	if value == lua.LNil {
		return "nothing"
	}
	return "a " + value.Type().String()
}

func (r *declarationReader) checkKeys(known []string) {
	for key := range r.machine.Pairs(r.table) {
		if enough := 50; len(r.faults) == enough {
			return
		}
		if name, ok := key.(lua.LString); !ok {
			r.fault("", "the algorithm's table has a value without a name; each is written key = value")
		} else if !slices.Contains(known, string(name)) {
			r.fault(strings.ToValidUTF8(fmt.Sprintf("%.64s", name), "?"), "%s", misplaced(string(name), known))
		}
	}
}

func misplaced(key string, known []string) string {
	switch {
	case slices.Contains(algorithmKeys, key):
		return "belongs to an algorithm, and this is a policy"
	case slices.Contains(policyKeys, key):
		return "belongs to a policy, which is a script with `decide`"
	}
	return "unknown key" + score.DidYouMean(key, slices.Concat(known, []string{decideKey}))
}

// value gives nil for a key that is absent or of the wrong type.
func (r *declarationReader) value(key string, want lua.LValueType, required bool) vm.Value {
	value := r.machine.Get(r.table, lua.LString(key))
	switch {
	case value.Type() == want:
		return value
	case value != lua.LNil:
		r.fault(key, "must be a %s, not %s", want, kindOf(value))
	case required:
		r.fault(key, "is required")
	}
	return lua.LNil
}

func (r *declarationReader) text(key string, required bool) string {
	text, given := r.value(key, lua.LTString, required).(lua.LString)
	switch {
	case len(text) > maxDeclaredText:
		r.fault(key, "is longer than the limit of %d KiB", maxDeclaredText>>10)
	case !utf8.ValidString(string(text)):
		r.fault(key, "is not valid UTF-8")
	case given && required && strings.TrimSpace(string(text)) == "":
		r.fault(key, "must not be empty")
	default:
		return strings.Clone(string(text))
	}
	return ""
}

func (r *declarationReader) name() string {
	name := r.text("name", true)
	if name != "" && !algorithmName.MatchString(name) {
		r.fault("name",
			`must start with a lower-case letter, go on with a-z, 0-9, "_" or "-", and have at most 64 characters`)
	}
	return name
}

func (r *declarationReader) selector() string {
	const key = "should_run_for"
	text := r.text(key, true)
	if text == "" || r.checkSelector == nil {
		return text
	}
	if err := r.checkSelector(text); err != nil {
		for _, fault := range score.DiagnosticsOf(err) {
			r.fault(key, "%s", fault.Message)
		}
	}
	return text
}

func (r *declarationReader) weight() float64 {
	weight, given := r.value("weight", lua.LTNumber, false).(lua.LNumber)
	if !given {
		return 1
	}
	if inRange := weight >= 0 && weight <= maxWeight; !inRange {
		r.fault("weight", "must be a finite number from 0 to %g", maxWeight)
	}
	return math.Abs(float64(weight)) // -0
}

func (r *declarationReader) counts() (fields []string) {
	for _, field := range r.names("counts") {
		if fields = append(fields, field); !fieldPath.MatchString(field) {
			r.fault("counts", `%q is no field of a company: write one as "email", or a nested one as "address.postcode"`, field)
		} else if rest, prefixed := strings.CutPrefix(field, "company."); prefixed {
			r.fault("counts", "%q must be written %q", field, rest)
		}
	}
	return fields
}

// names reads a list of names, sorted and each once.
func (r *declarationReader) names(key string) []string {
	names := []string{}
	list, given := r.value(key, lua.LTTable, false).(*vm.Table)
	if !given {
		return names
	}
	for position, item := range r.machine.Pairs(list) {
		name, _ := item.(lua.LString)
		isName := name != "" && len(name) <= 64 && utf8.ValidString(string(name))
		if !isName || position != vm.Int(len(names)+1) || len(names) == maxDeclaredNames {
			r.fault(key, `must be a list of at most %d names, as in { "first", "second" }`, maxDeclaredNames)
			break
		}
		names = append(names, strings.Clone(string(name)))
	}
	slices.Sort(names)
	return slices.Compact(names)
}
