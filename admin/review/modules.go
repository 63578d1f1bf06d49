package review

import (
	"context"
	"slices"

	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
)

// authorsOf names the people who may not approve a version: the [catalog.Authors] of its script, and whoever had
// uploaded the logic of a module that it uses. A text that has been live no longer counts, having had its review.
// Otherwise the author of a much-used module could never approve anything.
func authorsOf(ctx context.Context, q db.Querier, name string, number int) ([]string, error) {
	ofScript, err := catalog.Authors(ctx, q, name, number)
	if err != nil {
		return nil, err
	}
	ofModules, err := db.All[string](ctx, q, `
		SELECT same.created_by
		FROM algorithm_modules used
		JOIN algorithm_versions v ON v.name = used.name AND v.version = used.version
		JOIN module_versions m ON m.name = used.module AND m.version = used.module_version
		JOIN module_versions same ON same.fingerprint = m.fingerprint AND same.created_at <= v.created_at
		WHERE used.name = $1 AND used.version = $2 AND NOT EXISTS (
			SELECT 1 FROM module_versions old
			JOIN algorithm_modules was ON was.module = old.name AND was.module_version = old.version
			JOIN activations a ON a.name = was.name AND a.version = was.version
			WHERE old.name = m.name AND old.sha256 = m.sha256)`, name, number)
	return slices.Compact(slices.Sorted(slices.Values(append(ofScript, ofModules...)))), err
}
