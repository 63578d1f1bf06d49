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

// Difference is one algorithm, policy or list that has another version in one release than in another.
type Difference struct {
	Kind PartKind `json:"kind"`
	Name string   `json:"name"`
	From int      `json:"from" doc:"The version before; 0 for none."`
	To   int      `json:"to" doc:"The version after; 0 for none."`
}

// PartKind tells a script from a list, which may have the same name.
type PartKind string

// A script is an algorithm or a policy.
const (
	ScriptPart PartKind = "script"
	ListPart   PartKind = "list"
)

// String reads as "age v1 → v2", or "list sanctions none → v1".
func (d Difference) String() string {
	label := func(version int) string {
		if version == 0 {
			return "none"
		}
		return fmt.Sprint("v", version)
	}
	name := d.Name
	if d.Kind == ListPart {
		name = "list " + name
	}
	return fmt.Sprintf("%s %s → %s", name, label(d.From), label(d.To))
}

// Differences compares two releases: scripts first, and then lists, each in order of name.
func Differences(from, to *catalog.Release) []Difference {
	return append(differences(ScriptPart, from.Algorithms, to.Algorithms), differences(ListPart, from.Lists, to.Lists)...)
}

func differences(kind PartKind, from, to map[string]int) (all []Difference) {
	names := slices.AppendSeq(slices.Collect(maps.Keys(from)), maps.Keys(to))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if from[name] != to[name] {
			all = append(all, Difference{kind, name, from[name], to[name]})
		}
	}
	return all
}

// ReleaseDiff compares two releases.
type ReleaseDiff struct {
	From        *catalog.Release  `json:"from"`
	To          *catalog.Release  `json:"to"`
	Differences []Difference      `json:"differences"`
	Change      catalog.Changeset `json:"change" doc:"What makes the second of the first."`
}

// CompareReleases takes nil for the current release as to, and for the one before to as from.
func (r *Reviews) CompareReleases(ctx context.Context, from, to *int) (diff *ReleaseDiff, err error) {
	diff = new(ReleaseDiff)
	if to == nil {
		diff.To, err = catalog.CurrentRelease(ctx, r.db)
	} else {
		diff.To, err = catalog.GetRelease(ctx, r.db, *to)
	}
	if err != nil {
		return nil, err
	}
	if from == nil {
		from = new(max(diff.To.Number-1, 0))
	}
	if diff.From, err = catalog.GetRelease(ctx, r.db, *from); err != nil {
		return nil, err
	}
	diff.Differences, diff.Change = Differences(diff.From, diff.To), catalog.Between(diff.From, diff.To)
	return diff, nil
}
