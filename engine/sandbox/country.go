package sandbox

import (
	"github.com/assay-engine/assay/engine/sandbox/internal/compile"
	"github.com/assay-engine/assay/engine/score"
)

// CountryFaults finds where the Lua of a script compares the company's country with another spelling of a country,
// such as "UK", and not with its code. The script must be one that compiles.
func CountryFaults(source string) score.Diagnostics { return compile.CountryFaults(source) }
