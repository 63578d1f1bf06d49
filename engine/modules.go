package engine

import (
	"errors"
	"io/fs"
	"strings"

	"github.com/assay-engine/assay/engine/score"
)

// ModulesIn reads the modules that a folder's scripts may require: the .lua files of its lib, if it has one.
func ModulesIn(dir fs.FS) ([]score.Module, error) {
	files, err := luaFiles(dir, score.ModuleDir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var modules []score.Module
	for _, file := range files {
		name := strings.TrimSuffix(file, ".lua")
		source, err := fs.ReadFile(dir, score.ModuleFile(name))
		if err != nil {
			return nil, err
		}
		modules = append(modules, score.Module{Name: name, Source: string(source)})
	}
	return modules, nil
}

func luaFiles(dir fs.FS, path string) (files []string, err error) {
	entries, err := fs.ReadDir(dir, path)
	for _, entry := range entries {
		// Editors and macOS leave hidden copies.
		if name := entry.Name(); !entry.IsDir() && name[0] != '.' && strings.HasSuffix(name, ".lua") {
			files = append(files, name)
		}
	}
	return files, err
}
