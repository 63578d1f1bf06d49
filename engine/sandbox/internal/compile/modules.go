package compile

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"

	"github.com/assay-engine/assay/engine/sandbox/internal/vm"
	"github.com/assay-engine/assay/engine/score"
)

// The limits on what one script requires, directly or not.
const (
	maxModules     = 32
	maxModuleBytes = 1 << 20 // in all
)

const requireKeyword = "require"

// linker is the part of the compiler that brings in modules. Each is compiled where it is first required.
type linker struct {
	available []score.Module
	loaders   map[string]vm.Value // of the modules that were compiled
	loading   []string            // the modules being compiled, outermost first
	bytes     int
}

// isRequire reports whether a name is the keyword. In runtime 1 it is a name like any other.
func (f *function) isRequire(e ast.Expr) bool {
	name, ok := e.(*ast.IdentExpr)
	return ok && name.Value == requireKeyword && f.script.Runtime >= 2 &&
		f.findLocal(requireKeyword) < 0 && f.findUpvalue(requireKeyword) < 0
}

const requireUsage = `require takes a module's name in quotes, as in require("dates"), so that a version knows its code`

// requiredName gives the module that the arguments of require name.
func requiredName(arguments []ast.Expr) (name string, ok bool) {
	if len(arguments) != 1 {
		return "", false
	}
	literal, ok := arguments[0].(*ast.StringExpr)
	if !ok {
		return "", false
	}
	return literal.Value, true
}

// loader gives the operation that stands for a call to require.
// With a fault in the way, the script is not run, so it gives nil.
func (f *function) loader(arguments []ast.Expr) vm.Value {
	name, ok := requiredName(arguments)
	if loader, done := f.loaders[name]; ok && done {
		return loader
	}
	module, found := findModule(f.available, name)
	switch {
	case !ok:
		f.report(f.line, requireUsage)
	case slices.Contains(f.loading, name):
		cycle := slices.Concat(f.loading[slices.Index(f.loading, name):], []string{name})
		f.report(f.line, "modules may not require each other in a circle: %s", strings.Join(cycle, " requires "))
	case !found || !score.IsModuleName(name):
		f.report(f.line, "%s", f.missingModule(name))
	default:
		f.loaders[name] = f.compileModule(module)
		return f.loaders[name]
	}
	f.unlinked = true
	return lua.LNil
}

func findModule(modules []score.Module, name string) (score.Module, bool) {
	if i := slices.IndexFunc(modules, func(module score.Module) bool { return module.Name == name }); i >= 0 {
		return modules[i], true
	}
	return score.Module{}, false
}

func (l *linker) missingModule(name string) string {
	bare := strings.TrimSuffix(name, ".lua")
	if bare = bare[strings.LastIndexAny(bare, `./\`)+1:]; bare != name && score.IsModuleName(bare) {
		return fmt.Sprintf("a module is named with no folder or extension: require(%q) loads %s", bare,
			score.ModuleFile(bare))
	}
	if !score.IsModuleName(name) {
		return fmt.Sprintf("the module name %.70q %s", name, score.ModuleNameRule)
	}
	var names []string
	for _, module := range l.available[:min(len(l.available), maxCandidates)] {
		names = append(names, module.Name)
	}
	return fmt.Sprintf("there is no module %q (%s)%s", name, score.ModuleFile(name), score.DidYouMean(name, names))
}

func (f *function) compileModule(module score.Module) vm.Value {
	if len(f.script.Modules) == maxModules {
		f.abandon("the script requires more than the limit of %d modules", maxModules)
	}
	if f.bytes += len(module.Source); f.bytes > maxModuleBytes {
		f.abandon("the script's modules are larger than the limit of %d KiB in all", maxModuleBytes>>10)
	}
	f.script.Modules, f.script.Required = append(f.script.Modules, module.Name), append(f.script.Required, module)
	body, fault := parseModule(module.Source, len(f.script.Modules))
	if fault != nil {
		panic(*fault)
	}
	f.loading = append(f.loading, module.Name)
	main := f.compileFile(body, len(f.script.Modules)*vm.LinesPerFile+1)
	f.loading = f.loading[:len(f.loading)-1]
	return vm.Require(f.newSlot(), module.Name, main)
}

// parseModule numbers the lines as those of a chunk's nth module.
func parseModule(source string, n int) ([]ast.Stmt, *score.Diagnostic) {
	body, fault := parseSource(source)
	if fault != nil {
		fault.Line += n * vm.LinesPerFile
		return nil, fault
	}
	renumber(reflect.ValueOf(body), n*vm.LinesPerFile)
	return body, nil
}

// renumber moves every line of a tree. Those that the parser left at 0 stay so.
func renumber(value reflect.Value, by int) {
	moved := func(line int) int {
		if line == 0 {
			return 0
		}
		return line%vm.LinesPerFile + by
	}
	switch value.Kind() {
	case reflect.Interface:
		renumber(value.Elem(), by)
	case reflect.Slice:
		for i := range value.Len() {
			renumber(value.Index(i), by)
		}
	case reflect.Pointer:
		if value.IsNil() {
			return
		}
		if node, ok := value.Interface().(ast.PositionHolder); ok {
			node.SetLine(moved(node.Line()))
			node.SetLastLine(moved(node.LastLine()))
		}
		for _, field := range value.Elem().Fields() {
			renumber(field, by)
		}
	default:
	}
}

// require reads a module as the compiler does: once, and with globals of its own.
func (t *tracer) require(arguments []ast.Expr) traced {
	name, _ := requiredName(arguments)
	if value, done := t.required[name]; done {
		return value
	}
	t.required[name], t.names = traced{}, append(t.names, name)
	module, _ := findModule(t.modules, name)
	body, _ := parseModule(module.Source, len(t.names))
	t.required[name] = t.file(body)
	return t.required[name]
}
