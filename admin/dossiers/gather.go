package dossiers

import (
	"cmp"
	"context"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/assay-engine/assay/admin/cases"
	"github.com/assay-engine/assay/admin/comments"
	"github.com/assay-engine/assay/admin/review"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/record"
)

// gathering is one archive as it is written. The evaluations go first, and tell what else belongs in it.
type gathering struct {
	*Dossiers
	page
	who     auth.Identity
	archive *archive

	scripts, lists map[score.AlgorithmVersion]bool
	releases       map[int]bool
}

func (g *gathering) write(ctx context.Context) error {
	g.scripts, g.lists, g.releases = map[score.AlgorithmVersion]bool{}, map[score.AlgorithmVersion]bool{}, map[int]bool{}
	for _, add := range []func(context.Context) error{
		g.addEvaluations, g.addScripts, g.addReleases, g.addLists, g.addCases, g.addCompany, g.addAudit,
	} {
		if err := add(ctx); err != nil {
			return err
		}
	}
	if err := g.archive.add(pageFile, g.page.write); err != nil {
		return err
	}
	return g.archive.finish(g.Manifest)
}

func (g *gathering) addEvaluations(ctx context.Context) error {
	filter := history.Filter{Company: new(record.RefOf(g.Manifest.Company))}
	return g.archive.add(evaluationsFile, func(out io.Writer) error {
		for paging := (db.Paging{Limit: db.MaxPageSize}); ; {
			page, err := g.Queue.History.List(ctx, filter, paging)
			if err != nil {
				return err
			}
			began := time.Now()
			for _, stored := range page.Items {
				if err := g.addEvaluation(out, stored); err != nil {
					return err
				}
			}
			if page.Next == nil {
				return nil
			}
			g.Queue.Yield(ctx, time.Since(began))
			paging.Cursor = *page.Next
		}
	})
}

func (g *gathering) addEvaluation(out io.Writer, stored record.Record) error {
	evaluation, damage := stored.Evaluation()
	if damage != nil {
		g.Manifest.Damaged = append(g.Manifest.Damaged, stored.ID.String())
		return nil //nolint:nilerr // the rest is still wanted, and the check reports this one
	}
	text, err := evaluation.JSON()
	if err != nil {
		return err
	}
	for _, id := range scriptsOf(evaluation) {
		g.scripts[id] = true
	}
	for _, run := range evaluation.Runs {
		for name, version := range run.ListVersions {
			g.lists[score.AlgorithmVersion{Name: name, Version: version}] = true
		}
	}
	g.releases[evaluation.Release] = true
	g.Manifest.Evaluations++
	g.add(evaluation)
	_, err = out.Write(append(text, '\n'))
	return err
}

// scriptsOf gives all that had a say in an evaluation, even by passing it over.
func scriptsOf(evaluation *score.Evaluation) []score.AlgorithmVersion {
	scripts := slices.Clone(evaluation.NotSelected)
	for _, run := range evaluation.Runs {
		scripts = append(scripts, run.AlgorithmVersion)
	}
	if evaluation.PolicyVersion > 0 {
		scripts = append(scripts, score.AlgorithmVersion{Name: evaluation.Policy, Version: evaluation.PolicyVersion})
	}
	return scripts
}

func inOrder(versions map[score.AlgorithmVersion]bool) []score.AlgorithmVersion {
	return slices.SortedFunc(maps.Keys(versions), func(a, b score.AlgorithmVersion) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), a.Version-b.Version)
	})
}

func (g *gathering) addCompany(ctx context.Context) error {
	policies, err := g.Queue.History.PoliciesOf(ctx, record.RefOf(g.Manifest.Company))
	if err != nil {
		return err
	}
	for _, policy := range policies {
		current, err := g.Queue.History.Company(ctx, g.Manifest.Company, policy, time.Time{})
		if err != nil {
			return err
		}
		g.Company.Current = append(g.Company.Current, current)
	}
	if g.Company.Clearings, err = g.Cases.Clearings(ctx, g.Manifest.Company); err != nil {
		return err
	}
	if g.Company.Label, err = g.Labels.Find(ctx, g.Manifest.Company); err != nil {
		return err
	}
	return g.archive.addJSON(companyFile, g.Company)
}

