package algorithms

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/assay-engine/assay/engine/sandbox"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
)

// Module is the newest version of some shared code, with the algorithms that use it. A change to it changes none of
// them: each takes it up with its own next version.
type Module struct {
	catalog.ModuleVersion
	UsedBy []Dependent `json:"used_by"`
}

// Dependent is the newest or the live version of an algorithm, if it uses a module and has not been retired.
type Dependent struct {
	Name          string `json:"name"`
	Version       int    `json:"version"`
	Live          bool   `json:"live" db:"-"`
	Newest        bool   `json:"newest"`
	ModuleVersion int    `json:"module_version"`
	Outdated      bool   `json:"outdated"` // it has another text than the module's newest
}

// NeedVersions names the algorithms whose newest version has another text of the module.
func (m *Module) NeedVersions() (names []string) {
	for _, dependent := range m.UsedBy {
		if dependent.Newest && dependent.Outdated {
			names = append(names, dependent.Name)
		}
	}
	return names
}

// Modules gives modules in order of name, without their sources.
func (a *Algorithms) Modules(ctx context.Context, paging db.Paging) (db.Page[Module], error) {
	versions, err := catalog.Modules(ctx, a.queue.DB, paging)
	if err != nil {
		return db.Page[Module]{}, err
	}
	page := db.Page[Module]{Next: versions.Next}
	for _, version := range versions.Items {
		module, err := a.withDependents(ctx, version)
		if err != nil {
			return db.Page[Module]{}, err
		}
		page.Items = append(page.Items, *module)
	}
	return page, nil
}

// Module gives one module with its source.
func (a *Algorithms) Module(ctx context.Context, name string) (*Module, error) {
	newest, err := catalog.NewestModule(ctx, a.queue.DB, name)
	if err != nil {
		return nil, err
	}
	if newest == nil {
		return nil, fault.NotFound.Errorf("there is no module %q", name)
	}
	return a.withDependents(ctx, *newest)
}

// ModuleVersions gives a module's versions, newest first, without their sources.
func (a *Algorithms) ModuleVersions(
	ctx context.Context, name string, paging db.Paging,
) (db.Page[catalog.ModuleVersion], error) {
	if _, err := a.Module(ctx, name); err != nil {
		return db.Page[catalog.ModuleVersion]{}, err
	}
	return catalog.ModuleHistory(ctx, a.queue.DB, name, paging)
}

// ModuleVersion gives one version of a module.
func (a *Algorithms) ModuleVersion(ctx context.Context, name string, number int) (*catalog.ModuleVersion, error) {
	return catalog.GetModuleVersion(ctx, a.queue.DB, name, number)
}

func (a *Algorithms) withDependents(ctx context.Context, newest catalog.ModuleVersion) (*Module, error) {
	release, err := catalog.CurrentRelease(ctx, a.queue.DB)
	if err != nil {
		return nil, err
	}
	all, err := db.All[Dependent](ctx, a.queue.DB, `
		SELECT used.name, used.version, used.module_version,
			CASE WHEN m.sha256 = $2 THEN 0 ELSE 1 END AS outdated,
			CASE WHEN used.version = (SELECT max(version) FROM algorithm_versions WHERE name = used.name)
				THEN 1 ELSE 0 END AS newest
		FROM algorithm_modules used JOIN module_versions m ON m.name = used.module AND m.version = used.module_version
		WHERE used.module = $1 ORDER BY used.name, used.version`, newest.Name, newest.SHA256)
	if err != nil {
		return nil, err
	}
	everLive, err := db.All[string](ctx, a.queue.DB, "SELECT DISTINCT name FROM activations")
	module := &Module{ModuleVersion: newest}
	for _, dependent := range all {
		live := release.Algorithms[dependent.Name]
		retired := live == 0 && slices.Contains(everLive, dependent.Name)
		if dependent.Live = live == dependent.Version; dependent.Live || dependent.Newest && !retired {
			module.UsedBy = append(module.UsedBy, dependent)
		}
	}
	return module, err
}

// ModuleUpload is a module's next text.
type ModuleUpload struct {
	Name, Source, Message string

	// Base is the version that was edited, or 0 for a new module. It must still be the newest, unless it is nil.
	Base *int
}

// CheckModule compiles a module against the server's others, and stores nothing.
func (a *Algorithms) CheckModule(ctx context.Context, who auth.Identity, upload ModuleUpload) error {
	if err := who.Require(auth.Author); err != nil {
		return err
	}
	if len(upload.Message) > maxMessage {
		return score.Invalid("message", "is longer than %d bytes", maxMessage)
	}
	if !score.IsModuleName(upload.Name) {
		return score.Invalid("name", score.ModuleNameRule)
	}
	modules, err := a.available(ctx, map[string]string{upload.Name: upload.Source})
	if err != nil {
		return err
	}
	return sandbox.CheckModule(upload.Name, modules.Code())
}

