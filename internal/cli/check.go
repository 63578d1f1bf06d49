package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/verify"
)

type checkCommand struct{ scriptFiles }

func (c *checkCommand) Run() error {
	scripts, err := c.load()
	if err != nil {
		return err
	}
	for _, script := range scripts {
		fmt.Printf("ok  %s: %s, with %s\n", script.path, script.Name, plural(script.suite.Len(), "test"))
	}
	return nil
}

// scriptFiles is the arguments of a command that reads algorithms with their tests.
type scriptFiles struct {
	Paths []string `arg:"" name:"dir-or-file" help:"Lua files, or folders of them. The tests of NAME.lua are in NAME_test.yaml."`
}

// script is an algorithm on disk.
type script struct {
	*engine.Algorithm
	path  string
	tests string
	suite *verify.Suite
}

const testSuffix = "_test.yaml"

func (s script) testPath() string { return strings.TrimSuffix(s.path, ".lua") + testSuffix }

// load gives every fault of every file.
func (f scriptFiles) load() (scripts []script, err error) {
	paths, faults, err := f.find()
	if err != nil {
		return nil, err
	}
	pathOf := map[string]string{}
	for _, path := range paths {
		script, err := loadScript(path)
		if found, ok := errors.AsType[score.Diagnostics](err); ok {
			faults = append(faults, found...)
		} else if err != nil {
			return nil, err
		} else if other, taken := pathOf[script.Name]; taken {
			faults = append(faults, score.Diagnostic{File: path, Message: fmt.Sprintf("the name %q is taken by %s", script.Name, other)})
		} else {
			pathOf[script.Name], scripts = path, append(scripts, script)
		}
	}
	if faults != nil {
		return nil, uncompiled(faults)
	}
	return scripts, nil
}

// find gives the path of each script once, and the faults of the folders.
func (f scriptFiles) find() (paths []string, faults score.Diagnostics, err error) {
	for _, path := range f.Paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, nil, err
		}
		if base, isTests := strings.CutSuffix(path, testSuffix); isTests {
			path = base + ".lua"
		}
		found := []string{filepath.Clean(path)}
		if info.IsDir() {
			var strays score.Diagnostics
			if found, strays, err = scriptsIn(path); err != nil {
				return nil, nil, err
			}
			faults = append(faults, strays...)
		}
		paths = append(paths, found...)
	}
	slices.Sort(paths)
	return slices.Compact(paths), faults, nil
}

// scriptsIn also finds the files that look like tests and would never be run.
func scriptsIn(dir string) (paths []string, strays score.Diagnostics, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, nil, err
	}
	var tests []string
	for _, entry := range entries {
		switch name := entry.Name(); {
		case entry.IsDir() || strings.HasPrefix(name, "."): // editors and macOS leave hidden copies
		case strings.HasSuffix(name, ".lua"):
			paths = append(paths, filepath.Join(dir, name))
		case looksLikeTests.MatchString(name):
			tests = append(tests, filepath.Join(dir, name))
		}
	}
	if paths == nil {
		return nil, nil, fmt.Errorf("%s: found no .lua file", dir)
	}
	for _, path := range tests {
		if base, named := strings.CutSuffix(path, testSuffix); !named || !slices.Contains(paths, base+".lua") {
			strays = append(strays, score.Diagnostic{File: path, Message: "belongs to no script: the tests of NAME.lua are in NAME" + testSuffix})
		}
	}
	return paths, strays, nil
}

var looksLikeTests = regexp.MustCompile(`(?i)[._-]tests?\.ya?ml$`)

// loadScript gives [score.Diagnostics] for the faults in the two files, and another error if it cannot read them.
func loadScript(path string) (s script, err error) {
	s.path = path
	source, err := os.ReadFile(path)
	if err != nil {
		return s, err
	}
	tests, err := os.ReadFile(s.testPath())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return s, err
	}
	s.tests = string(tests)
	var faults score.Diagnostics
	if s.Algorithm, err = engine.Compile(string(source), 0); err != nil {
		faults = score.DiagnosticsOf(err).In(path)
	}
	if s.suite, err = verify.Parse(s.tests); err != nil {
		faults = append(faults, score.DiagnosticsOf(err).In(s.testPath())...)
	}
	return s, faults.Err()
}

// uncompiled gives the faults of a script their exit code.
func uncompiled(err error) error {
	if errors.As(err, new(score.Diagnostics)) {
		return exitError{err, exitDoesNotCompile}
	}
	return err
}