// addScripts leaves out the tests, which may be saved evaluations of other companies.
func (g *gathering) addScripts(ctx context.Context) error {
	for _, id := range inOrder(g.scripts) {
		version, err := catalog.GetVersion(ctx, g.Queue.DB, id.Name, id.Version)
		if err != nil {
			return err
		}
		status, err := g.Reviews.Status(ctx, g.who, id.Name, id.Version)
		if err != nil {
			return err
		}
		activations, err := db.All[review.Activation](ctx, g.Queue.DB,
			"SELECT * FROM activations WHERE name = $1 AND version = $2 ORDER BY release", id.Name, id.Version)
		if err != nil {
			return err
		}
		if err := g.archive.addText(scriptFile(id), version.Source); err != nil {
			return err
		}
		version.Source = ""
		for i, module := range version.Modules {
			if err := g.archive.addText(scriptFolder(id)+"/"+score.ModuleFile(module.Name), module.Source); err != nil {
				return err
			}
			version.Modules[i].Source = ""
		}
		g.Scripts = append(g.Scripts, Script{*version, scriptFile(id), status.Approvals, activations})
	}
	return g.archive.addJSON(scriptsFile, g.Scripts)
}

func (g *gathering) addReleases(ctx context.Context) error {
	releases, err := db.AllIn[catalog.Release](ctx, g.Queue.DB,
		"SELECT * FROM releases WHERE number IN", slices.Collect(maps.Keys(g.releases)))
	if err != nil {
		return err
	}
	slices.SortFunc(releases, func(a, b catalog.Release) int { return a.Number - b.Number })
	return g.archive.addJSON(releasesFile, releases)
}

// addLists leaves out the entries: each run has those that it was shown.
func (g *gathering) addLists(ctx context.Context) error {
	for _, id := range inOrder(g.lists) {
		version, err := g.Lists.Version(ctx, id.Name, id.Version)
		if err != nil {
			return err
		}
		g.ListVersions = append(g.ListVersions, ListVersion{
			version.Name, version.Version, version.Entries, version.SHA256, version.CreatedAt, version.CreatedBy,
		})
	}
	return g.archive.addJSON(listsFile, g.ListVersions)
}

func (g *gathering) addCases(ctx context.Context) error {
	details, err := g.Cases.OfCompany(ctx, g.Manifest.Company)
	if err != nil {
		return err
	}
	for _, detail := range details {
		said, err := db.All[comments.Row](ctx, g.Queue.DB,
			"SELECT * FROM comments WHERE case_id = $1 ORDER BY id", detail.ID)
		if err != nil {
			return err
		}
		g.CaseFiles = append(g.CaseFiles, Case{detail, said})
	}
	return g.archive.addJSON(casesFile, g.CaseFiles)
}

func (g *gathering) addAudit(ctx context.Context) (err error) {
	if g.Manifest.AuditHead, err = db.ReadAuditHead(ctx, g.Queue.DB); err != nil {
		return err
	}
	subjects := map[string]bool{}
	for _, id := range slices.Concat(inOrder(g.scripts), inOrder(g.lists)) {
		subjects[id.Name] = true
	}
	for _, script := range g.Scripts {
		for _, activation := range script.Activations {
			subjects[strconv.Itoa(activation.Release)] = true
		}
		for _, module := range script.Modules {
			subjects[module.Name] = true
		}
	}
	for _, each := range g.CaseFiles {
		subjects[cases.AuditSubject(each.ID)] = true
	}
	entries, err := db.AllIn[db.AuditEntry](ctx, g.Queue.DB,
		"SELECT * FROM audit_entries WHERE subject IN", slices.Collect(maps.Keys(subjects)))
	if err != nil {
		return err
	}
	g.Audit = slices.DeleteFunc(entries, func(entry db.AuditEntry) bool { return !g.concerns(entry) })
	slices.SortFunc(g.Audit, func(a, b db.AuditEntry) int { return cmp.Compare(a.Number, b.Number) })
	return g.archive.addJSON(auditFile, g.Audit)
}

// concerns takes an entry with one of the dossier's subjects. A user or a source may have the name of a script too.
func (g *gathering) concerns(entry db.AuditEntry) bool {
	version, _ := strconv.Atoi(entry.Details["version"])
	id := score.AlgorithmVersion{Name: entry.Subject, Version: version}
	switch kind, _, _ := strings.Cut(entry.Action, "."); kind {
	case "algorithm", "review", "retirement", "backtest", "shadow":
		return g.scripts[id]
	case "module":
		uses := func(script Script) bool { return script.Modules.Find(id.Name).Version == version }
		return version > 0 && slices.ContainsFunc(g.Scripts, uses)
	case "list":
		return g.lists[id]
	default:
		return kind == "release" || strings.Contains(entry.Subject, " ") // which only a case's has
	}
}
