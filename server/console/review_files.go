package console

import (
	"fmt"

	"github.com/assay-engine/assay/admin/algorithms"
	"github.com/assay-engine/assay/engine/sandbox"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/catalog"
)

// diffFiles sets each file of a version beside that of the version that it is compared with.
func (c *console) diffFiles(r *request, page *reviewPage) (err error) {
	base, baseTests := &catalog.Version{}, &algorithms.Tests{File: page.Report.File}
	var before []codeLine
	if page.Diff.From != 0 {
		if base, err = c.admin.Algorithms.Version(r.ctx, page.Name, page.Diff.From); err != nil {
			return err
		}
		if baseTests, err = c.admin.Algorithms.Tests(r.ctx, page.Name, page.Diff.From); err != nil {
			return err
		}
		before = highlight(base.Source)
	}
	coverage := page.Report.Report.Coverage
	if page.Report.File == "" {
		coverage = sandbox.Coverage{} // with no tests, marking every line would say nothing
	}
	page.Sides = align(page.Diff.Hunks, before, highlight(page.Source))
	page.Sides.Aside = len(page.Diff.Modules) > 0 || page.Diff.Tests != ""
	page.Sides.annotate(page.Discussion.Lines, coverage.MissedLines)
	if page.Files, err = moduleDiffs(base.Modules, page.Modules, coverage); err != nil {
		return err
	}
	tests, err := diffOfFiles(page.Name+"_test.yaml", baseTests.File, page.Report.File, uncoloured)
	if tests.Brief = true; tests.Sides.Added+tests.Sides.Removed > 0 {
		page.Files = append(page.Files, tests)
	}
	return err
}

// moduleDiffs has every module that the version requires, and then those that it no longer does.
func moduleDiffs(before, after catalog.ModuleVersions, coverage sandbox.Coverage) (files []fileDiff, err error) {
	var names []string
	for _, module := range after {
		names = append(names, module.Name)
	}
	for _, module := range before {
		if after.Find(module.Name).Version == 0 {
			names = append(names, module.Name)
		}
	}
	for _, name := range names {
		from, to := before.Find(name), after.Find(name)
		file, err := diffOfFiles(score.ModuleFile(name), from.Source, to.Source, highlight)
		if err != nil {
			return nil, err
		}
		file.Link, file.Note = fmt.Sprintf("%s/modules/%s?version=%d", root, name, to.Version), "no longer required"
		if to.Version != 0 {
			file.Note = fmt.Sprintf("version %d, by %s", to.Version, to.CreatedBy)
		}
		file.Sides.Aside = true
		file.Sides.annotate(nil, coverage.Modules[name].MissedLines)
		files = append(files, file)
	}
	return files, nil
}
