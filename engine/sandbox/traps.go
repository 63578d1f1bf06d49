package sandbox

import (
	"github.com/assay-engine/assay/engine/sandbox/internal/compile"
	"github.com/assay-engine/assay/engine/score"
)

// Traps are mistakes that a script can have and still run, so that only a new script is refused for them.
type Traps = compile.Traps

// FindTraps takes a script that compiles, and the modules that it requires.
func FindTraps(source string, modules []score.Module) Traps {
	return compile.FindTraps(source, modules)
}
