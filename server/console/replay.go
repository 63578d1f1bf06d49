package console

import (
	"github.com/assay-engine/assay/admin/algorithms"
	"github.com/assay-engine/assay/engine"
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
	Script []scriptLine
}

type scriptLine struct {
	codeLine
	Number int
	Class  string
}

func scriptOf(explanation *algorithms.Explanation, source string) (script []scriptLine) {
	classes := map[int]string{}
	for _, line := range explanation.Lines {
		classes[line.Number] = "ran"
	}
	if fault := explanation.Run.Error; fault != nil {
		classes[fault.Line] = "faulty"
	}
	for i, line := range highlight(source) {
		script = append(script, scriptLine{line, i + 1, classes[i+1]})
	}
	return script
}

func (c *console) replayPage(v *visit) (err error) {
	var page replayPage
	record, err := c.history.Record(v.ctx, v.param("id"))
	if err != nil {
		return err
	}
	if page.evaluation, err = decodeRecord(&record); err != nil {
		return err
	}
	if page.Replay, err = c.queue.Catalog.Replay(v.ctx, record); err != nil {
		return err
	}
	name := v.query("algorithm")
	if name == "" && len(page.Runs) > 0 {
		name = append(page.Against(), page.Runs[0].Name)[0]
	}
	if page.Traced, err = c.trace(v, page.ID, name); err != nil {
		return err
	}
	if page.Traced != nil && v.who.Has(staff...) {
		if saved, err := c.admin.Algorithms.AsTest(v.ctx, page.ID, page.Traced.Name, ""); err == nil { // not every run makes a test
			page.Test = saved.Test
		}
	}
	return v.page("replay", "Replay of "+page.Title(), page)
}

func (c *console) trace(v *visit, evaluationID, algorithm string) (*traced, error) {
	explanations, err := c.admin.Algorithms.Explain(v.ctx, v.who, evaluationID, algorithm)
	if err != nil || len(explanations) == 0 {
		return nil, err
	}
	return c.withScript(v, &explanations[0])
}

func (c *console) withScript(v *visit, explanation *algorithms.Explanation) (*traced, error) {
	if !v.who.Has(staff...) || !explanation.Selected {
		return &traced{Explanation: explanation}, nil
	}
	version, err := c.admin.Algorithms.Version(v.ctx, explanation.Name, explanation.Version)
	if err != nil {
		return nil, err
	}
	return &traced{explanation, scriptOf(explanation, version.Source)}, nil
}
