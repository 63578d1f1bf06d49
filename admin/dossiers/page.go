package dossiers

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
)

//go:embed page.html
var pageText string

var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"stamp": func(at time.Time) string { return at.UTC().Format("2006-01-02 15:04:05") },
		"words": func(name any) string { return strings.ReplaceAll(fmt.Sprint(name), "_", " ") },
		"join":  strings.Join,
	}).Parse(pageText))
})

// page is what a person reads of an archive.
type page struct {
	Manifest     Manifest
	Company      Company
	Evaluations  []shownEvaluation // newest first
	Scripts      []Script
	ListVersions []ListVersion
	CaseFiles    []Case
	Audit        []db.AuditEntry
}

// shownEvaluation is without the calls and contexts, which are most of an evaluation and which nobody prints.
type shownEvaluation struct {
	score.Evaluation
	Facts string // empty if they are those of the evaluation before
	Cut   bool   // they are too long to print whole

	digest [sha256.Size]byte
}

const mostFactBytes = 8 << 10

// add takes evaluations from the newest to the oldest.
func (p *page) add(evaluation *score.Evaluation) {
	shown := shownEvaluation{Evaluation: *evaluation, digest: sha256.Sum256(evaluation.Company)}
	if last := len(p.Evaluations) - 1; last >= 0 && p.Evaluations[last].digest == shown.digest {
		p.Evaluations[last].Facts = ""
	}
	if facts := evaluation.Company.Clone(); !evaluation.Erased() && facts.Indent(jsontext.WithIndent("  ")) == nil {
		shown.Facts = strings.ToValidUTF8(string(facts[:min(len(facts), mostFactBytes)]), "")
		shown.Cut = len(facts) > mostFactBytes
	}
	shown.Company, shown.Runs = nil, make([]score.Run, len(evaluation.Runs))
	for i, run := range evaluation.Runs {
		run.Context, run.Calls, run.Log = nil, nil, nil
		shown.Runs[i] = run
	}
	p.Evaluations = append(p.Evaluations, shown)
}

// Name is the company's latest.
func (p *page) Name() string {
	for _, current := range p.Company.Current {
		if current.Name != "" {
			return current.Name
		}
	}
	return string(p.Manifest.Company)
}

func (p *page) write(out io.Writer) error { return pageTemplate().Execute(out, p) }
