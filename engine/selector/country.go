package selector

import (
	"cmp"
	"slices"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"github.com/assay-engine/assay/engine/internal/countries"
	"github.com/assay-engine/assay/engine/score"
)

// CheckCountries refuses a selector or filter that compares the company's country with another spelling of a country,
// such as "UK", and not with its code. It is apart from compiling because stored expressions must always compile.
// The error is [score.Diagnostics]. Text that does not parse is left for compiling to refuse.
func CheckCountries(source string) error {
	if len(source) > maxSourceBytes {
		return nil
	}
	tree, err := parser.Parse(source)
	if err != nil {
		return nil //nolint:nilerr // it compares nothing
	}
	c := countryCheck{source: tree.Source, compared: countries.Comparisons{}}
	c.trace(tree.Node, nil)
	return c.compared.Faults().Err()
}

// traced is what is known of a value before it runs.
type traced struct {
	company     bool
	country     countries.Form
	texts       []countries.Literal // the literals that it may be
	items, keys []countries.Literal // those that it holds
	itemCountry countries.Form      // whether it holds the country
}

func (t traced) or(other traced) traced {
	join := func(a, b []countries.Literal) []countries.Literal {
		all := slices.Concat(a, b)
		return all[:min(len(all), maxNodes)] // only repeats can be past that
	}
	return traced{
		t.company || other.company, cmp.Or(t.country, other.country),
		join(t.texts, other.texts), join(t.items, other.items), join(t.keys, other.keys),
		cmp.Or(t.itemCountry, other.itemCountry),
	}
}

// binding is a variable of let, or "#", within those that are outside it.
type binding struct {
	name  string
	value traced
	outer *binding
}

func (b *binding) find(name string) traced {
	for ; b != nil; b = b.outer {
		if b.name == name {
			return b.value
		}
	}
	return traced{company: name == "company"}
}

type countryCheck struct {
	source   file.Source
	compared countries.Comparisons
	lists    int
}

func (c *countryCheck) trace(node ast.Node, scope *binding) traced {
	switch node := node.(type) {
	case *ast.StringNode:
		if _, ok := score.CountryCode(node.Value); ok {
			place := faultAt(c.source, node, score.Diagnostic{})
			return traced{texts: []countries.Literal{{Text: node.Value, Line: place.Line, Column: place.Column}}}
		}
	case *ast.IdentifierNode:
		return scope.find(node.Value)
	case *ast.PointerNode:
		return scope.find("#" + node.Name)
	case *ast.VariableDeclaratorNode:
		return c.trace(node.Expr, &binding{node.Name, c.trace(node.Value, scope), scope})
	case *ast.ChainNode:
		return c.trace(node.Node, scope)
	case *ast.PredicateNode:
		return c.trace(node.Node, scope)
	case *ast.UnaryNode:
		c.trace(node.Node, scope)
	case *ast.SliceNode:
		c.trace(node.Node, scope)
	case *ast.ConditionalNode:
		c.trace(node.Cond, scope)
		return c.trace(node.Exp1, scope).or(c.trace(node.Exp2, scope))
	case *ast.MemberNode:
		owner := c.trace(node.Node, scope)
		if name, ok := node.Property.(*ast.StringNode); ok && owner.company && name.Value == "country" {
			return traced{country: countries.Upper}
		}
		c.compared.Add(c.trace(node.Property, scope).country, owner.keys...)
	case *ast.ArrayNode:
		items := c.list(node.Nodes, scope)
		return traced{items: items.texts, itemCountry: items.country}
	case *ast.MapNode:
		return traced{keys: c.list(node.Pairs, scope).texts}
	case *ast.PairNode:
		value, key := c.trace(node.Value, scope), c.trace(node.Key, scope)
		if len(key.texts) == 1 && len(value.texts) == 1 {
			if code, _ := score.CountryCode(key.texts[0].Text); code == value.texts[0].Text {
				return value // {UK: "GB"} only corrects the spelling
			}
		}
		return key
	case *ast.BinaryNode:
		return c.binary(node.Operator, c.trace(node.Left, scope), c.trace(node.Right, scope))
	case *ast.BuiltinNode:
		return c.call(node, scope)
	}
	return traced{}
}

func (c *countryCheck) list(nodes []ast.Node, scope *binding) (all traced) {
	for _, node := range nodes {
		item := c.trace(node, scope)
		all.country = cmp.Or(all.country, item.country)
		all.texts = append(all.texts, item.texts[:min(len(item.texts), maxNodes-len(all.texts))]...)
	}
	c.lists++
	for i := range all.texts {
		all.texts[i].List = c.lists
	}
	return all
}

func (c *countryCheck) binary(operator string, left, right traced) traced {
	switch operator {
	case "??":
		return left.or(right)
	case "==", "!=":
		c.compared.Add(left.country, right.texts...)
		c.compared.Add(right.country, left.texts...)
	case "in":
		c.compared.Add(left.country, slices.Concat(right.items, right.keys)...)
		c.compared.Add(right.itemCountry, left.texts...)
	}
	return traced{}
}

func (c *countryCheck) call(node *ast.BuiltinNode, scope *binding) traced {
	var first, all traced
	for i, argument := range node.Arguments {
		inner := scope
		if _, loops := argument.(*ast.PredicateNode); loops {
			inner = &binding{"#", traced{country: first.itemCountry, texts: first.items}, scope}
		}
		if all = all.or(c.trace(argument, inner)); i == 0 {
			first = all
		}
	}
	switch {
	case node.Name == "concat":
		return all
	case first.country == countries.NotCountry:
	case node.Name == "upper":
		return traced{country: countries.Upper}
	case node.Name == "lower":
		return traced{country: countries.Lower}
	case node.Name == "trim" || node.Name == "string":
		return traced{country: first.country}
	}
	return traced{}
}