// PutModule stores a module's next version. The newest version's text gives that again, and created is then false.
func (a *Algorithms) PutModule(
	ctx context.Context, who auth.Identity, upload ModuleUpload,
) (module *Module, created bool, err error) {
	if err := a.CheckModule(ctx, who, upload); err != nil {
		return nil, false, err
	}
	version := unstoredModule(upload.Name, upload.Source)
	version.Message = score.ValidText(upload.Message)
	err = a.queue.DB.Change(ctx, who.Actor(), func(tx *db.Tx) (err error) {
		version, created, err = addModule(ctx, tx, version, upload.Base)
		return err
	})
	if err != nil {
		return nil, false, err
	}
	module, err = a.withDependents(ctx, version)
	return module, created, err
}

func unstoredModule(name, source string) catalog.ModuleVersion {
	return catalog.ModuleVersion{Name: name, Source: source, SHA256: moduleDigest(source)}
}

func moduleDigest(source string) string { return auth.Digest([]byte(catalog.PlainText(source))) }

// addModule makes a text the newest of its module, unless it is so already.
func addModule(
	ctx context.Context, tx *db.Tx, module catalog.ModuleVersion, base *int,
) (stored catalog.ModuleVersion, created bool, err error) {
	newest, err := catalog.NewestModule(ctx, tx, module.Name)
	if err != nil {
		return module, false, err
	}
	switch newest = cmp.Or(newest, &catalog.ModuleVersion{}); {
	case newest.SHA256 == module.SHA256:
		return *newest, false, nil
	case base != nil && *base != newest.Version && newest.Version != 0:
		return module, false, &Stale{Name: module.Name, Base: *base, Latest: newest.Version, LatestBy: newest.CreatedBy}
	}
	module.Version, module.CreatedAt, module.CreatedBy = newest.Version+1, tx.Now, tx.Actor
	tx.Audit("module.upload", module.Name,
		map[string]string{"version": strconv.Itoa(module.Version), "sha256": module.SHA256})
	return module, true, catalog.AddModuleVersion(tx, &module)
}

// available is what a script may require: the modules that came with it, which have no version yet, and otherwise the
// server's newest.
func (a *Algorithms) available(ctx context.Context, given map[string]string) (catalog.ModuleVersions, error) {
	var modules catalog.ModuleVersions
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !score.IsModuleName(name) {
			return nil, score.Invalid("modules", "the name %.70q %s", name, score.ModuleNameRule)
		}
		modules = append(modules, unstoredModule(name, given[name]))
	}
	newest, err := catalog.NewestModules(ctx, a.queue.DB)
	for _, module := range newest {
		if _, replaced := given[module.Name]; !replaced {
			modules = append(modules, module)
		}
	}
	return modules, err
}

// planModules settles which version of each module a new version gets. A text that the algorithm had before stays
// the version that it was, so that a push from an older folder does not undo what others did to the module since.
func (a *Algorithms) planModules(
	ctx context.Context, plan *Plan, required []score.Module, available, before catalog.ModuleVersions,
) error {
	for _, code := range required {
		module := available.Find(code.Name)
		if old := before.Find(code.Name); old.SHA256 == module.SHA256 {
			plan.modules = append(plan.modules, old)
			continue
		}
		plan.modules, plan.ModulesChanged = append(plan.modules, module), append(plan.ModulesChanged, code.Name)
		others, err := a.withDependents(ctx, module)
		if err != nil {
			return err
		}
		plan.NeedVersions = append(plan.NeedVersions, others.NeedVersions()...)
	}
	slices.Sort(plan.NeedVersions)
	plan.NeedVersions = slices.DeleteFunc(slices.Compact(plan.NeedVersions),
		func(name string) bool { return name == plan.Name })
	return nil
}

// storeModules gives a plan's modules, each with its version.
func storeModules(ctx context.Context, tx *db.Tx, plan *Plan, message string) (stored catalog.ModuleVersions, err error) {
	for _, module := range plan.modules {
		if module.Version == 0 {
			module.Message = message
			if module, _, err = addModule(ctx, tx, module, nil); err != nil {
				return nil, err
			}
		}
		stored = append(stored, module)
	}
	return stored, nil
}

// Sources gives modules as an [Upload] and a [Trial] take them.
func Sources(modules []score.Module) map[string]string {
	sources := map[string]string{}
	for _, module := range modules {
		sources[module.Name] = module.Source
	}
	return sources
}
