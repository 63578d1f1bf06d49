// Package scripts holds the starter algorithms and policy, each with its tests beside it. They are fit to deploy,
// and are the examples to copy. docs/world.md says what each needs.
package scripts

import "embed"

// Files is NAME.lua and NAME_test.yaml for each script.
//
//go:embed *.lua *_test.yaml
var Files embed.FS
