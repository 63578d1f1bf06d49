// Package selector runs expr expressions under limits. It is the only importer of expr.
//
// expr parses the source and its VM runs the result. In between, the tree is rewritten so that every operand is
// checked and paid for, and whatever could differ between machines is refused.
//
//   - selector.go is the API, and explain.go tells why an expression was true or not.
//   - rewrite.go walks the tree; variables.go, operators.go and functions.go each rewrite their own nodes.
//   - kind.go holds the types that are checked, at compile time where they are known and at run time otherwise.
//   - site.go knows where a value came from, so that a fault can name the field.
//   - country.go finds comparisons of the country with a spelling that it never has.
//   - run.go is the state of one evaluation, with its budgets.
package selector

import (
	"errors"
	"fmt"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/compiler"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"

	"github.com/assay-engine/assay/engine/score"
)

const (
	maxSourceBytes = 16 << 10
	maxNodes       = 4000
)

// Env is what an expression reads. Only filters see the evaluation.
type Env struct {
	Company    *score.Company
	Evaluation *score.Evaluation

	// Erased stands in for a nil Company whose snapshot has been erased. Reading any other field is a fault.
	Erased *score.Subject
}

// Expression is a compiled selector or filter. It is safe for concurrent use.
type Expression struct {
	tree        *parser.Tree
	dialect     dialect
	program     *vm.Program
	result      site
	usesCompany bool
}

// dialect is what differs between kinds of expression.
type dialect struct {
	variables  map[string]variable
	binarySums bool // sum adds as + does, and not as on paper
}

// Compile compiles an algorithm's should_run_for, which sees only `company`.
// The error is [score.Diagnostics], with lines and columns that count from the start of the expression.
func Compile(source string) (*Expression, error) {
	return compile(source, dialect{variables: selectorVariables}, boolean)
}

// CompileUnder is [Compile] as a version of the script runtime did it, to repeat a selection that was made then.
func CompileUnder(runtime int, source string) (*Expression, error) {
	return compile(source, dialect{variables: selectorVariables, binarySums: runtime < 2}, boolean)
}

// CompileFilter compiles a condition or a number about an evaluation and its company. Errors are as for [Compile].
func CompileFilter(source string) (*Expression, error) {
	return compile(source, dialect{variables: filterVariables}, boolean|number)
}

func compile(source string, in dialect, result kind) (*Expression, error) {
	if len(source) > maxSourceBytes {
		message := fmt.Sprintf("the expression is longer than the limit of %d KiB", maxSourceBytes>>10)
		return nil, score.Diagnostics{{Message: message, Limit: sizeLimit}}
	}
	if strings.TrimSpace(source) == "" {
		return nil, score.Diagnostics{{Message: "the expression is empty; write true to match every company"}}
	}
	tree, err := parser.Parse(source)
	if err != nil {
		return nil, score.Diagnostics{diagnose(err)}
	}
	return build(tree, in, result)
}

func build(tree *parser.Tree, in dialect, result kind) (*Expression, error) {
	w := rewriter{source: tree.Source, dialect: in}
	root := w.rewrite(tree.Node)
	w.admit(root, result)
	if w.faults != nil {
		return nil, w.faults
	}
	program, err := compiler.Compile(&parser.Tree{Node: root.node, Source: tree.Source}, conf.CreateNew())
	if err != nil {
		return nil, score.Diagnostics{diagnose(err)}
	}
	return &Expression{
		tree: tree, dialect: in, program: program, result: root.site, usesCompany: w.usesCompany,
	}, nil
}

// Bool evaluates a condition. The error is a [score.Diagnostic]; a result that is not a boolean is one.
func (e *Expression) Bool(env Env) (bool, error) {
	value, err := e.evaluate(env, boolean)
	return value == true, err
}

// Number evaluates to a finite number. The error is a [score.Diagnostic].
func (e *Expression) Number(env Env) (float64, error) {
	value, err := e.evaluate(env, number)
	return toFloat(value), err
}

// UsesCompany reports whether the expression reads [Env.Company].
func (e *Expression) UsesCompany() bool { return e.usesCompany }

func (e *Expression) evaluate(env Env, want kind) (any, error) {
	r := startRun(env)
	defer r.release()
	return r.evaluate(e, want)
}

// slips are the habits of Lua and SQL, by the parser's message for them.
var slips = map[string]string{
	`unexpected token Operator("=")`:     `; to compare, write "=="`,
	`unexpected token Operator("#")`:     "; this is expr, not Lua, so write len(…)",
	`unrecognized character: U+007E '~'`: `; this is expr, not Lua, so write "!="`,
	`unexpected token Identifier("AND")`: `; write "and" or "&&"`,
	`unexpected token Identifier("OR")`:  `; write "or" or "||"`,
}

// diagnose words an error of expr's, or one of ours that came through its VM.
func diagnose(err error) score.Diagnostic {
	fault, ours := errors.AsType[score.Diagnostic](err)
	placed, ok := errors.AsType[*file.Error](err)
	switch {
	case !ok:
		return score.Diagnostic{Message: err.Error()}
	case placed.Message == "memory budget exceeded":
		fault = score.Diagnostic{
			Message: "the expression builds more lists and text than its memory limit allows", Limit: memoryLimit,
		}
	case !ours:
		fault.Message = placed.Message + slips[placed.Message]
	}
	fault.Line, fault.Column = placed.Line, placed.Column+1
	return fault
}

// faultAt places a fault at a node.
func faultAt(source file.Source, node ast.Node, fault score.Diagnostic) score.Diagnostic {
	return diagnose((&file.Error{Location: node.Location(), Prev: fault}).Bind(source))
}
