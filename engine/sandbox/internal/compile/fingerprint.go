package compile

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"reflect"
	"strings"

	"github.com/assay-engine/assay/engine/score"
	"github.com/yuin/gopher-lua/ast"
)

// Fingerprint hashes a script's syntax tree, or its text if it has none, and then those of its modules.
// Fingerprints are stored, so a change to what is hashed needs a migration.
func Fingerprint(source string, modules ...score.Module) string {
	f := fingerprinter{hash: sha256.New(), variables: map[string]int{}}
	if body, fault := parseSource(source); fault == nil {
		f.add(reflect.ValueOf(body))
	} else {
		fmt.Fprint(f.hash, source)
	}
	for _, module := range modules {
		fmt.Fprint(f.hash, Fingerprint(module.Source))
	}
	return hex.EncodeToString(f.hash.Sum(nil))
}

type fingerprinter struct {
	hash      hash.Hash
	variables map[string]int // numbered from 1 in order of declaration
	functions int            // how many enclose the node in hand
}

func (f *fingerprinter) add(value reflect.Value) {
	switch value.Kind() {
	case reflect.Interface:
		f.add(value.Elem())
	case reflect.Pointer:
		if !value.IsNil() {
			f.addNode(value)
		}
	case reflect.Slice:
		for i := range value.Len() {
			f.add(value.Index(i))
		}
		fmt.Fprint(f.hash, ";")
	case reflect.Invalid:
		fmt.Fprint(f.hash, "-")
	default:
		fmt.Fprintf(f.hash, "%#v", value.Interface())
	}
}

func (f *fingerprinter) addNode(pointer reflect.Value) {
	switch node := pointer.Interface().(type) {
	case *ast.IdentExpr:
		if number := f.variables[node.Value]; number > 0 {
			fmt.Fprintf(f.hash, "$%d ", number)
			return
		}
	case *ast.FunctionExpr:
		f.functions++
		defer func() { f.functions-- }()
	case *ast.Field:
		if f.functions == 0 && f.addDeclared(node) {
			return
		}
	}
	fmt.Fprint(f.hash, pointer.Elem().Type().Name(), "(")
	for field, value := range pointer.Elem().Fields() {
		switch {
		case field.Anonymous: // the node's lines
		case field.Name == "Names":
			f.declare(value.Interface().([]string)...)
		case field.Name == "Name" && value.Kind() == reflect.String:
			f.declare(value.String())
		default:
			f.add(value)
		}
	}
	fmt.Fprint(f.hash, ")")
}

func (f *fingerprinter) declare(names ...string) {
	for _, name := range names {
		if f.variables[name] == 0 {
			f.variables[name] = len(f.variables) + 1
		}
		fmt.Fprintf(f.hash, "$%d ", f.variables[name])
	}
}

// addDeclared deals with the fields of the declaration in which wording or spacing is no logic.
func (f *fingerprinter) addDeclared(field *ast.Field) (done bool) {
	key, named := field.Key.(*ast.StringExpr)
	text, isText := field.Value.(*ast.StringExpr)
	if !named || !isText {
		return false
	}
	if key.Value == "should_run_for" {
		fmt.Fprintf(f.hash, "%q", strings.Join(strings.Fields(text.Value), ""))
		return true
	}
	return key.Value == "name" || key.Value == "description"
}
