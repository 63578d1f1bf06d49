package selector

import (
	"fmt"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/parser/operator"
	"github.com/expr-lang/expr/vm/runtime"

	"github.com/assay-engine/assay/engine/score"
)

// Clause is one operand of && or ||, or the whole of an expression that has none.
type Clause struct {
	Text   string  `json:"text"`
	Value  any     `json:"value"` // nil when there is an error
	Error  string  `json:"error,omitempty"`
	Fields []Field `json:"fields"` // the last few that it read: a loop stops at the item that decides
}

// Field is a variable or a field that a clause read. A long value is cut short or described.
type Field struct {
	Path  string `json:"path"`
	Value any    `json:"value"`
}

const (
	maxClauses    = 100
	maxFields     = 10
	maxShownItems = 10
	maxShownRunes = 200
)

// Explain evaluates each of the first 100 clauses on its own, even one that && or || would skip. They share one budget.
func (e *Expression) Explain(env Env) []Clause {
	r := startRun(env)
	defer r.release()
	r.tracing = true
	var clauses []Clause
	parts := split(e.tree.Node)
	for _, part := range parts[:min(len(parts), maxClauses)] {
		r.fields = nil
		value, err := e.evaluatePart(r, part.program)
		clause := Clause{Text: part.text, Value: shown(value), Fields: r.fields}
		for i, field := range clause.Fields {
			clause.Fields[i].Value = shown(field.Value)
		}
		if err != nil {
			clause.Error = score.DiagnosticsOf(err)[0].Message
		}
		clauses = append(clauses, clause)
	}
	return clauses
}

func (e *Expression) evaluatePart(r *run, root ast.Node) (any, error) {
	part, err := build(&parser.Tree{Node: root, Source: e.tree.Source}, e.dialect, anything)
	if err != nil {
		return nil, err
	}
	return r.evaluate(part, anything)
}

// part is a clause, and the same inside the lets that it may use.
type part struct {
	text    string
	program ast.Node
}

func split(root ast.Node) []part {
	switch node := root.(type) {
	case *ast.BinaryNode:
		if operator.IsBoolean(node.Operator) {
			return append(split(node.Left), split(node.Right)...)
		}
	case *ast.VariableDeclaratorNode:
		parts := split(node.Expr)
		for i, inner := range parts {
			parts[i].program = &ast.VariableDeclaratorNode{Name: node.Name, Value: node.Value, Expr: inner.program}
		}
		return parts
	}
	return []part{{root.String(), root}}
}

// noted passes on a value that was read, and records it when explaining.
func (r *run) noted(from site, value any) any {
	if r.tracing && from.path != nil {
		r.note(from.name(r), value)
	}
	return value
}

func (r *run) note(path string, value any) {
	r.burn(len(path) + fuelPerField)
	// A field stands in for the objects and lists that led to it.
	r.fields = slices.DeleteFunc(r.fields, func(earlier Field) bool {
		rest, under := strings.CutPrefix(path, earlier.Path)
		return under && (rest == "" || rest[0] == '.' || rest[0] == '[')
	})
	if len(r.fields) == maxFields {
		r.fields = slices.Delete(r.fields, 0, 1)
	}
	r.fields = append(r.fields, Field{path, value})
}

// shown keeps an explanation small whatever the size of the company.
func shown(value any) any {
	switch kindOf(value) {
	case text:
		short := fmt.Sprintf("%.*s", maxShownRunes, value)
		if short != value {
			short += "…"
		}
		return score.ValidText(short) // a slice can cut a character in two
	case object:
		return fmt.Sprintf("(an object of size %d)", runtime.Len(value))
	case list:
		items, _ := value.([]any)
		if items == nil || len(items) > maxShownItems || slices.ContainsFunc(items, isComposite) {
			return fmt.Sprintf("(a list of length %d)", runtime.Len(value))
		}
		short := make([]any, len(items))
		for i, item := range items {
			short[i] = shown(item)
		}
		return short
	}
	return value
}

func isComposite(value any) bool { return kindOf(value)&scalar == 0 }
