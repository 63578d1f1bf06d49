package score

import (
	"regexp"
	"strings"
)

// ModuleDir is the folder, beside the scripts, that holds their modules.
const ModuleDir = "lib"

// Module is Lua that scripts share. A script loads it with require("name").
type Module struct {
	Name, Source string
}

// ModuleFile is a module's path from the folder of its scripts, and the File of a fault in it.
func ModuleFile(name string) string { return ModuleDir + "/" + name + ".lua" }

// ModuleOf undoes [ModuleFile]. It gives "" for any other file.
func ModuleOf(file string) string {
	name := strings.TrimSuffix(strings.TrimPrefix(file, ModuleDir+"/"), ".lua")
	if ModuleFile(name) != file {
		return ""
	}
	return name
}

// ModuleNameRule says what [IsModuleName] takes.
const ModuleNameRule = `must start with a lower-case letter, go on with a-z, 0-9, "_" or "-", ` +
	"and have at most 64 characters"

var moduleName = regexp.MustCompile(`^[a-z][a-z0-9_-]{0,63}$`)

// IsModuleName reports whether a name means the same file on every system.
func IsModuleName(name string) bool { return moduleName.MatchString(name) }
