package selector

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/vm/runtime"

	"github.com/assay-engine/assay/engine/internal/decimal"
	"github.com/assay-engine/assay/engine/score"
)

// function is the signature of one of expr's builtins, or of one of ours.
type function struct {
	takes    []kind
	optional int  // how many of the last parameters may be left out
	repeats  bool // whether the last parameter may be given many times
	rate     price
	copies   bool // whether it pays for its lists in advance, because expr counts their memory only once it is taken
	gives    kind

	holds kind // what a list among the arguments may hold, if that matters
	each  kind // for a loop: what its second argument must give for each item

	// instead stands in for a builtin that would depend on the processor, or word its faults in Go's terms.
	instead func(r *run, from site, value any) any
}

// position, as a parameter, is a whole number.
const position kind = 0

// functions is the allow-list: each gives the same result on every machine, at a cost that is paid for.
var functions = map[string]function{
	"all":           {each: boolean, gives: boolean},
	"any":           {each: boolean, gives: boolean},
	"none":          {each: boolean, gives: boolean},
	"one":           {each: boolean, gives: boolean},
	"count":         {each: boolean, gives: number},
	"sum":           {each: number, gives: number},
	"filter":        {each: boolean, gives: list},
	"map":           {each: anything, gives: list},
	"find":          {each: boolean, gives: anything},
	"findLast":      {each: boolean, gives: anything},
	"findIndex":     {each: boolean, gives: number | null},
	"findLastIndex": {each: boolean, gives: number | null},

	"len":     {takes: []kind{list | text | object}, gives: number, instead: length},
	"first":   {takes: []kind{list}, gives: anything},
	"last":    {takes: []kind{list}, gives: anything},
	"take":    {takes: []kind{list, position}, gives: list},
	"reverse": {takes: []kind{list}, gives: list},
	"concat":  {takes: []kind{list}, repeats: true, copies: true, gives: list},
	"flatten": {takes: []kind{list}, rate: comparing, gives: list},
	"uniq":    {takes: []kind{list}, holds: scalar, rate: comparing, gives: list, instead: distinct},

	"abs":   {takes: []kind{number}, gives: number},
	"ceil":  {takes: []kind{number}, gives: number},
	"floor": {takes: []kind{number}, gives: number},
	"round": {takes: []kind{number}, gives: number},
	"max":   {takes: []kind{number | list}, repeats: true, holds: number, rate: comparing, gives: number | null},
	"min":   {takes: []kind{number | list}, repeats: true, holds: number, rate: comparing, gives: number | null},
	"mean":  {takes: []kind{number | list}, repeats: true, holds: number, rate: comparing, gives: number},

	"type":   {takes: []kind{anything}, gives: text},
	"int":    {takes: []kind{number | text}, rate: copying, gives: number, instead: asInteger},
	"float":  {takes: []kind{number | text}, rate: copying, gives: number, instead: asFloat},
	"string": {takes: []kind{boolean | number | text}, gives: text, instead: asText},

	"utc": {takes: []kind{text}, rate: copying, gives: text, instead: inUTC},

	"lower":       {takes: []kind{text}, rate: copying, gives: text},
	"upper":       {takes: []kind{text}, rate: copying, gives: text},
	"trim":        {takes: []kind{text}, rate: copying, gives: text},
	"trimPrefix":  {takes: []kind{text, text}, rate: comparing, gives: text},
	"trimSuffix":  {takes: []kind{text, text}, rate: comparing, gives: text},
	"hasPrefix":   {takes: []kind{text, text}, rate: comparing, gives: boolean},
	"hasSuffix":   {takes: []kind{text, text}, rate: comparing, gives: boolean},
	"indexOf":     {takes: []kind{text, text}, rate: copying, gives: number},
	"lastIndexOf": {takes: []kind{text, text}, rate: copying, gives: number},
	"replace":     {takes: []kind{text, text, text}, rate: copying, gives: text},
	"split":       {takes: []kind{text, text, position}, optional: 1, rate: splitting, gives: list},
	"join":        {takes: []kind{list, text}, optional: 1, holds: text, rate: copying, gives: text},
}

func (w *rewriter) function(node *ast.BuiltinNode) term {
	f, allowed := functions[node.Name]
	given := len(node.Arguments)
	switch {
	case slices.Contains([]string{"now", "date", "duration", "timezone"}, node.Name):
		return w.fail(node, `%s is not available; compare ISO dates as strings, as in company.founded < "2020-01-01", `+
			"and times by way of utc(…)", node.Name)
	case !allowed:
		return w.fail(node, "%s is not available: only functions that are bounded and repeatable are", node.Name)
	case f.each != 0:
		return w.loop(node, f)
	case given < len(f.takes)-f.optional:
		return w.fail(node, "too few arguments for %s", node.Name)
	case given > len(f.takes) && !f.repeats:
		return w.fail(node, "too many arguments for %s", node.Name)
	case f.instead != nil:
		if node.Name == "len" {
			w.measured = node.Arguments[0]
		}
		argument := w.argument(node.Arguments[0], f.takes[0], f)
		return term{
			node: hook(argument, func(r *run, value any) any { return f.instead(r, argument.site, value) }), kind: f.gives,
		}
	}
	arguments := make([]ast.Node, given)
	for i, argument := range node.Arguments {
		if want := f.takes[min(i, len(f.takes)-1)]; want == position {
			arguments[i] = w.whole(argument)
		} else {
			arguments[i] = w.argument(argument, want, f).node
		}
	}
	return term{node: &ast.BuiltinNode{Name: node.Name, Arguments: arguments}, kind: f.gives}
}

