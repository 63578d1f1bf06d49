package catalog

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/assay-engine/assay/engine/sandbox"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
)

// Version is one upload of an algorithm or a policy. It never changes and is never deleted.
type Version struct {
	score.Declaration
	Version   int       `json:"version"`
	Source    string    `json:"source,omitempty" db:",exact"` // left out of lists
	SHA256    string    `json:"sha256"`                       // of the source, the tests and the modules
	Message   string    `json:"message"`
	Tests     TestCount `json:"tests"`
	CreatedAt time.Time `json:"created_at"`
	CreatedBy string    `json:"created_by"`

	// Modules are those that it requires, directly or not. They are left out of lists.
	Modules ModuleVersions `json:"modules,omitempty" db:"-"`
}

// TestCount is how a version's tests came out when it was uploaded.
type TestCount struct {
	Passed int `json:"passed"`
	Failed int `json:"failed"`
}

const versionSummary = `name, version, kind, description, selector, weight, sources, lists, links, counts,
	algorithms, optional, recheck_after_days, second_person, sha256, message, tests, created_at, created_by`

// AddVersion stores a version.
func AddVersion(tx *db.Tx, version *Version) error {
	if err := linkModules(tx, version); err != nil {
		return err
	}
	return tx.Insert("algorithm_versions", struct {
		Version
		Fingerprint, OwnLogic string
	}{*version, sandbox.Fingerprint(version.Source, version.Modules.Code()...), sandbox.Fingerprint(version.Source)})
}

// GetVersion reads a version with its source and modules. The error is a public one if there is none.
func GetVersion(ctx context.Context, q db.Querier, name string, number int) (*Version, error) {
	version, err := db.Find[Version](ctx, q,
		"SELECT "+versionSummary+", source FROM algorithm_versions WHERE name = $1 AND version = $2", name, number)
	if err != nil {
		return nil, err
	}
	if version == nil {
		return nil, fault.NotFound.Errorf("%q has no version %d", name, number)
	}
	version.Modules, err = modulesOf(ctx, q, name, number)
	return version, err
}

// LatestVersion is the number of an algorithm's newest version, or 0 if it has none.
func LatestVersion(ctx context.Context, q db.Querier, name string) (int, error) {
	return db.One[int](ctx, q, "SELECT max(version) FROM algorithm_versions WHERE name = $1", name)
}

// Versions gives an algorithm's versions, newest first, without their sources.
func Versions(ctx context.Context, q db.Querier, name string, paging db.Paging) (db.Page[Version], error) {
	before, err := paging.Before()
	if err != nil {
		return db.Page[Version]{}, err
	}
	return db.PageOf(ctx, q, paging, func(version *Version) string { return strconv.Itoa(version.Version) },
		"SELECT "+versionSummary+" FROM algorithm_versions WHERE name = $1 AND version < $2 ORDER BY version DESC",
		name, before)
}

// AlgorithmNames gives every name that an algorithm has had, in order.
func AlgorithmNames(ctx context.Context, q db.Querier) ([]string, error) {
	return db.All[string](ctx, q, "SELECT DISTINCT name FROM algorithm_versions WHERE kind = $1 ORDER BY name",
		score.KindAlgorithm)
}

// AnyPolicy reports whether a policy has ever been uploaded.
func AnyPolicy(ctx context.Context, q db.Querier) (bool, error) {
	return db.One[bool](ctx, q, "SELECT 1 FROM algorithm_versions WHERE kind = $1 LIMIT 1", score.KindPolicy)
}

// CheckPolicyName refuses a name that no policy has ever had, unless it is the default one.
func CheckPolicyName(ctx context.Context, q db.Querier, name string) error {
	names, err := PolicyNames(ctx, q)
	if err != nil || slices.Contains(names, name) {
		return err
	}
	return score.Invalid("policy", "there is no policy %.64q%s", name, score.DidYouMean(name, names))
}

// PolicyNames gives the default policy's name, and then every other that a policy has had, in order.
func PolicyNames(ctx context.Context, q db.Querier) ([]string, error) {
	names, err := db.All[string](ctx, q,
		"SELECT DISTINCT name FROM algorithm_versions WHERE kind = $1 AND name <> $2 ORDER BY name",
		score.KindPolicy, score.DefaultPolicy)
	return append([]string{score.DefaultPolicy}, names...), err
}

// Authors names whoever uploaded a version, or had uploaded the same logic before, under any name.
func Authors(ctx context.Context, q db.Querier, name string, number int) ([]string, error) {
	return db.All[string](ctx, q, `
		SELECT DISTINCT same.created_by
		FROM algorithm_versions this JOIN algorithm_versions same ON same.fingerprint = this.fingerprint
		WHERE this.name = $1 AND this.version = $2
			AND CASE WHEN same.name = this.name THEN same.version <= this.version ELSE same.created_at <= this.created_at END
		ORDER BY same.created_by`, name, number)
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// PlainText looks past what an editor or a checkout adds to a script or its tests, as Lua and YAML do.
func PlainText(text string) string { return lineEnds.Replace(strings.TrimPrefix(text, "\uFEFF")) }
