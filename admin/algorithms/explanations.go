package algorithms

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/sandbox"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/engine/selector"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/verify"
)

// Explanation is how one algorithm or policy dealt with one company.
type Explanation struct {
	score.AlgorithmVersion
	Selected bool              `json:"selected"`
	Selector string            `json:"should_run_for"`
	Clauses  []selector.Clause `json:"clauses"`

	Run    *score.Run     `json:"run"`             // null unless it is a selected algorithm
	Ruling *score.Ruling  `json:"ruling,omitzero"` // of a policy
	Lines  []Line         `json:"lines"`           // that ran
	Reads  []sandbox.Read `json:"reads"`           // what evaluate_context or decide read of its arguments

	// Warning says why the trace is missing, or why the run is not to be trusted.
	Warning string `json:"warning,omitempty"`
}

// Fault is the error that ended the script, if any.
func (e *Explanation) Fault() *score.Diagnostic {
	switch {
	case e.Run != nil:
		return e.Run.Error
	case e.Ruling != nil:
		return e.Ruling.PolicyError
	}
	return nil
}

// Line is a line of a script. Only authors, reviewers and auditors are given its text.
type Line struct {
	Module string `json:"module,omitempty"` // empty in the script itself, whose lines come first
	Number int    `json:"number"`
	Text   string `json:"text,omitempty"`
}

func explanationOf(
	who auth.Identity, algorithm *engine.Algorithm, company *score.Company, run *score.Run, trace *sandbox.Trace,
) *Explanation {
	explanation := &Explanation{
		AlgorithmVersion: algorithm.ID(), Selected: run != nil, Selector: algorithm.Selector,
		Clauses: algorithm.ExplainSelection(company), Run: run, Reads: trace.Reads(),
	}
	for _, file := range slices.Concat([]score.Module{{Source: algorithm.Source}}, algorithm.Modules) {
		source := strings.Split(catalog.PlainText(file.Source), "\n")
		for _, number := range trace.ModuleLines(file.Name) {
			line := Line{Module: file.Name, Number: number}
			if who.Has(auth.Author, auth.Reviewer, auth.Auditor) {
				line.Text = source[number-1]
			}
			explanation.Lines = append(explanation.Lines, line)
		}
	}
	return explanation
}

// Explain covers every algorithm of an evaluation, in order of name, and then its policy; or only the one named.
// Each run is the stored one.
func (a *Algorithms) Explain(ctx context.Context, who auth.Identity, id, algorithm string) ([]Explanation, error) {
	past, algorithms, err := a.pastAlgorithms(ctx, id, algorithm)
	if err != nil {
		return nil, err
	}
	var explanations []Explanation
	for _, algorithm := range algorithms {
		explanation, err := past.explain(who, algorithm)
		if err != nil {
			return nil, err
		}
		explanations = append(explanations, *explanation)
	}
	return explanations, nil
}

// WhatIf explains how a stored version would have dealt with an evaluation, from its record alone.
func (a *Algorithms) WhatIf(
	ctx context.Context, who auth.Identity, id, name string, version int,
) (*Explanation, error) {
	if err := who.Require(auth.Author, auth.Reviewer, auth.Auditor); err != nil {
		return nil, err
	}
	algorithm, err := a.queue.Catalog.Algorithm(ctx, name, version)
	if err != nil {
		return nil, err
	}
	return a.tryRecording(ctx, who, algorithm, id)
}

// SavedTest is a stored run as a test. It holds the company's data.
type SavedTest struct {
	score.AlgorithmVersion
	Test string `json:"test"` // YAML, to append to the algorithm's test file
}

// AsTest writes what an algorithm did in an evaluation as a test. The name of the test may be empty.
func (a *Algorithms) AsTest(ctx context.Context, id, algorithm, name string) (*SavedTest, error) {
	if algorithm == "" {
		return nil, score.Invalid("algorithm", "is required")
	}
	past, algorithms, err := a.pastAlgorithms(ctx, id, algorithm)
	if err != nil {
		return nil, err
	}
	test, err := verify.Save(past.Evaluation, algorithm, cmp.Or(score.ValidText(name), "evaluation "+past.ID))
	if err != nil {
		return nil, fault.Conflict.Errorf("%v", err)
	}
	return &SavedTest{algorithms[0].ID(), test}, nil
}

// pastDecision is a finished evaluation with what it was decided under.
type pastDecision struct {
	*score.Evaluation
	company *score.Company
	release *engine.Release
}

func (a *Algorithms) past(ctx context.Context, id string) (past pastDecision, err error) {
	if past.Evaluation, err = a.queue.History.Evaluation(ctx, id); err != nil {
		return past, err
	}
	if !past.Status.Finished() {
		return past, fault.Conflict.Errorf("the evaluation has not finished yet")
	}
	if past.company, err = engine.CompanyOf(past.Evaluation); err != nil {
		return past, err
	}
	past.release, err = a.queue.Catalog.BareRelease(ctx, past.Release)
	return past, err
}

// pastAlgorithms gives a decision with the algorithm of that name in its release, or with all if there is no name.
func (a *Algorithms) pastAlgorithms(
	ctx context.Context, id, name string,
) (pastDecision, []*engine.Algorithm, error) {
	past, err := a.past(ctx, id)
	if err != nil {
		return past, nil, err
	}
	if past.NeverBegan() {
		return past, nil, fault.Conflict.Errorf("the evaluation timed out before any algorithm was selected")
	}
	scripts := slices.Clip(past.release.AlgorithmsUnder(past.Policy))
	if policy := past.release.Policy(past.Policy); policy != nil {
		scripts = append(scripts, policy)
	}
	if name == "" {
		return past, scripts, nil
	}
	var names []string
	for _, script := range scripts {
		if script.Name == name {
			return past, []*engine.Algorithm{script}, nil
		}
		names = append(names, script.Name)
	}
	return past, nil, fault.NotFound.Errorf("no algorithm %q was live for this evaluation%s",
		name, score.DidYouMean(name, names))
}

// explain gives a trace only of a run that replays as it was stored: any other would explain a decision never made.
func (p pastDecision) explain(who auth.Identity, algorithm *engine.Algorithm) (*Explanation, error) {
	if algorithm.IsPolicy() {
		return p.explainPolicy(who, algorithm)
	}
	stored, trace := p.Run(algorithm.Name), &sandbox.Trace{}
	alone := *p.Evaluation
	alone.Runs, alone.NotSelected, alone.Ruling = nil, []score.AlgorithmVersion{algorithm.ID()}, score.Ruling{}
	if stored != nil {
		alone.Runs, alone.NotSelected = []score.Run{*stored}, nil
	}
	alone.Tally()
	replay, warning := p.release.ReplayOn(&alone, p.company), ""
	switch {
	case !replay.Matches:
		warning = "the replay differs from the record: " + replay.Differences[0]
	case stored != nil && replay.Runs[0].Skipped != "":
		warning = replay.Runs[0].Skipped
	case stored != nil:
		var err error
		if algorithm, err = algorithm.Under(stored.Runtime); err != nil {
			return nil, err
		}
		algorithm.Rerun(engine.Recording{Company: p.company, Now: p.FixedTime(), Calls: stored.Calls}, trace)
	}
	explanation := explanationOf(who, algorithm, p.company, stored, trace)
	explanation.Warning = warning
	return explanation, nil
}
