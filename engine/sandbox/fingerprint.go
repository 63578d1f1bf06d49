package sandbox

import "github.com/assay-engine/assay/engine/sandbox/internal/compile"

// Fingerprint is a hash of a script's logic. Layout, comments, quoting, the names of variables and the declared name
// and description do not count, so a script keeps its fingerprint when it is merely dressed differently.
func Fingerprint(source string) string { return compile.Fingerprint(source) }
