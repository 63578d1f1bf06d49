package catalog

import (
	"context"
	"strconv"
	"time"

	"github.com/assay-engine/assay/engine/sandbox"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
)

// ModuleVersion is one text of a module. It never changes and is never deleted, and nor does a version that uses it.
type ModuleVersion struct {
	Name      string    `json:"name"`
	Version   int       `json:"version"`
	Source    string    `json:"source,omitempty" db:",exact"` // left out of lists
	SHA256    string    `json:"sha256"`                       // of the source, whatever its line endings
	Message   string    `json:"message"`
	CreatedAt time.Time `json:"created_at"`
	CreatedBy string    `json:"created_by"`
}

// ModuleVersions has at most one version of each module, in order of name.
type ModuleVersions []ModuleVersion

// Code gives the modules as the engine takes them.
func (m ModuleVersions) Code() []score.Module {
	var code []score.Module
	for _, module := range m {
		code = append(code, score.Module{Name: module.Name, Source: module.Source})
	}
	return code
}

// Find gives the zero value if there is no module of that name.
func (m ModuleVersions) Find(name string) ModuleVersion {
	for _, module := range m {
		if module.Name == name {
			return module
		}
	}
	return ModuleVersion{}
}

const (
	moduleSummary = "SELECT m.name, m.version, m.sha256, m.message, m.created_at, m.created_by"
	wholeModule   = moduleSummary + ", m.source FROM module_versions m "
	isNewest      = "m.version = (SELECT max(version) FROM module_versions WHERE name = m.name) "
)

// AddModuleVersion stores a version of a module.
func AddModuleVersion(tx *db.Tx, module *ModuleVersion) error {
	return tx.Insert("module_versions", struct {
		ModuleVersion
		Fingerprint string
	}{*module, sandbox.Fingerprint(module.Source)})
}

// GetModuleVersion reads a version of a module with its source. The error is a public one if there is none.
func GetModuleVersion(ctx context.Context, q db.Querier, name string, number int) (*ModuleVersion, error) {
	module, err := db.Find[ModuleVersion](ctx, q, wholeModule+"WHERE name = $1 AND version = $2", name, number)
	if err == nil && module == nil {
		return nil, fault.NotFound.Errorf("the module %q has no version %d", name, number)
	}
	return module, err
}

// NewestModule reads a module's newest version with its source, or gives nil.
func NewestModule(ctx context.Context, q db.Querier, name string) (*ModuleVersion, error) {
	return db.Find[ModuleVersion](ctx, q, wholeModule+"WHERE name = $1 AND "+isNewest, name)
}

// NewestModules reads the newest version of every module, with its source.
func NewestModules(ctx context.Context, q db.Querier) (ModuleVersions, error) {
	return db.All[ModuleVersion](ctx, q, wholeModule+"WHERE "+isNewest+"ORDER BY name")
}

// Modules gives the newest version of each module, in order of name, without its source.
func Modules(ctx context.Context, q db.Querier, paging db.Paging) (db.Page[ModuleVersion], error) {
	return db.PageOf(ctx, q, paging, func(module *ModuleVersion) string { return module.Name },
		moduleSummary+" FROM module_versions m WHERE name > $1 AND "+isNewest+"ORDER BY name", paging.Cursor)
}

// ModuleHistory gives a module's versions, newest first, without their sources.
func ModuleHistory(ctx context.Context, q db.Querier, name string, paging db.Paging) (db.Page[ModuleVersion], error) {
	before, err := paging.Before()
	if err != nil {
		return db.Page[ModuleVersion]{}, err
	}
	return db.PageOf(ctx, q, paging, func(module *ModuleVersion) string { return strconv.Itoa(module.Version) },
		moduleSummary+" FROM module_versions m WHERE name = $1 AND version < $2 ORDER BY version DESC", name, before)
}

func modulesOf(ctx context.Context, q db.Querier, name string, number int) (ModuleVersions, error) {
	return db.All[ModuleVersion](ctx, q, wholeModule+`
		JOIN algorithm_modules used ON used.module = m.name AND used.module_version = m.version
		WHERE used.name = $1 AND used.version = $2 ORDER BY m.name`, name, number)
}

func linkModules(tx *db.Tx, version *Version) error {
	for _, module := range version.Modules {
		err := tx.Exec("INSERT INTO algorithm_modules (name, version, module, module_version) VALUES ($1, $2, $3, $4)",
			version.Name, version.Version, module.Name, module.Version)
		if err != nil {
			return err
		}
	}
	return nil
}
