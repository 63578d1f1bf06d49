package openapi

import (
	"path"
	"reflect"
	"strings"
)

// freeName is a type's name in Go, with a generic one's argument first: db.Page[score.Evaluation] is EvaluationPage.
// If a type met earlier has that name, the package goes before it.
func (s *Schemas) freeName(t reflect.Type) string {
	name, home := capitalized(t.Name()), path.Base(t.PkgPath())
	if generic, argument, isGeneric := strings.Cut(name, "["); isGeneric {
		if strings.HasPrefix(argument, "[]") {
			generic = "List" + generic
		}
		argument = path.Base(strings.Trim(argument, "[]*"))
		dot := strings.LastIndex(argument, ".")
		name, home = capitalized(argument[dot+1:])+generic, argument[:max(dot, 0)]
	}
	if s.Named[name] != nil {
		name = capitalized(home) + name
	}
	if s.Named[name] != nil {
		panic("two types would have the schema name " + name)
	}
	return name
}

func capitalized(word string) string {
	first := min(len(word), 1)
	return strings.ToUpper(word[:first]) + word[first:]
}

func camelCase(value string) (name string) {
	for word := range strings.SplitSeq(value, "_") {
		name += capitalized(word)
	}
	return name
}
