package review

import (
	"context"
	"slices"

	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
)

// authorsOf names the people who may not approve a version: the [catalog.Authors] of the whole, and whoever had
// uploaded the logic of one of its files. A file that has been live no longer counts, having had its review.
// Otherwise the author of a much-used module could never approve anything.
func authorsOf(ctx context.Context, q db.Querier, name string, number int) ([]string, error) {
	ofWhole, err := catalog.Authors(ctx, q, name, number)
	if err != nil {
		return nil, err
	}
	ofScript, err := db.All[string](ctx, q, `
		SELECT same.created_by
		FROM algorithm_versions v JOIN algorithm_versions same ON same.own_logic = v.own_logic
		WHERE v.name = $1 AND v.version = $2 AND same.fingerprint <> v.fingerprint AND same.created_at <= v.created_at
			AND NOT EXISTS (
				SELECT 1 FROM algorithm_versions old JOIN activations a ON a.name = old.name AND a.version = old.version
				WHERE old.name = v.name AND old.own_logic = v.own_logic)`, name, number)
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
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(ofWhole, ofScript, ofModules)))), err
}
