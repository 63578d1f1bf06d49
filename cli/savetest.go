package cli

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/assay-engine/assay/admin/algorithms"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/verify"
)

type saveTestCommand struct {
	ID     string `arg:"" help:"A stored evaluation's id."`
	Script string `arg:"" help:"The algorithm's Lua file. The test is added to the file beside it."`
	Name   string `placeholder:"TEXT" help:"The name of the test: the evaluation's id unless told."`
	remote
}

const savedDataWarning = `The test holds that company's data. Once pushed it is part of a version, which is never deleted:
first replace whatever identifies a person.`

func (c *saveTestCommand) Run(ctx context.Context) error {
	scripts, err := scriptFiles{[]string{c.Script}}.load()
	if err != nil {
		return err
	}
	if len(scripts) > 1 {
		return fmt.Errorf("%s has %d scripts; name one of them", c.Script, len(scripts))
	}
	script := scripts[0]
	var saved algorithms.SavedTest
	query := url.Values{"algorithm": {script.Name}, "name": {c.Name}}
	if err := c.get(ctx, evaluationPath(c.ID)+"/test?"+query.Encode(), &saved); err != nil {
		return err
	}
	if script.tests != "" && !strings.HasSuffix(script.tests, "\n") {
		saved.Test = "\n" + saved.Test
	}
	suite, err := verify.Parse(script.tests + saved.Test)
	if err != nil {
		return fmt.Errorf("the test was not saved, because it would break the file:\n%w",
			score.DiagnosticsOf(err).In(script.testPath()))
	}
	if err := appendFile(script.testPath(), saved.Test); err != nil {
		return err
	}
	fmt.Printf("Added what %s v%d did to %s.\n%s\n", saved.Name, saved.Version, script.testPath(), savedDataWarning)
	report, err := suite.Run(ctx, script.Algorithm)
	if err != nil {
		return err
	}
	printReport(script, report)
	if report.Failed > 0 {
		return exitError{errors.New(testCount(report)), exitMismatch}
	}
	return nil
}

func appendFile(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
