package review

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
)

// Releases gives the releases, newest first.
func (r *Reviews) Releases(ctx context.Context, paging db.Paging) (db.Page[catalog.Release], error) {
	return catalog.Releases(ctx, r.db, paging)
}

// CurrentRelease is the one that new evaluations use.
func (r *Reviews) CurrentRelease(ctx context.Context) (*catalog.Release, error) {
	return catalog.CurrentRelease(ctx, r.db)
}

// Live is what was in force at a time.
type Live struct {
	At         time.Time      `json:"at"`
	Release    int            `json:"release"`
	Algorithms []Activation   `json:"algorithms"` // in order of name
	Lists      map[string]int `json:"lists"`
}

// LiveAt tells which versions were live at a time, who activated them and who had approved them.
func (r *Reviews) LiveAt(ctx context.Context, at time.Time) (*Live, error) {
	release, err := catalog.ReleaseAt(ctx, r.db, at)
	if err != nil {
		return nil, err
	}
	live := &Live{At: at, Release: release.Number, Lists: release.Lists}
	for _, name := range slices.Sorted(maps.Keys(release.Algorithms)) {
		activation, err := activationIn(ctx, r.db, release, name)
		if err != nil {
			return nil, err
		}
		live.Algorithms = append(live.Algorithms, activation)
	}
	return live, nil
}

// activationIn gives the activation by which one of a release's algorithms came to be live.
func activationIn(ctx context.Context, q db.Querier, release *catalog.Release, name string) (Activation, error) {
	activation, err := db.One[Activation](ctx, q,
		"SELECT * FROM activations WHERE name = $1 AND release <= $2 ORDER BY release DESC LIMIT 1", name, release.Number)
	if err == nil && activation.Release == 0 {
		err = fmt.Errorf("release %d has %s with no record of its activation", release.Number, name)
	}
	return activation, err
}
