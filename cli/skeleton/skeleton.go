// Package skeleton is the folder that `assay init` writes: an algorithm, a policy and a module with their tests, and
// the definitions from which the Lua language server completes and checks them.
package skeleton

import (
	"embed"
	"io/fs"
)

//go:embed all:files
var embedded embed.FS

// Files is the folder.
var Files, _ = fs.Sub(embedded, "files") // fails only on a malformed name

// The files that are not examples.
const (
	TypesDir = "types"
	Settings = ".luarc.json"
)
