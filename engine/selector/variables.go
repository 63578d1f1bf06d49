package selector

import (
	"maps"
	"slices"
	"time"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/vm/runtime"

	"github.com/assay-engine/assay/engine/score"
)

type variable struct {
	kind kind
	read func(r *run) any
}

var company = variable{object, func(r *run) any { return r.company().Decoded(r.company().Data) }}

var selectorVariables = map[string]variable{"company": company}

var filterVariables = map[string]variable{
	"company":              company,
	"trust_score":          {number, func(r *run) any { return r.evaluation().TrustScore }},
	"positive_score":       {number, func(r *run) any { return r.evaluation().PositiveScore }},
	"negative_score":       {number, func(r *run) any { return r.evaluation().NegativeScore }},
	"algorithms_selected":  {number, func(r *run) any { return r.evaluation().AlgorithmsSelected }},
	"algorithms_concluded": {number, func(r *run) any { return r.evaluation().AlgorithmsConcluded }},
	"complete":             {boolean, func(r *run) any { return r.evaluation().Complete }},
	"status":               {text, func(r *run) any { return string(r.evaluation().Status) }},
	"policy":               {text, func(r *run) any { return r.evaluation().Policy }},
	"decision":             {text | null, func(r *run) any { return decisionOf(r.evaluation().Decision) }},
	"previous_decision":    {text | null, func(r *run) any { return decisionOf(r.evaluation().PreviousDecision) }},
	"changed":              {boolean, func(r *run) any { return r.evaluation().HasChanged() }},
	"cause":                {text, func(r *run) any { return string(r.evaluation().Cause) }},
	// Whole seconds, so that it orders as text against the times that people type.
	"created_at": {text, func(r *run) any { return r.evaluation().CreatedAt.UTC().Format(time.RFC3339) }},
	"results":    {object, (*run).resultsByAlgorithm},
}

func (r *run) company() *score.Company {
	if r.env.Company != nil {
		return r.env.Company
	}
	if r.env.Erased != nil {
		panic(score.Diagnostic{Message: "the company's snapshot has been erased"})
	}
	panic(score.Diagnostic{Message: "there is no company to read"})
}

// survivingField reads what an erasure has left. It never gives nil for a field that the snapshot may have had.
func survivingField(subject *score.Subject, name string) any {
	switch {
	case name == "name" && subject.Name != "":
		return subject.Name
	case name == "national_id":
		return subject.NationalID
	case name == "country" && subject.Country == "":
		return nil
	case name == "country":
		return subject.Country
	}
	panic(score.Diagnostic{Message: "company" + fieldSpelling(name) + " has been erased"})
}

func (r *run) evaluation() *score.Evaluation {
	if r.env.Evaluation == nil {
		panic(score.Diagnostic{Message: "there is no evaluation to read"})
	}
	return r.env.Evaluation
}

func decisionOf(decision score.Decision) any {
	if decision != "" {
		return string(decision)
	}
	return nil
}

func (r *run) resultsByAlgorithm() any {
	if r.results == nil {
		runs := r.evaluation().Runs
		r.results = make(map[string]any, len(runs))
		for i := range runs {
			if runs[i].Result != "" {
				r.results[runs[i].Name] = string(runs[i].Result)
			}
		}
	}
	return r.results
}

type local struct {
	name  string
	value term
}

func (w *rewriter) let(node *ast.VariableDeclaratorNode) term {
	if _, taken := w.variables[node.Name]; taken || node.Name == "$env" {
		return w.fail(node, "%s is already a variable", node.Name)
	}
	value := w.rewrite(node.Value)
	w.locals = append(w.locals, local{node.Name, value})
	body := w.rewrite(node.Expr)
	w.locals = w.locals[:len(w.locals)-1]
	body.node = &ast.VariableDeclaratorNode{Name: node.Name, Value: value.node, Expr: body.node}
	return body
}

