package cli

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/assay-engine/assay/cli/skeleton"
	"github.com/assay-engine/assay/engine"
)

type initCommand struct {
	Dir string `arg:"" optional:"" default:"." help:"The folder: this one unless told. One that has scripts gets no examples."`
}

// Run replaces only the type definitions, which are Assay's own, so it also brings a folder up to date.
func (c *initCommand) Run() error {
	scripts, _ := engine.ScriptsIn(os.DirFS(c.Dir)) // a folder that cannot be read fails the first write
	err := fs.WalkDir(skeleton.Files, ".", func(name string, entry fs.DirEntry, err error) error {
		isTypes := path.Dir(name) == skeleton.TypesDir
		if err != nil || entry.IsDir() || scripts != nil && !isTypes && name != skeleton.Settings {
			return err
		}
		return c.write(name, isTypes)
	})
	if err == nil && scripts == nil {
		fmt.Printf("Run the tests with: assay test %s\n", c.Dir)
	}
	return err
}

func (c *initCommand) write(name string, replace bool) error {
	target := filepath.Join(c.Dir, name)
	if _, err := os.Lstat(target); err == nil && !replace {
		fmt.Println("kept ", target)
		return nil
	}
	content, err := fs.ReadFile(skeleton.Files, name)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return err
	}
	if err := os.WriteFile(target, content, 0o666); err != nil {
		return err
	}
	fmt.Println("wrote", target)
	return nil
}
