package compile

import (
	"slices"

	"github.com/yuin/gopher-lua/ast"

	"github.com/assay-engine/assay/engine/internal/countries"
	"github.com/assay-engine/assay/engine/score"
)

func (t *tracer) expressions(expressions ...ast.Expr) []traced {
	values := make([]traced, len(expressions))
	for i, expression := range expressions {
		values[i] = t.expression(expression)
	}
	return values
}

func (t *tracer) expression(expression ast.Expr) traced {
	t.steps--
	switch e := expression.(type) {
	case *ast.StringExpr:
		if _, ok := score.CountryCode(e.Value); ok {
			return traced{texts: []countries.Literal{{Text: e.Value, Line: e.Line()}}}
		}
	case *ast.IdentExpr:
		return *t.variable(e.Value)
	case *ast.AttrGetExpr:
		owner := t.expression(e.Object)
		if name, ok := e.Key.(*ast.StringExpr); ok && owner.runs && t.runsRead[name.Value] == 0 {
			if module, line := t.names.Locate(e.Line()); module == "" {
				t.runsRead[name.Value] = line
			}
		}
		return t.index(owner, e.Key)
	case *ast.TableExpr:
		return t.table(e)
	case *ast.FunctionExpr:
		function := &tracedFunction{parameters: e.ParList.Names, body: e.Stmts, scope: t.scope, globals: t.globals}
		return traced{functions: []*tracedFunction{function}}
	case *ast.FuncCallExpr:
		return t.callExpression(e)
	case *ast.LogicalOpExpr:
		sides := t.expressions(e.Lhs, e.Rhs)
		if e.Operator == "and" {
			return sides[1]
		}
		return t.join(sides[1], sides[0])
	case *ast.RelationalOpExpr:
		if sides := t.expressions(e.Lhs, e.Rhs); e.Operator == "==" || e.Operator == "~=" {
			t.equate(sides[0], sides[1])
		}
	case *ast.StringConcatOpExpr:
		t.expressions(e.Lhs, e.Rhs)
	case *ast.ArithmeticOpExpr:
		t.expressions(e.Lhs, e.Rhs)
	case *ast.UnaryNotOpExpr:
		t.expression(e.Expr)
	case *ast.UnaryMinusOpExpr:
		t.expression(e.Expr)
	case *ast.UnaryLenOpExpr:
		t.expression(e.Expr)
	}
	return traced{}
}

func (t *tracer) equate(a, b traced) {
	t.compare(a, b.texts)
	t.compare(b, a.texts)
}

func (t *tracer) field(owner traced, name string) (value traced) {
	if owner.company && name == "country" {
		value.country = countries.Upper
	}
	value.runs = owner.evaluation && (name == "results" || name == "runs")
	for _, table := range owner.tables {
		t.steps--
		t.add(&value, table.fields[name])
	}
	return value
}

func (t *tracer) index(owner traced, key ast.Expr) (value traced) {
	if name, ok := key.(*ast.StringExpr); ok {
		return t.field(owner, name.Value)
	}
	index := t.expression(key)
	for _, table := range owner.tables {
		t.steps--
		t.compare(index, table.keys)
		if t.add(&value, table.items); index.country != countries.NotCountry {
			// A table of rules by country gives any of its rules, but none of its strings is the country.
			t.add(&value, traced{tables: table.values.tables, functions: table.values.functions})
		}
	}
	return value
}

func (t *tracer) table(e *ast.TableExpr) traced {
	t.lists++
	list, table := t.lists, &tracedTable{fields: map[string]traced{}}
	inList := func(literals []countries.Literal) []countries.Literal {
		literals = slices.Clone(literals)
		for i := range literals {
			literals[i].List = list
			if literals[i].Line == 0 { // the parser does not place a key that is a bare word
				literals[i].Line = e.Line()
			}
		}
		return literals
	}
	for _, field := range e.Fields {
		keys, value := t.expression(field.Key).texts, t.join(t.expression(field.Value))
		if len(keys) == 1 && keys[0].Line == 0 {
			keys[0].Line = field.Value.Line()
		}
		if len(keys) == 1 && len(value.texts) == 1 {
			if code, _ := score.CountryCode(keys[0].Text); code == value.texts[0].Text {
				keys = value.texts // { UK = "GB" } only corrects the spelling
			}
		}
		if field.Key == nil {
			value.texts = inList(value.texts)
		}
		t.set(table, field.Key, inList(keys), value)
	}
	return traced{tables: []*tracedTable{table}}
}

func (t *tracer) callExpression(e *ast.FuncCallExpr) traced {
	var callee traced
	name, arguments := e.Method, t.expressions(e.Args...)
	if e.Receiver != nil {
		arguments = slices.Insert(arguments, 0, t.expression(e.Receiver))
		callee = t.field(arguments[0], name)
	} else {
		callee, name = t.expression(e.Func), lastName(e.Func)
	}
	if callee.functions != nil {
		return t.call(callee, arguments)
	}
	if global, ok := e.Func.(*ast.IdentExpr); ok && global.Value == requireKeyword {
		return t.require(e.Args)
	}
	return t.callLibrary(name, arguments)
}

// lastName gives "lower" for string.lower.
func lastName(function ast.Expr) string {
	switch e := function.(type) {
	case *ast.IdentExpr:
		return e.Value
	case *ast.StringExpr:
		return e.Value
	case *ast.AttrGetExpr:
		return lastName(e.Key)
	}
	return ""
}

// call reads a function afresh for each call, so that a helper's other uses are not taken for the country.
func (t *tracer) call(callee traced, arguments []traced) traced {
	scope, globals, returned := t.scope, t.globals, t.returned
	t.returned = traced{}
	for _, function := range callee.functions {
		// The script's own entry points are always read.
		if t.depth > 0 && (function.running || t.depth > maxTracingDepth || t.steps <= 0) {
			continue
		}
		t.scope, t.globals, function.running = function.scope, function.globals, true
		t.depth++
		t.loop(function.parameters, arguments, function.body)
		t.depth--
		function.running = false
	}
	result := t.returned
	t.scope, t.globals, t.returned = scope, globals, returned
	return result
}

func (t *tracer) callLibrary(name string, arguments []traced) traced {
	first := nth(arguments, 0)
	switch name {
	case "pairs", "ipairs", "copy", "assert", "setmetatable", "tostring", "trim":
		return first
	case "upper":
		if first.country != countries.NotCountry {
			return traced{country: countries.Upper}
		}
	case "lower", "fold":
		if first.country != countries.NotCountry {
			return traced{country: countries.Lower}
		}
	case "contains":
		for _, table := range first.tables {
			t.equate(table.items, nth(arguments, 1))
		}
	case "insert":
		for _, table := range first.tables {
			t.set(table, nil, nil, arguments[len(arguments)-1])
		}
	case "pcall":
		t.call(first, arguments[min(len(arguments), 1):])
	default:
		for _, callback := range arguments {
			t.call(callback, nil)
		}
	}
	return traced{}
}
