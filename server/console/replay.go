package console

import (
	"slices"

	"github.com/assay-engine/assay/admin/algorithms"
	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
)

type replayPage struct {
	evaluation
	Replay *engine.Replay
	Traced *traced // nil if no algorithm was live
	Test   string
}

// traced is an explanation with its script, for those who may read scripts.
type traced struct {
	*algorithms.Explanation
	Script  []scriptLine
	Modules []tracedModule // those of which a line ran
}

type tracedModule struct {
	File  string
	Lines []scriptLine
}

type scriptLine struct {
	codeLine
	Number int
	Class  string
}

// scriptOf takes the script itself as a module with no name.
func scriptOf(explanation *algorithms.Explanation, file score.Module) (script []scriptLine) {
	classes := map[int]string{}
	for _, line := range explanation.Lines {
		if line.Module == file.Name {
			classes[line.Number] = "ran"
		}
	}
	if fault := explanation.Fault(); fault != nil && score.ModuleOf(fault.File) == file.Name {
		classes[fault.Line] = "faulty"
	}
	for i, line := range highlight(file.Source) {
		script = append(script, scriptLine{line, i + 1, classes[i+1]})
	}
	return script
}

func (c *console) replayPage(r *request) (err error) {
	var page replayPage
	record, err := c.history.Record(r.ctx, r.param("id"))
	if err != nil {
		return err
	}
	if page.evaluation, err = decodeRecord(&record); err != nil {
		return err
	}
	if page.Replay, err = c.queue.Catalog.Replay(r.ctx, record); err != nil {
		return err
	}
	name := r.query("algorithm")
	if name == "" && len(page.Runs) > 0 {
		name = append(page.Against(), page.Runs[0].Name)[0]
	}
	if page.Traced, err = c.trace(r, page.ID, name); err != nil {
		return err
	}
	if page.Traced != nil && r.who.Has(scriptReaders...) {
		// Not every run makes a test.
		if saved, err := c.admin.Algorithms.AsTest(r.ctx, page.ID, page.Traced.Name, ""); err == nil {
			page.Test = saved.Test
		}
	}
	return r.page("replay", "Replay of "+page.Title(), page)
}

func (c *console) trace(r *request, evaluationID, algorithm string) (*traced, error) {
	explanations, err := c.admin.Algorithms.Explain(r.ctx, r.who, evaluationID, algorithm)
	if err != nil || len(explanations) == 0 {
		return nil, err
	}
	return c.withScript(r, &explanations[0])
}

func (c *console) withScript(r *request, explanation *algorithms.Explanation) (*traced, error) {
	if !r.who.Has(scriptReaders...) || !explanation.Selected {
		return &traced{Explanation: explanation}, nil
	}
	version, err := c.admin.Algorithms.Version(r.ctx, explanation.Name, explanation.Version)
	if err != nil {
		return nil, err
	}
	shown := &traced{Explanation: explanation, Script: scriptOf(explanation, score.Module{Source: version.Source})}
	for _, module := range version.Modules.Code() {
		if slices.ContainsFunc(explanation.Lines, func(line algorithms.Line) bool { return line.Module == module.Name }) {
			shown.Modules = append(shown.Modules, tracedModule{score.ModuleFile(module.Name), scriptOf(explanation, module)})
		}
	}
	return shown, nil
}
