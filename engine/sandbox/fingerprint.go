package sandbox

import (
	"github.com/assay-engine/assay/engine/sandbox/internal/compile"
	"github.com/assay-engine/assay/engine/score"
)

// Fingerprint is a hash of a script's logic. Layout, comments, quoting, the names of variables and the declared name
// and description do not count, so a script keeps its fingerprint when it is merely dressed differently.
// The modules are those that it requires, in order of name.
func Fingerprint(source string, modules ...score.Module) string {
	return compile.Fingerprint(source, modules...)
}
