package selector

import (
	"fmt"
	"math"
	"regexp"
	"regexp/syntax"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/vm/runtime"

	"github.com/assay-engine/assay/engine/score"
)

// maxPatternSteps caps a compiled regular expression, in which a{1000} is a thousand steps.
const maxPatternSteps = 2000

func (w *rewriter) unary(node *ast.UnaryNode) term {
	if node.Operator == "!" || node.Operator == "not" {
		return term{node: &ast.UnaryNode{Operator: "!", Node: w.operand(node.Node, boolean, free)}, kind: boolean}
	}
	return term{node: &ast.UnaryNode{Operator: node.Operator, Node: w.operand(node.Node, number, free)}, kind: number}
}

func (w *rewriter) binary(node *ast.BinaryNode) term {
	switch node.Operator {
	case "in":
		return w.in(node)
	case "matches":
		return w.matches(node)
	case "..":
		return operation(node, w.whole(node.Left), w.whole(node.Right), list)
	case "**", "^":
		// A fractional power differs between processors.
		return operation(node, w.operand(node.Left, number, free), w.whole(node.Right), number)
	case "/", "%":
		return w.division(node)
	}
	left, right := w.rewrite(node.Left), w.rewrite(node.Right)
	both := func(want kind, rate price, result kind) term {
		return operation(node, w.guard(left, want, rate), w.guard(right, want, rate), result)
	}
	switch node.Operator {
	case "??":
		return operation(node, left.node, right.node, left.kind&^null|right.kind)
	case "==", "!=":
		if left.kind&^(scalar&^text) == 0 || right.kind&^(scalar&^text) == 0 || isShortText(left) || isShortText(right) {
			return both(anything, free, boolean)
		}
		return both(anything, comparing, boolean)
	case "<", "<=", ">", ">=":
		return w.alike(node, left, right, comparing, boolean)
	case "+":
		return w.alike(node, left, right, copying, commonKind(left, right))
	case "-", "*":
		return both(number, free, number)
	case "contains", "startsWith", "endsWith":
		return both(text|null, comparing, boolean)
	default:
		return both(boolean, free, boolean)
	}
}

func operation(origin *ast.BinaryNode, left, right ast.Node, result kind) term {
	return term{node: &ast.BinaryNode{Operator: origin.Operator, Left: left, Right: right}, kind: result}
}

// isShortText reports whether comparing anything with the term takes no time to speak of.
func isShortText(t term) bool {
	literal, ok := t.origin.(*ast.StringNode)
	return ok && len(literal.Value) <= 256
}

// alike rewrites an operation on two numbers or two strings.
func (w *rewriter) alike(node *ast.BinaryNode, left, right term, rate price, result kind) term {
	want := commonKind(left, right)
	a, b := w.guard(left, want, rate), w.guard(right, want, rate)
	if want != number|text {
		return operation(node, a, b, result)
	}
	apply := numberOrTextOperators[node.Operator]
	return term{kind: result, node: hookAll(func(r *run, values []any) any {
		if a, b := kindOf(values[0]), kindOf(values[1]); a != b {
			panic(score.Diagnostic{Message: fmt.Sprintf("%s is %s and %s is %s", left.name(r), a, right.name(r), b)})
		}
		return apply(values[0], values[1])
	}, a, b)}
}

var numberOrTextOperators = map[string]func(a, b any) any{
	"<":  func(a, b any) any { return runtime.Less(a, b) },
	"<=": func(a, b any) any { return runtime.LessOrEqual(a, b) },
	">":  func(a, b any) any { return runtime.More(a, b) },
	">=": func(a, b any) any { return runtime.MoreOrEqual(a, b) },
	"+":  runtime.Add,
}

// commonKind narrows "two numbers or two strings" by what is known of either.
func commonKind(left, right term) kind {
	for _, known := range [...]kind{left.kind, right.kind} {
		if known == number || known == text {
			return known
		}
	}
	return number | text
}

