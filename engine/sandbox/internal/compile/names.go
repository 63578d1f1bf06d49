package compile

import (
	"cmp"
	"maps"
	"slices"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"

	"github.com/assay-engine/assay/engine/sandbox/internal/vm"
	"github.com/assay-engine/assay/engine/score"
)

// global is a name that is neither a local nor in the library. It lives in a numbered slot of the run.
type global struct {
	slot     int
	assigned bool
	lines    []int    // where it is read
	nearby   []string // the locals in scope at the first of them
}

// maxCandidates bounds the search for "did you mean".
const maxCandidates = 100

// withheld are the parts of standard Lua that reach outside a run or differ from one run to the next.
var withheld = map[string]string{
	"os": "; the time is world.now", "io": "; use world to reach outside", "math.random": "; a decision must be repeatable",
	"_G": "", "collectgarbage": "", "coroutine": "", "debug": "", "dofile": "", "getfenv": "", "load": "", "loadfile": "",
	"loadstring": "", "module": "", "newproxy": "", "package": "", "setfenv": "", "string.dump": "",
}

// misplaced are the names for which a likeness of spelling would give poor advice.
var misplaced = map[string]string{
	"company": "; only generate_context is given it, as its first parameter",
	"world":   "; only generate_context is given it, as its second parameter",
	"null":    "; write nil, or json.null for a null in the context",

	"table.unpack": "; in Lua 5.1 it is unpack", "string.split": "; use text.split", "string.trim": "; use text.trim",
}

// findLocal gives a register, or -1.
func (f *function) findLocal(name string) int { return f.visible[name] - 1 }

// findUpvalue gives the index by which this function reaches a local of an enclosing one, or -1.
func (f *function) findUpvalue(name string) int {
	if index, known := f.upvalueNamed[name]; known {
		return index
	}
	if f.parent == nil {
		return -1
	}
	found := upvalue{isLocal: true, index: f.parent.findLocal(name)}
	if found.index >= 0 {
		f.parent.locals[found.index].captured = true
	} else if found = (upvalue{index: f.parent.findUpvalue(name)}); found.index < 0 {
		return -1
	}
	if len(f.upvalues) == maxUpvalues {
		f.abandon("a function uses more outer locals than the limit of %d", maxUpvalues)
	}
	f.upvalueNamed[name], f.upvalues = len(f.upvalues), append(f.upvalues, found)
	return len(f.upvalues) - 1
}

// localOf gives the register of an expression that is just a local, or -1.
func (f *function) localOf(e ast.Expr) int {
	if name, ok := e.(*ast.IdentExpr); ok {
		return f.findLocal(name.Value)
	}
	return -1
}

// fromLibrary gives the value of `pairs` or `string.format`, which no script can change, or a Go nil.
func (f *function) fromLibrary(e ast.Expr) vm.Value {
	if name, ok := e.(*ast.IdentExpr); ok && f.findLocal(name.Value) < 0 && f.findUpvalue(name.Value) < 0 {
		return f.library[name.Value]
	}
	if t, name := f.libraryField(e); t != nil && t.Field(name) != lua.LNil {
		return t.Field(name)
	}
	return nil
}

func (f *function) libraryField(e ast.Expr) (*vm.Table, string) {
	if field, ok := e.(*ast.AttrGetExpr); ok {
		object, isName := field.Object.(*ast.IdentExpr)
		if key, isText := field.Key.(*ast.StringExpr); isName && isText {
			t, _ := f.fromLibrary(object).(*vm.Table)
			return t, key.Value
		}
	}
	return nil, ""
}

// checkCallee reports a call to a function that the library lacks. Merely reading one gives nil, as in Lua.
func (f *function) checkCallee(e ast.Expr) {
	if t, name := f.libraryField(e); t != nil && t.Field(name) == lua.LNil && len(f.faults) < maxFaults {
		f.report(f.line, "%s",
			unknown("function", spelling(e), func() string { return score.DidYouMean(name, t.FieldNames()) }))
	}
}

func unknown(kind, name string, suggest func() string) string {
	if reason, ok := withheld[name]; ok {
		return name + " is not available to scripts" + reason
	}
	return "undefined " + kind + ` "` + name + `"` + cmp.Or(misplaced[name], suggest())
}

func (c *compiler) newSlot() int {
	c.script.Globals++
	return c.script.Globals - 1
}

func (c *compiler) global(name string) *global {
	if c.globals[name] == nil {
		c.globals[name] = &global{slot: c.newSlot()}
	}
	return c.globals[name]
}

func (f *function) readName(name string) {
	if register := f.findLocal(name); register >= 0 {
		f.emit(lua.OP_MOVE, f.reserve(1), register, 0)
	} else if index := f.findUpvalue(name); index >= 0 {
		f.emit(lua.OP_GETUPVAL, f.reserve(1), index, 0)
	} else if f.isRequire(&ast.IdentExpr{Value: name}) {
		f.report(f.line, requireUsage)
		f.load(lua.LNil)
		f.unlinked = true
	} else {
		global := f.global(name)
		if global.lines = append(global.lines, f.line); global.nearby == nil && global.slot < maxCandidates {
			global.nearby = f.namesInScope()
		}
		f.call(f.load(vm.GlobalGetter(global.slot, name)), false, 1)
	}
}

func (f *function) namesInScope() []string {
	names := []string{}
	for ; f != nil; f = f.parent {
		for _, local := range slices.Backward(f.locals) {
			if len(names) == maxCandidates {
				return names
			}
			names = append(names, local.name)
		}
	}
	return names
}

func (f *function) writeName(name string, from int) {
	if register := f.findLocal(name); register >= 0 {
		f.emit(lua.OP_MOVE, register, from, 0)
	} else if index := f.findUpvalue(name); index >= 0 {
		f.emit(lua.OP_SETUPVAL, from, index, 0)
		f.script.SetsUpvalues = true
	} else if f.library[name] != nil || f.isRequire(&ast.IdentExpr{Value: name}) {
		f.report(f.line, "%q belongs to the library and is read-only; declare a local, or choose another name", name)
	} else {
		global := f.global(name)
		global.assigned = true
		f.callWith(vm.GlobalSetter(global.slot), from)
	}
}

// checkGlobals reports each read of a global that nothing assigns.
func (c *compiler) checkGlobals() {
	known := slices.Collect(maps.Keys(c.library))
	names := slices.SortedFunc(maps.Keys(c.globals),
		func(a, b string) int { return cmp.Compare(c.globals[a].slot, c.globals[b].slot) })
	for _, name := range names {
		if c.globals[name].assigned && len(known) < maxCandidates {
			known = append(known, name)
		}
	}
	for _, name := range names {
		if global := c.globals[name]; !global.assigned && len(c.faults) < maxFaults {
			message := unknown("global", name, func() string { return score.DidYouMean(name, append(global.nearby, known...)) })
			for _, line := range slices.Compact(global.lines) {
				c.report(line, "%s", message)
			}
		}
	}
}

// spelling gives a short chain of names and fields as the author wrote it, and "" for anything else.
func spelling(e ast.Expr) string {
	text := ""
	for len(text) < 100 {
		switch node := e.(type) {
		case *ast.IdentExpr:
			return node.Value + text
		case *ast.AttrGetExpr:
			switch key := node.Key.(type) {
			case *ast.StringExpr:
				text = "." + key.Value + text
			case *ast.NumberExpr:
				text = "[" + key.Value + "]" + text
			case *ast.IdentExpr:
				text = "[" + key.Value + "]" + text
			default:
				text = "[…]" + text
			}
			e = node.Object
		default:
			return ""
		}
	}
	return ""
}
