package selector

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"

	"github.com/assay-engine/assay/engine/score"
)

// rewriter builds a guarded copy of a parsed tree, and leaves the tree as it is.
type rewriter struct {
	dialect
	source   file.Source
	locals   []local  // from let, innermost last
	items    []site   // what # is in each enclosing loop
	measured ast.Node // the argument of the last len

	nodes        int
	weight       int // fuel for the nodes of the loop body being rewritten
	patternSteps int
	usesCompany  bool
	faults       score.Diagnostics
}

// term is a rewritten node, with what is known about its value.
type term struct {
	site
	node ast.Node
	kind kind
}

func (w *rewriter) rewrite(origin ast.Node) term {
	// The parser shares nodes in a < b < c and a ?: b, so a short source can be a huge tree.
	if w.nodes++; w.nodes > maxNodes {
		message := fmt.Sprintf("the expression has more than the limit of %d parts", maxNodes)
		w.faults = score.Diagnostics{{Message: message, Limit: sizeLimit}}
		return term{site: site{origin: origin}, node: &ast.NilNode{}, kind: anything}
	}
	w.weight += fuelPerNode
	t := w.translate(origin)
	t.origin = origin
	t.node.SetLocation(origin.Location())
	return t
}

func (w *rewriter) translate(origin ast.Node) term {
	switch node := origin.(type) {
	case *ast.NilNode:
		return term{node: &ast.NilNode{}, kind: null}
	case *ast.BoolNode:
		return constant(node.Value)
	case *ast.StringNode:
		return constant(node.Value)
	case *ast.FloatNode:
		return constant(node.Value)
	case *ast.IntegerNode:
		if node.Value > score.MaxExactInteger {
			return w.fail(node, "an integer this large is a string in a company; write it in quotes")
		}
		return constant(float64(node.Value))
	case *ast.ArrayNode:
		return w.list(node)
	case *ast.MapNode:
		return w.object(node)
	case *ast.IdentifierNode:
		return w.variable(node)
	case *ast.VariableDeclaratorNode:
		return w.let(node)
	case *ast.PointerNode:
		return w.pointer(node)
	case *ast.ChainNode:
		return w.rewrite(node.Node) // every . already acts as ?.
	case *ast.MemberNode:
		return w.member(node)
	case *ast.SliceNode:
		return w.slice(node)
	case *ast.UnaryNode:
		return w.unary(node)
	case *ast.BinaryNode:
		return w.binary(node)
	case *ast.ConditionalNode:
		condition, yes, no := w.operand(node.Cond, boolean, free), w.rewrite(node.Exp1), w.rewrite(node.Exp2)
		return term{node: &ast.ConditionalNode{Cond: condition, Exp1: yes.node, Exp2: no.node}, kind: yes.kind | no.kind}
	case *ast.BuiltinNode:
		return w.function(node)
	case *ast.CallNode:
		return w.call(node)
	case *ast.SequenceNode:
		return w.fail(node, "only let may end with a semicolon; join conditions with && or ||")
	default:
		return w.fail(node, "only JSON values are available")
	}
}

func constant(value any) term {
	return term{node: &ast.ConstantNode{Value: value}, kind: kindOf(value)}
}

// list makes a list of literals once, rather than at every run.
func (w *rewriter) list(node *ast.ArrayNode) term {
	weight := w.weight
	items, values := make([]ast.Node, len(node.Nodes)), []any{}
	for i, item := range node.Nodes {
		items[i] = w.rewrite(item).node
		if literal, ok := items[i].(*ast.ConstantNode); ok {
			values = append(values, literal.Value)
		}
	}
	if len(values) == len(items) {
		w.weight = weight
		return constant(values)
	}
	return term{node: &ast.ArrayNode{Nodes: items}, kind: list}
}

func (w *rewriter) object(node *ast.MapNode) term {
	w.weight += 400 // the bytes of a small Go map, which expr counts as one item
	pairs := make([]ast.Node, len(node.Pairs))
	for i, item := range node.Pairs {
		pair := item.(*ast.PairNode)
		pairs[i] = &ast.PairNode{Key: w.operand(pair.Key, text, comparing), Value: w.rewrite(pair.Value).node}
	}
	return term{node: &ast.MapNode{Pairs: pairs}, kind: object}
}

// operand rewrites a node whose value must be of a wanted kind, and is paid for at a rate.
func (w *rewriter) operand(origin ast.Node, want kind, rate price) ast.Node {
	return w.guard(w.rewrite(origin), want, rate)
}

func (w *rewriter) guard(t term, want kind, rate price) ast.Node {
	w.admit(t, want)
	mayOverflow, mayBeLarge := t.kind&number != 0 && !isConstant(t), t.kind&(text|list|object) != 0
	if t.kind&^want == 0 && !mayOverflow && (rate == free || !mayBeLarge) {
		return t.node
	}
	return hook(t, func(r *run, value any) any {
		if kindOf(value)&want == 0 {
			panic(t.mismatch(r, value, want))
		}
		if rate != free {
			r.pay(value, rate)
		}
		if whole, ok := value.(int); ok {
			return float64(whole) // ints would wrap around
		}
		return value
	})
}

// whole rewrites a position or a count to an int. Go's own conversion differs by processor when out of range.
func (w *rewriter) whole(origin ast.Node) ast.Node {
	t := w.rewrite(origin)
	t.node = w.guard(t, number, free)
	return hook(t, func(r *run, value any) any { return t.toWhole(r, value) })
}

// admit refuses a term that can never be of a wanted kind.
// After another fault it is silent: the term may then hold nodes that were never counted, too many to print.
func (w *rewriter) admit(t term, want kind) {
	if t.kind&want == 0 && w.faults == nil {
		w.fail(t.origin, "%s is %s, but must be %s", t.origin, t.kind, want)
	}
}

// fail notes a fault, and gives a term that causes no further one.
func (w *rewriter) fail(origin ast.Node, format string, args ...any) term {
	const maxFaults = 20
	if len(w.faults) < maxFaults && w.nodes <= maxNodes {
		fault := faultAt(w.source, origin, score.Diagnostic{Message: fmt.Sprintf(format, args...)})
		if !slices.Contains(w.faults, fault) {
			w.faults = append(w.faults, fault)
		}
	}
	return term{node: &ast.NilNode{}, kind: anything}
}

func isConstant(t term) bool {
	_, ok := t.node.(*ast.ConstantNode)
	return ok
}

// hook passes a term's value through Go code. The VM calls this signature with no reflection or allocation.
func hook(t term, do func(r *run, value any) any) ast.Node {
	node := call(func(env, value any) any { return do(env.(*run), value) }, t.node)
	node.SetLocation(t.node.Location())
	return node
}

// hookAll is [hook] for several values.
func hookAll(do func(r *run, values []any) any, operands ...ast.Node) ast.Node {
	return call(func(values ...any) any { return do(values[0].(*run), values[1:]) }, operands...)
}

func call(function any, operands ...ast.Node) ast.Node {
	callee := &ast.ConstantNode{Value: function}
	callee.SetType(reflect.TypeOf(function))
	return &ast.CallNode{Callee: callee, Arguments: append([]ast.Node{&ast.IdentifierNode{Value: "$env"}}, operands...)}
}
