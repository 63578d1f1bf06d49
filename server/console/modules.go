package console

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"

	"github.com/assay-engine/assay/admin/algorithms"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
)

const firstModule = `local shared = {}

function shared.plural(count, noun)
  return count .. " " .. noun .. (count == 1 and "" or "s")
end

return shared
`

func (c *console) modulesPage(r *request) error {
	modules, err := c.admin.Algorithms.Modules(r.ctx, r.paging())
	if err != nil {
		return err
	}
	return r.page("modules", "Modules", modules)
}

type modulePage struct {
	*algorithms.Module
	Shown    *catalog.ModuleVersion
	Diff     fileDiff // from the version before
	Versions db.Page[catalog.ModuleVersion]
}

func (c *console) modulePage(r *request) (err error) {
	var page modulePage
	if page.Module, err = c.admin.Algorithms.Module(r.ctx, r.param("name")); err != nil {
		return err
	}
	number := cmp.Or(whole(r.query("version")), page.Version)
	if page.Shown, err = c.admin.Algorithms.ModuleVersion(r.ctx, page.Name, number); err != nil {
		return err
	}
	before := &catalog.ModuleVersion{}
	if number > 1 {
		if before, err = c.admin.Algorithms.ModuleVersion(r.ctx, page.Name, number-1); err != nil {
			return err
		}
	}
	if page.Diff, err = diffOfFiles(score.ModuleFile(page.Name), before.Source, page.Shown.Source, highlight); err != nil {
		return err
	}
	paging := db.Paging{Limit: 20, Cursor: r.query("cursor")}
	if page.Versions, err = c.admin.Algorithms.ModuleVersions(r.ctx, page.Name, paging); err != nil {
		return err
	}
	return r.page("module", "Module "+page.Name, page)
}

func (c *console) moduleEditorPage(r *request) error {
	if r.query("name") == "" {
		return r.page("module-editor", "New module", &catalog.ModuleVersion{Source: firstModule})
	}
	module, err := c.admin.Algorithms.Module(r.ctx, r.query("name"))
	if err != nil {
		return err
	}
	return r.page("module-editor", "Edit "+module.Name, module)
}

func (c *console) saveModule(r *request) error {
	upload := algorithms.ModuleUpload{
		Name: r.field("name"), Source: r.form("source"), Message: r.field("message"),
		Base: new(whole(cmp.Or(r.form("over"), r.form("base")))),
	}
	module, created, err := c.admin.Algorithms.PutModule(r.ctx, r.who, upload)
	if stale, ok := errors.AsType[*algorithms.Stale](err); ok && r.scripted() {
		r.http.Status(http.StatusConflict)
		return r.send("stale-module", stale)
	}
	if err != nil {
		return err
	}
	notice := "Saved version %d. No algorithm changes until it gets a new version of its own."
	if !created {
		notice = "Nothing differs from version %d, so no version was added."
	}
	return r.done(nil, fmt.Sprint("/modules/", module.Name), notice, module.Version)
}