func (w *rewriter) variable(node *ast.IdentifierNode) term {
	for _, local := range slices.Backward(w.locals) {
		if local.name == node.Value {
			return term{site: local.value.site, node: &ast.IdentifierNode{Value: node.Value}, kind: local.value.kind}
		}
	}
	v, ok := w.variables[node.Value]
	if !ok {
		return w.fail(node, "unknown variable %s%s", node.Value, w.variableHint(node.Value))
	}
	w.usesCompany = w.usesCompany || node.Value == "company"
	t := term{site: site{path: []step{{spelling: node.Value}}}, node: &ast.NilNode{}, kind: v.kind}
	t.node = hook(t, func(r *run, _ any) any { return r.noted(t.site, v.read(r)) })
	return t
}

func (w *rewriter) variableHint(name string) string {
	known := append(slices.Collect(maps.Keys(w.variables)), "true", "false", "nil")
	for _, local := range w.locals {
		known = append(known, local.name)
	}
	if name == "null" {
		return `; did you mean "nil"?`
	}
	if _, inFilters := filterVariables[name]; inFilters {
		return "; a selector runs before scoring, so it sees only company"
	}
	if hint := score.DidYouMean(name, known); hint != "" {
		return hint
	}
	return "; did you mean company." + name + ", or a string in quotes?"
}

// pointer is # or #index, which the parser allows only in a loop.
func (w *rewriter) pointer(node *ast.PointerNode) term {
	switch node.Name {
	case "":
		return term{site: w.items[len(w.items)-1], node: &ast.PointerNode{}, kind: anything}
	case "index":
		return term{node: &ast.PointerNode{Name: node.Name}, kind: number}
	default:
		return w.fail(node, "unknown variable #%s; did you mean #.%[1]s?", node.Name)
	}
}

// member reads a field or an item. What is missing is nil, and so is everything under it.
func (w *rewriter) member(node *ast.MemberNode) term {
	owner := w.rewrite(node.Node)
	name, isField := node.Property.(*ast.StringNode)
	if !isField {
		return w.item(owner, w.rewrite(node.Property))
	}
	w.admit(owner, object|null)
	w.weight += len(name.Value) / 8
	field := owner.under(step{spelling: fieldSpelling(name.Value)})
	if root, ok := node.Node.(*ast.IdentifierNode); ok && root.Value == "company" {
		return companyField(field, name.Value, w.measured == node)
	}
	read := hook(owner, func(r *run, value any) any { return r.noted(field, owner.field(r, value, name.Value)) })
	return term{site: field, node: read, kind: anything}
}

// companyField decodes no more of the company than one field, and of a list that is only measured not even the items.
func companyField(field site, name string, measured bool) term {
	read := hook(term{node: &ast.NilNode{}}, func(r *run, _ any) any {
		if r.env.Company == nil && r.env.Erased != nil {
			return r.noted(field, survivingField(r.env.Erased, name))
		}
		data := r.company().Data.Field(name)
		if measured && data.Kind() == score.List && !r.tracing {
			return make([]struct{}, data.Len())
		}
		return r.noted(field, r.company().Decoded(data))
	})
	return term{site: field, node: read, kind: anything}
}

func (w *rewriter) item(owner, key term) term {
	w.admit(owner, list|object|null)
	var item site
	if isConstant(key) {
		item = owner.under(step{spelling: "[" + key.origin.String() + "]"})
	}
	read := hookAll(func(r *run, values []any) any {
		if name, isField := values[1].(string); isField {
			return owner.field(r, values[0], name)
		}
		if values[0] == nil || values[1] == nil {
			return nil
		}
		if kindOf(values[0]) != list {
			panic(owner.mismatch(r, values[0], list))
		}
		position, size := key.toWhole(r, values[1]), runtime.Len(values[0])
		if position < -size || position >= size {
			return nil
		}
		return r.noted(item, runtime.Fetch(values[0], position))
	}, owner.node, w.guard(key, number|text|null, comparing))
	return term{site: item, node: read, kind: anything}
}

func (w *rewriter) slice(node *ast.SliceNode) term {
	owner, slice := w.rewrite(node.Node), &ast.SliceNode{}
	slice.Node = w.guard(owner, list|text, free)
	if node.From != nil {
		slice.From = w.whole(node.From)
	}
	if node.To != nil {
		slice.To = w.whole(node.To)
	}
	return term{node: slice, kind: list | text}
}