func (w *rewriter) division(node *ast.BinaryNode) term {
	dividend, divisor := w.operand(node.Left, number, free), w.rewrite(node.Right)
	divide := hookAll(func(r *run, values []any) any {
		a, b := toFloat(values[0]), toFloat(values[1])
		if b == 0 {
			panic(score.Diagnostic{Message: "division by zero: " + divisor.name(r) + " is 0"})
		}
		if node.Operator == "/" {
			return a / b
		}
		// Mod takes a step for each bit between the two magnitudes.
		r.burn(2 * max(0, math.Ilogb(a)-math.Ilogb(b)))
		return math.Mod(a, b)
	}, dividend, w.guard(divisor, number, free))
	return term{node: divide, kind: number}
}

func (w *rewriter) in(node *ast.BinaryNode) term {
	needle := w.rewrite(node.Left)
	if span, ok := node.Right.(*ast.BinaryNode); ok && span.Operator == ".." {
		return term{
			node: hookAll(inRange, w.guard(needle, number|null, free), w.whole(span.Left), w.whole(span.Right)),
			kind: boolean,
		}
	}
	haystack := w.rewrite(node.Right)
	needle.node = w.guard(needle, anything, comparing)
	if set := literalSet(haystack); set != nil {
		return term{
			node: hook(needle, func(_ *run, value any) any { return kindOf(value)&scalar != 0 && set[value] }), kind: boolean,
		}
	}
	haystack.node = w.guard(haystack, list|object|null, free)
	return term{node: hookAll(contains, needle.node, haystack.node), kind: boolean}
}

// inRange spares the memory of a range such as 1..5000000.
func inRange(_ *run, values []any) any {
	value := toFloat(values[0])
	return values[0] != nil && value == math.Trunc(value) && toFloat(values[1]) <= value && value <= toFloat(values[2])
}

func contains(r *run, values []any) any {
	if fields, ok := values[1].(map[string]any); ok {
		name, isText := values[0].(string)
		_, found := fields[name]
		return isText && found
	}
	r.pay(values[1], comparing)
	return runtime.In(values[0], values[1])
}

// literalSet is nil unless the term is a list of literal strings, numbers and booleans.
func literalSet(t term) map[any]bool {
	if !isConstant(t) || t.kind != list {
		return nil
	}
	set := map[any]bool{}
	for _, item := range t.node.(*ast.ConstantNode).Value.([]any) {
		if kindOf(item)&scalar == 0 {
			return nil
		}
		set[item] = true
	}
	return set
}

func (w *rewriter) matches(node *ast.BinaryNode) term {
	subject := w.rewrite(node.Left)
	literal, ok := node.Right.(*ast.StringNode)
	if !ok {
		return w.fail(node.Right, "the pattern after matches must be a string in quotes")
	}
	steps, err := patternSteps(literal.Value)
	if err != nil {
		return w.fail(literal, "%v", err)
	}
	if w.patternSteps += steps; w.patternSteps > maxPatternSteps {
		return w.fail(literal, "the expression's patterns have more than the limit of %d steps", maxPatternSteps)
	}
	pattern := regexp.MustCompile(literal.Value)
	subject.node = w.guard(subject, text|null, free)
	return term{kind: boolean, node: hook(subject, func(r *run, value any) any {
		subject, isText := value.(string)
		r.burn((len(subject) + 1) * steps)
		return isText && pattern.MatchString(subject)
	})}
}

// patternSteps bounds the work of matching one byte.
func patternSteps(pattern string) (int, error) {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return 0, err
	}
	return expandedSize(parsed), nil
}

func expandedSize(pattern *syntax.Regexp) int {
	size := 1
	if pattern.Op == syntax.OpLiteral {
		size = len(pattern.Rune)
	}
	for _, part := range pattern.Sub {
		size += expandedSize(part)
	}
	if pattern.Op == syntax.OpRepeat {
		size *= max(pattern.Min, pattern.Max, 1)
	}
	return size
}
