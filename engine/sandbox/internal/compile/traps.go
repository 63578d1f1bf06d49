package compile

import (
	"cmp"
	"slices"

	"github.com/yuin/gopher-lua/ast"

	"github.com/assay-engine/assay/engine/internal/countries"
	"github.com/assay-engine/assay/engine/sandbox/internal/vm"
	"github.com/assay-engine/assay/engine/score"
)

// Traps are mistakes that a script can have and still run.
type Traps struct {
	Countries   score.Diagnostics // the company's country is compared with another spelling of a country
	ThirdValues score.Diagnostics // evaluate_context returns a value after its reason

	// RunsRead has the line on which decide first reads each algorithm by name, as in evaluation.results.NAME.
	// Modules are left out, because one may serve policies that run different algorithms.
	RunsRead map[string]int
}

// FindTraps takes a script that compiles, and the modules that it requires.
//
// It reads the script as if running it, but takes every branch and each loop once, and knows of a value only whether
// it may be the company, its country, a literal that names a country, the evaluation, its runs, a table or a function.
func FindTraps(source string, modules []score.Module) Traps {
	body, fault := parseSource(source)
	if fault != nil {
		return Traps{}
	}
	t := &tracer{
		compared: countries.Comparisons{}, steps: maxTracingSteps, modules: modules, required: map[string]traced{},
		runsRead: map[string]int{},
	}
	script := t.file(body)
	company := traced{company: true}
	context := t.call(t.field(script, "generate_context"), []traced{company})
	result := t.call(t.field(script, "evaluate_context"), []traced{context})
	t.call(t.field(script, "decide"), []traced{{evaluation: true}, company})
	return Traps{
		Countries: t.names.PlaceAll(t.compared.Faults()), ThirdValues: t.names.PlaceAll(thirdValueFaults(result.thirds)),
		RunsRead: t.runsRead,
	}
}

// file reads the script or a module, and gives what it returns.
func (t *tracer) file(body []ast.Stmt) traced {
	return t.call(traced{functions: []*tracedFunction{{body: body, globals: map[string]*traced{}}}}, nil)
}

// Past these, calls are no longer followed and values no longer joined, so that any script is checked quickly.
const (
	maxTracingSteps = 2_000_000
	maxTracingDepth = 20
)

// traced is everything that a value may be.
type traced struct {
	company    bool
	evaluation bool
	runs       bool // the evaluation's `results` or `runs`
	country    countries.Form
	texts      []countries.Literal
	tables     []*tracedTable
	functions  []*tracedFunction

	thirds []*ast.ReturnStmt // of a call's result: the returns that gave a third value with it
}

type tracedTable struct {
	keys   []countries.Literal
	fields map[string]traced
	items  traced // whatever is under a key that is not a literal
	values traced // the items and the fields
}

type tracedFunction struct {
	parameters []string
	body       []ast.Stmt
	scope      *tracedLocal
	globals    map[string]*traced // of its file
	running    bool
}

// tracedLocal is a variable, within those that were declared before it.
type tracedLocal struct {
	name  string
	value traced
	outer *tracedLocal
}

type tracer struct {
	globals  map[string]*traced
	compared countries.Comparisons
	runsRead map[string]int
	scope    *tracedLocal
	returned traced // so far, by the function being read

	modules  []score.Module
	required map[string]traced // what each module gave
	names    vm.Modules

	steps, depth, lists int
}

// add makes a value stand for another as well. It appends in place, so nothing else may append to the same value.
func (t *tracer) add(to *traced, other traced) {
	to.company, to.country = to.company || other.company, cmp.Or(other.country, to.country)
	to.evaluation, to.runs = to.evaluation || other.evaluation, to.runs || other.runs
	if t.steps -= len(other.texts) + len(other.tables) + len(other.functions) + len(other.thirds); t.steps > 0 {
		to.thirds = append(to.thirds, other.thirds...)
		to.texts = append(to.texts, other.texts...)
		to.tables = append(to.tables, other.tables...)
		to.functions = append(to.functions, other.functions...)
	}
}

func (t *tracer) join(values ...traced) (all traced) {
	for _, value := range values {
		t.add(&all, value)
	}
	return all
}

func (t *tracer) compare(country traced, literals []countries.Literal) {
	if country.country != countries.NotCountry {
		t.steps -= len(literals)
		t.compared.Add(country.country, literals...)
	}
}

