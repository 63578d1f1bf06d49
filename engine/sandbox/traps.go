package sandbox

import "github.com/assay-engine/assay/engine/sandbox/internal/compile"

// Traps are mistakes that a script can have and still run, so that only a new script is refused for them.
type Traps = compile.Traps

// FindTraps takes a script that compiles.
func FindTraps(source string) Traps { return compile.FindTraps(source) }
