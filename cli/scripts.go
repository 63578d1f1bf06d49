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

	"github.com/assay-engine/assay/admin/algorithms"
	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/verify"
)

// scriptFiles is the arguments of a command that reads algorithms with their tests.
type scriptFiles struct {
	Paths []string `arg:"" name:"dir-or-file" help:"Lua files, or folders of them. The tests of NAME.lua are in NAME_test.yaml, and modules in lib."`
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

// upload has the script's modules too, so that what the server stores is what the folder holds.
func (s script) upload() algorithms.Upload {
	return algorithms.Upload{Source: s.Source, Tests: &s.tests, Modules: algorithms.Sources(s.Modules)}
}

// load gives every fault of every file.
func (f scriptFiles) load() ([]script, error) {
	paths, err := findScripts(f.Paths...)
	if err != nil {
		return nil, err
	}
	compiled, err := compileAll(paths, engine.CompileFiles)
	faults, faulty := errors.AsType[score.Diagnostics](err)
	if err != nil && !faulty {
		return nil, err
	}
	scripts := make([]script, len(paths))
	for i, path := range paths {
		scripts[i].path = path
		faults = append(faults, scripts[i].readTests()...)
	}
	for _, path := range f.Paths {
		faults = append(faults, strayTests(path, paths)...)
	}
	if faults != nil {
		slices.SortStableFunc(faults, func(a, b score.Diagnostic) int { return strings.Compare(a.File, b.File) })
		return nil, uncompiled(faults)
	}
	for i := range scripts {
		scripts[i].Algorithm = compiled[i]
	}
	return scripts, nil
}

// readTests takes a missing file for an empty one.
func (s *script) readTests() score.Diagnostics {
	tests, err := os.ReadFile(s.testPath())
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		s.tests = string(tests)
		s.suite, err = verify.Parse(s.tests)
	}
	if err != nil {
		return score.DiagnosticsOf(err).In(s.testPath())
	}
	return nil
}

var looksLikeTests = regexp.MustCompile(`(?i)^[^.].*[._-]tests?\.ya?ml$`)

// strayTests finds the files of a folder that look like tests and would never be run.
func strayTests(dir string, scripts []string) (faults score.Diagnostics) {
	entries, _ := os.ReadDir(dir) // none if the path is a file's
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if looksLikeTests.MatchString(entry.Name()) && !slices.Contains(scripts, scriptOf(path)) {
			faults = append(faults,
				score.Diagnostic{File: path, Message: "belongs to no script: the tests of NAME.lua are in NAME" + testSuffix})
		}
	}
	return faults
}

// scriptOf turns the path of a test file into that of its script, and leaves any other as it is.
func scriptOf(path string) string {
	if base, isTests := strings.CutSuffix(path, testSuffix); isTests {
		return base + ".lua"
	}
	return path
}

// findScripts takes scripts, their test files and folders, and gives the path of each script once.
func findScripts(paths ...string) (scripts []string, err error) {
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		if !info.IsDir() {
			scripts = append(scripts, scriptOf(filepath.Clean(path)))
			continue
		}
		names, err := engine.ScriptsIn(os.DirFS(path))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		for _, name := range names {
			scripts = append(scripts, filepath.Join(path, name))
		}
	}
	slices.Sort(scripts)
	return slices.Compact(scripts), nil
}

// compile gives the algorithms of a folder or a file, and does not read their tests.
func compile(path string) ([]*engine.Algorithm, error) {
	paths, err := findScripts(path)
	if err != nil {
		return nil, err
	}
	compiled, err := compileAll(paths, engine.CompileFiles)
	return compiled, uncompiled(err)
}

// filesCompiler is [engine.CompileFiles] or [engine.CompileOldFiles].
type filesCompiler func([]string, func(string) ([]byte, error), ...score.Module) ([]*engine.Algorithm, error)

// compileAll gives each script the modules of the folder that it is in. No two may have the same name.
func compileAll(paths []string, compileFiles filesCompiler) (all []*engine.Algorithm, err error) {
	var faults score.Diagnostics
	modulesIn, pathOf := map[string][]score.Module{}, map[string]string{}
	for _, path := range paths {
		dir := filepath.Dir(path)
		if _, read := modulesIn[dir]; !read {
			if modulesIn[dir], err = engine.ModulesIn(os.DirFS(dir)); err != nil {
				return nil, fmt.Errorf("%s: %w", dir, err)
			}
		}
		compiled, err := compileFiles([]string{path}, os.ReadFile, modulesIn[dir]...)
		switch found, faulty := errors.AsType[score.Diagnostics](err); {
		case faulty && filepath.Base(dir) == score.ModuleDir:
			const advice = "is a module, which is checked and tested through its scripts: name the folder that holds lib"
			faults = append(faults, score.Diagnostic{File: path, Message: advice})
		case faulty:
			faults = append(faults, found...)
		case err != nil:
			return nil, err
		case pathOf[compiled[0].Name] != "":
			message := fmt.Sprintf("the name %q is taken by %s", compiled[0].Name, pathOf[compiled[0].Name])
			faults = append(faults, score.Diagnostic{File: path, Message: message})
		default:
			all, pathOf[compiled[0].Name] = append(all, compiled[0]), path
		}
	}
	return all, faults.Distinct().Err()
}

// uncompiled gives the faults of a script their exit code.
func uncompiled(err error) error {
	if errors.As(err, new(score.Diagnostics)) {
		return exitError{err, exitDoesNotCompile}
	}
	return err
}