func (t *tracer) variable(name string) *traced {
	for local := t.scope; local != nil; local = local.outer {
		if t.steps--; local.name == name {
			return &local.value
		}
	}
	if t.globals[name] == nil {
		t.globals[name] = &traced{}
	}
	return t.globals[name]
}

func (t *tracer) declare(names []string, values []traced) {
	for i, name := range names {
		t.scope = &tracedLocal{name, t.join(nth(values, i)), t.scope}
	}
}

func nth(values []traced, i int) traced {
	if i < len(values) {
		return values[i]
	}
	return traced{}
}

func (t *tracer) block(statements []ast.Stmt) {
	outer := t.scope
	for _, statement := range statements {
		t.statement(statement)
	}
	t.scope = outer
}

func (t *tracer) loop(names []string, values []traced, body []ast.Stmt) {
	outer := t.scope
	t.declare(names, values)
	t.block(body)
	t.scope = outer
}

func (t *tracer) statement(statement ast.Stmt) {
	t.steps--
	switch s := statement.(type) {
	case *ast.LocalAssignStmt:
		t.declare(s.Names, t.expressions(s.Exprs...))
	case *ast.AssignStmt:
		values := t.expressions(s.Rhs...)
		for i, target := range s.Lhs {
			t.assign(target, nth(values, i))
		}
	case *ast.FuncDefStmt:
		if function := t.expression(s.Func); s.Name.Func != nil {
			t.assign(s.Name.Func, function)
		} else {
			function.functions[0].parameters = append([]string{"self"}, s.Func.ParList.Names...)
			t.assign(&ast.AttrGetExpr{Object: s.Name.Receiver, Key: &ast.StringExpr{Value: s.Name.Method}}, function)
		}
	case *ast.FuncCallStmt:
		t.expression(s.Expr)
	case *ast.ReturnStmt:
		first := nth(t.expressions(s.Exprs...), 0)
		if len(s.Exprs) != 1 || !isOpen(s.Exprs[0]) { // only `return f()` passes on all that f gave
			first.thirds = nil
		}
		if hasThirdValue(s, t.depth == 1) {
			first.thirds = []*ast.ReturnStmt{s}
		}
		t.add(&t.returned, first)
	case *ast.DoBlockStmt:
		t.block(s.Stmts)
	case *ast.IfStmt:
		t.expression(s.Condition)
		t.block(s.Then)
		t.block(s.Else)
	case *ast.WhileStmt:
		t.expression(s.Condition)
		t.block(s.Stmts)
	case *ast.RepeatStmt:
		t.block(append(slices.Clip(s.Stmts), &ast.FuncCallStmt{Expr: s.Condition})) // it sees the block's locals
	case *ast.NumberForStmt:
		t.loop([]string{s.Name}, nil, s.Stmts)
	case *ast.GenericForStmt:
		var keys, values traced
		for _, table := range nth(t.expressions(s.Exprs...), 0).tables {
			t.add(&keys, traced{texts: table.keys})
			t.add(&values, table.values)
		}
		t.loop(s.Names, []traced{keys, values}, s.Stmts)
	}
}

func (t *tracer) assign(target ast.Expr, value traced) {
	switch target := target.(type) {
	case *ast.IdentExpr:
		variable := t.variable(target.Value)
		for _, text := range value.texts { // as in: if country == "UK" then country = "GB" end
			if code, _ := score.CountryCode(text.Text); code == text.Text {
				t.compare(*variable, []countries.Literal{text})
			}
		}
		t.add(variable, value)
	case *ast.AttrGetExpr:
		key := t.expression(target.Key)
		for _, table := range t.expression(target.Object).tables {
			t.set(table, target.Key, key.texts, value)
		}
	}
}

// set takes a nil key for an item of a list.
func (t *tracer) set(table *tracedTable, key ast.Expr, spellings []countries.Literal, value traced) {
	if t.steps -= len(spellings); t.steps > 0 {
		table.keys = append(table.keys, spellings...)
	}
	t.add(&table.values, value)
	if name, ok := key.(*ast.StringExpr); ok {
		table.fields[name.Value] = t.join(table.fields[name.Value], value)
	} else {
		t.add(&table.items, value)
	}
}