func (w *rewriter) argument(origin ast.Node, want kind, f function) term {
	t := w.rewrite(origin)
	t.node = w.guard(t, want, f.rate)
	if f.copies {
		t.node = hook(t, func(r *run, value any) any {
			r.burn(runtime.Len(value) * fuelPerCopy)
			return value
		})
	}
	if f.holds != 0 && want&list != 0 {
		t.node = hook(t, func(r *run, value any) any {
			items, _ := value.([]any)
			for _, item := range items {
				if kindOf(item)&f.holds == 0 {
					panic(
						score.Diagnostic{Message: fmt.Sprintf("%s holds %s, but each item must be %s", t.name(r), kindOf(item),
							f.holds)},
					)
				}
			}
			return value
		})
	}
	return t
}

// loop makes each turn pay for the nodes of the body, and note its position for messages.
func (w *rewriter) loop(node *ast.BuiltinNode, f function) term {
	depth := len(w.items)
	if depth == maxLoopDepth {
		return w.fail(node, "loops are nested more than the limit of %d deep", maxLoopDepth)
	}
	var each ast.Node = &ast.PointerNode{} // sum(list) and count(list) have no body
	each.SetLocation(node.Location())
	if len(node.Arguments) > 1 {
		each = node.Arguments[1].(*ast.PredicateNode).Node
	}
	items := w.rewrite(node.Arguments[0])

	outerWeight := w.weight
	w.weight, w.items = fuelPerNode, append(w.items, items.under(step{loop: depth}))
	body := w.operand(each, f.each, free)
	weight := w.weight
	w.weight, w.items = outerWeight, w.items[:depth]

	index := &ast.PointerNode{Name: "index"}
	index.SetLocation(node.Location())
	tick := hook(term{node: index}, func(r *run, position any) any {
		r.positions[depth] = position.(int)
		r.burn(weight)
		return nil
	})
	items.node = w.guard(items, list, free)
	turn := term{node: &ast.SequenceNode{Nodes: []ast.Node{tick, body}}}
	if node.Name == "sum" && !w.binarySums {
		return decimalSum(depth, items, turn)
	}
	return term{node: loopOver(node.Name, items.node, turn.node), kind: f.gives}
}

func loopOver(name string, items, turn ast.Node) ast.Node {
	return &ast.BuiltinNode{Name: name, Arguments: []ast.Node{items, &ast.PredicateNode{Node: turn}}}
}

// decimalSum lets expr run the loop, and keeps the total itself, so that shares of 0.2, 83.9 and 15.9 make 100.
func decimalSum(depth int, items, turn term) term {
	const roundingFuel = 500
	start := hook(items, func(r *run, list any) any {
		r.sums[depth] = decimal.Sum{}
		return list
	})
	add := hook(turn, func(r *run, item any) any {
		r.sums[depth].Add(toFloat(item))
		return 0
	})
	return term{kind: number, node: hook(term{node: loopOver("sum", start, add)}, func(r *run, _ any) any {
		if r.sums[depth].Fractions {
			r.burn(roundingFuel)
		}
		return r.sums[depth].Total()
	})}
}

// call deals with the names that are not builtins of expr's.
func (w *rewriter) call(node *ast.CallNode) term {
	name, ok := node.Callee.(*ast.IdentifierNode)
	if !ok {
		return w.fail(node, `values have no methods; write lower(company.name), or company.name startsWith "A"`)
	}
	if functions[name.Value].instead != nil {
		builtin := &ast.BuiltinNode{Name: name.Value, Arguments: node.Arguments}
		builtin.SetLocation(node.Location())
		return w.function(builtin)
	}
	return w.fail(node, "unknown function %s%s", name.Value,
		score.DidYouMean(name.Value, slices.Collect(maps.Keys(functions))))
}

// length counts the characters of a string, which takes time, and the items of anything else, which does not.
func length(r *run, _ site, value any) any {
	if text, ok := value.(string); ok {
		r.burn(len(text) / 4)
		return utf8.RuneCountInString(text)
	}
	return runtime.Len(value)
}

func distinct(r *run, _ site, value any) any {
	kept, seen := []any{}, map[any]bool{}
	for i := range runtime.Len(value) {
		r.burn(fuelPerField)
		item := runtime.Fetch(value, i)
		if kindOf(item) == number {
			item = toFloat(item)
		}
		if !seen[item] {
			kept, seen[item] = append(kept, item), true
		}
	}
	return kept
}

func asInteger(r *run, from site, value any) any {
	return math.Trunc(asFloat(r, from, value).(float64))
}

func asFloat(r *run, from site, value any) any {
	digits, isText := value.(string)
	if !isText {
		return value
	}
	float, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if err != nil || kindOf(float) != number {
		panic(score.Diagnostic{Message: from.name(r) + " is a string that does not spell a number"})
	}
	return float
}

// asText writes a million as 1000000, where expr would write 1e+06.
func asText(r *run, _ site, value any) any {
	switch value := value.(type) {
	case float64:
		digits := strconv.FormatFloat(value, 'f', -1, 64)
		r.burn(len(digits))
		return digits
	case bool:
		return strconv.FormatBool(value)
	default:
		return value
	}
}

// inUTC writes a time as created_at is written. Times of that one form compare rightly as strings.
func inUTC(r *run, from site, value any) any {
	const parsingFuel = 500
	r.burn(parsingFuel)
	instant, ok := score.Instant(strings.TrimSpace(value.(string)))
	if !ok {
		panic(score.Diagnostic{Message: from.name(r) + " is not a time such as 2026-03-01T09:30:00+02:00"})
	}
	return instant.Format(time.RFC3339)
}
