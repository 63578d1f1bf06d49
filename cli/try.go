package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/admin/algorithms"
	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
)

type tryCommand struct {
	Script     string `arg:"" help:"The draft's Lua file."`
	Company    string `arg:"" optional:"" help:"A file with one company; - for standard input."`
	Evaluation string `placeholder:"ID" help:"Use a stored evaluation's company, time and recorded answers."`
	Now        string `placeholder:"TIME" help:"The time that the script sees: the present unless told."`
	Live       bool   `help:"Let the draft read from live sources. For admins."`
	readingFlags
	remote
}

func (c *tryCommand) Validate() error {
	if (c.Company == "") == (c.Evaluation == "") {
		return errors.New("give a file with one company, or --evaluation ID")
	}
	return nil
}

func (c *tryCommand) Run(ctx context.Context) error {
	drafts, err := compileAll([]string{c.Script}, engine.CompileFiles)
	if err != nil {
		return uncompiled(err)
	}
	trial := algorithms.Trial{
		Source: drafts[0].Source, Modules: algorithms.Sources(drafts[0].Modules),
		Now: c.Now, Live: c.Live, EvaluationID: c.Evaluation,
	}
	if c.Company != "" {
		if trial.Company, err = c.company(); err != nil {
			return err
		}
	}
	var explanation algorithms.Explanation
	if err := c.call(ctx, http.MethodPost, "/admin/drafts/try", trial, &explanation); err != nil {
		return err
	}
	printExplanation(explanation.Name+" (draft)", explanation)
	return nil
}

func (c *tryCommand) company() (company jsontext.Value, err error) {
	in, err := openInput(c.Company)
	if err != nil {
		return nil, err
	}
	defer func() { _ = in.Close() }()
	for row, err := range c.companies(in) {
		if err != nil {
			return nil, score.DiagnosticsOf(err).In(in.name)
		}
		if _, err := score.ParseSubmission(row.JSON); err != nil {
			return nil, score.DiagnosticsOf(err).At(row.Line).In(in.name)
		}
		if company != nil {
			return nil, fmt.Errorf("%s has more than one company; assay score takes many", in.name)
		}
		company = row.JSON
	}
	if company == nil {
		return nil, fmt.Errorf("%s has no company", in.name)
	}
	return company, nil
}
