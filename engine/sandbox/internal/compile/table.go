package compile

import (
	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"

	"github.com/assay-engine/assay/engine/sandbox/internal/vm"
)

// table compiles a constructor as one call, or as several when it has many values to compute.
// Each call is loaded last, into a register kept for it, because only then are its fields known.
func (f *function) table(e *ast.TableExpr) {
	base := f.reserve(1)
	rest, items := e.Fields, 0
	for first := true; first || len(rest) > 0; first = false {
		if !first {
			f.emit(lua.OP_MOVE, f.reserve(1), base, 0)
		}
		itemsBefore, open := items, false
		var fields []vm.Field
		for ; len(rest) > 0 && f.top-base < maxPending; rest = rest[1:] {
			switch field := rest[0]; {
			case field.Key != nil:
				fields = append(fields, vm.Field{Key: f.literalOrPush(field.Key), Value: f.literalOrPush(field.Value)})
				f.noteKey(field.Key)
			case len(rest) == 1 && isOpen(field.Value):
				f.pushMany(field.Value, allValues)
				open = true
			default:
				items++
				fields = append(fields, vm.Field{IsItem: true, Value: f.literalOrPush(field.Value)})
			}
		}
		var operation vm.Value
		if first {
			operation = vm.Constructor(fields)
		} else {
			operation = vm.Continuation(fields, itemsBefore)
		}
		f.emit(lua.OP_LOADK, base, f.constant(operation), 0)
		f.call(base, open, 1)
	}
}

func (f *function) literalOrPush(e ast.Expr) vm.Value {
	value := f.literal(e)
	if value == nil {
		f.push(e)
	}
	return value
}

func (f *function) noteKey(key ast.Expr) {
	if name, ok := key.(*ast.StringExpr); ok && f.atTopLevel() {
		f.script.KeyLines[name.Value] = name.Line()
	}
}
