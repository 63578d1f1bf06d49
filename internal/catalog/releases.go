package catalog

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
)

// Release is the numbered, unchanging set of versions that were live together. Release 0 is empty, and has no row.
type Release struct {
	Number     int            `json:"number"`
	CreatedAt  time.Time      `json:"created_at"`
	CreatedBy  string         `json:"created_by"`
	Algorithms map[string]int `json:"algorithms"` // and policies
	Lists      map[string]int `json:"lists"`
}

// CurrentRelease is the one that new evaluations use.
func CurrentRelease(ctx context.Context, q db.Querier) (*Release, error) {
	release, err := db.One[Release](ctx, q, "SELECT * FROM releases ORDER BY number DESC LIMIT 1")
	return &release, err
}

// GetRelease reads a release by its number.
func GetRelease(ctx context.Context, q db.Querier, number int) (*Release, error) {
	release, err := db.One[Release](ctx, q, "SELECT * FROM releases WHERE number = $1", number)
	if err == nil && release.Number != number {
		return nil, fault.NotFound.Errorf("there is no release %d", number)
	}
	return &release, err
}

// ReleaseAt is the release that was current at a time.
func ReleaseAt(ctx context.Context, q db.Querier, at time.Time) (*Release, error) {
	release, err := db.One[Release](ctx, q,
		"SELECT * FROM releases WHERE created_at <= $1 ORDER BY number DESC LIMIT 1", at)
	return &release, err
}

// Releases gives every release there has been, newest first.
func Releases(ctx context.Context, q db.Querier, paging db.Paging) (db.Page[Release], error) {
	before, err := paging.Before()
	if err != nil {
		return db.Page[Release]{}, err
	}
	return db.PageOf(ctx, q, paging, func(release *Release) string { return strconv.Itoa(release.Number) },
		"SELECT * FROM releases WHERE number < $1 ORDER BY number DESC", before)
}

// AddRelease stores the successor of the current release, as edit leaves it. Call it in [Catalog.Change].
func AddRelease(tx *db.Tx, current *Release, edit func(*Release)) (*Release, error) {
	next := &Release{
		Number: current.Number + 1, CreatedAt: current.NotBefore(tx.Now), CreatedBy: tx.Actor,
		Algorithms: map[string]int{}, Lists: map[string]int{},
	}
	maps.Copy(next.Algorithms, current.Algorithms)
	maps.Copy(next.Lists, current.Lists)
	edit(next)
	if err := next.Check(context.Background(), tx); err != nil {
		return nil, err
	}
	if err := next.checkKinds(context.Background(), tx, current); err != nil {
		return nil, err
	}
	return next, tx.Insert("releases", next)
}

// checkKinds refuses a version that turns a live algorithm into a policy, or the reverse. That would retire it
// without the approval that a retirement needs.
func (r *Release) checkKinds(ctx context.Context, q db.Querier, before *Release) error {
	for name, version := range r.Algorithms {
		if before.Algorithms[name] == 0 || before.Algorithms[name] == version {
			continue
		}
		both, err := db.All[Version](ctx, q, "SELECT "+versionSummary+
			" FROM algorithm_versions WHERE name = $1 AND version IN ($2, $3)", name, before.Algorithms[name], version)
		if err != nil {
			return err
		}
		if len(both) == 2 && both[0].IsPolicy() != both[1].IsPolicy() {
			return fault.Conflict.Errorf("of versions %d and %d of %s, one is an algorithm and the other a policy: "+
				"give the new one another name, or retire the live one first", before.Algorithms[name], version, name)
		}
	}
	return nil
}

// Check refuses a release in which a policy names an algorithm that the release lacks.
func (r *Release) Check(ctx context.Context, q db.Querier) error {
	declared, err := r.Declarations(ctx, q)
	if err != nil {
		return err
	}
	if err := engine.CheckPolicies(declared); err != nil {
		return fault.Conflict.Errorf("%v", err)
	}
	return nil
}

// Declarations gives those of the release's algorithms and policies, in order of name.
func (r *Release) Declarations(ctx context.Context, q db.Querier) (declared []score.Declaration, err error) {
	for _, name := range slices.Sorted(maps.Keys(r.Algorithms)) {
		version, err := db.One[Version](ctx, q,
			"SELECT "+versionSummary+" FROM algorithm_versions WHERE name = $1 AND version = $2", name, r.Algorithms[name])
		if err != nil {
			return nil, err
		}
		declared = append(declared, version.Declaration)
	}
	return declared, nil
}

// NotBefore keeps what follows a release in order, even if the clock of the process that made it is ahead.
func (r *Release) NotBefore(now time.Time) time.Time {
	if now.Before(r.CreatedAt) {
		return r.CreatedAt
	}
	return now
}
