package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/assay-engine/assay/engine/sandbox"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/files"
	"github.com/assay-engine/assay/internal/verify"
)

type testCommand struct {
	scriptFiles
	JUnit string `name:"junit" placeholder:"FILE" help:"Also write the results as JUnit XML."`
}

func (c *testCommand) Run(ctx context.Context) error {
	scripts, err := c.load()
	if err != nil {
		// Or CI would show the report of the run before.
		return errors.Join(err, junitOfError(err).write(c.JUnit))
	}
	var junit junitReport
	for _, script := range scripts {
		report, err := script.suite.Run(ctx, script.Algorithm)
		if err != nil {
			return err
		}
		printReport(script, report)
		junit.add(script, report)
	}
	if err := junit.write(c.JUnit); err != nil {
		return err
	}
	summary := fmt.Sprintf("%d passed, %d failed", junit.Tests-junit.Failures, junit.Failures)
	switch {
	case junit.Tests == 0:
		return errors.New("found no tests: those of NAME.lua are in NAME" + testSuffix)
	case junit.Failures > 0:
		return exitError{errors.New(summary), exitMismatch}
	}
	fmt.Println(summary)
	return nil
}

func printReport(s script, report *verify.Report) {
	if len(report.Results) == 0 {
		fmt.Printf("?     %s: no tests\n", s.path)
		return
	}
	verdict, coverage := "ok", report.Coverage
	if report.Failed > 0 {
		verdict = "FAIL"
	}
	fmt.Printf("%-4s  %s: %s; %d of %d lines, %d of %d branches\n", verdict, s.path, testCount(report),
		coverage.LinesCovered, coverage.Lines, coverage.BranchesCovered, coverage.Branches)
	printFailures(s, report)
	printMissed(s.path, "lines never run", coverage.Missed)
	for _, module := range s.Modules {
		path := filepath.Join(filepath.Dir(s.path), score.ModuleFile(module.Name))
		printMissed(path, "lines of "+path+" never run", coverage.Modules[module.Name])
	}
}

func testCount(report *verify.Report) string {
	switch {
	case len(report.Results) == 0:
		return "no tests"
	case report.Failed > 0:
		return fmt.Sprintf("%d of %s failed", report.Failed, plural(len(report.Results), "test"))
	}
	return plural(report.Passed, "test") + " passed"
}

func printFailures(s script, report *verify.Report) {
	for _, result := range report.Results {
		if len(result.Failures) > 0 {
			fmt.Printf("      %s:%d: %s\n", s.testPath(), result.Line, files.Printable(result.Name))
		}
		for _, failure := range result.Failures {
			fmt.Printf("        %s\n", files.Printable(failure.String()))
		}
	}
}

func printMissed(path, title string, file sandbox.Missed) {
	if missed := file.MissedLines; len(missed) > 0 {
		fmt.Printf("      %s: %s\n", title, strings.ReplaceAll(strings.Trim(fmt.Sprint(missed), "[]"), " ", ", "))
	}
	for _, branch := range file.MissedBranches {
		fmt.Printf("      %s:%d: the condition was never %t\n", path, branch.Line, branch.When)
	}
}
