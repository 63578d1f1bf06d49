// Package algorithms is the writing of algorithms. Nothing here changes a decision: package review makes versions live.
//
//   - algorithms.go reads versions, upload.go makes them, and tests.go keeps their test files.
//   - modules.go keeps the code that they share.
//   - diffs.go compares two versions, and find.go finds those with some content.
//   - drafts.go runs a script that has not been uploaded, and explanations.go replays a decision with a trace.
package algorithms

import (
	"context"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/queue"
)

// Algorithms is safe for concurrent use.
type Algorithms struct{ queue *queue.Queue }

// New sets up the feature.
func New(q *queue.Queue) *Algorithms { return &Algorithms{q} }

// Algorithm is a name that has versions.
type Algorithm struct {
	Name          string           `json:"name"`
	Kind          score.ScriptKind `json:"kind"`
	Description   string           `json:"description"` // of the newest version
	LatestVersion int              `json:"latest_version"`
	LiveVersion   *int             `json:"live_version"` // null if none is live
}

const selectAlgorithms = `SELECT name, kind, description, version AS latest_version FROM algorithm_versions v
	WHERE version = (SELECT max(version) FROM algorithm_versions WHERE name = v.name) `

// List gives algorithms in order of name, retired ones too.
func (a *Algorithms) List(ctx context.Context, paging db.Paging) (db.Page[Algorithm], error) {
	release, err := catalog.CurrentRelease(ctx, a.queue.DB)
	if err != nil {
		return db.Page[Algorithm]{}, err
	}
	page, err := db.PageOf(ctx, a.queue.DB, paging, func(algorithm *Algorithm) string { return algorithm.Name },
		selectAlgorithms+"AND name > $1 ORDER BY name", paging.Cursor)
	for i := range page.Items {
		page.Items[i].setLive(release)
	}
	return page, err
}

// Get gives one algorithm.
func (a *Algorithms) Get(ctx context.Context, name string) (Algorithm, error) {
	release, err := catalog.CurrentRelease(ctx, a.queue.DB)
	if err != nil {
		return Algorithm{}, err
	}
	algorithm, err := db.Find[Algorithm](ctx, a.queue.DB, selectAlgorithms+"AND name = $1", name)
	if err != nil {
		return Algorithm{}, err
	}
	if algorithm == nil {
		return Algorithm{}, fault.NotFound.Errorf("there is no algorithm %q", name)
	}
	algorithm.setLive(release)
	return *algorithm, nil
}

func (a *Algorithm) setLive(release *catalog.Release) {
	if version, live := release.Algorithms[a.Name]; live {
		a.LiveVersion = &version
	}
}

// Versions gives an algorithm's versions, newest first, without their sources.
func (a *Algorithms) Versions(ctx context.Context, name string, paging db.Paging) (db.Page[catalog.Version], error) {
	if _, err := a.Get(ctx, name); err != nil {
		return db.Page[catalog.Version]{}, err
	}
	return catalog.Versions(ctx, a.queue.DB, name, paging)
}

// Version gives one version.
func (a *Algorithms) Version(ctx context.Context, name string, number int) (*catalog.Version, error) {
	return catalog.GetVersion(ctx, a.queue.DB, name, number)
}
