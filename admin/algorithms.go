package admin

import (
	"context"
	"crypto/sha256"
	"encoding/hex"

	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/store"
)

// Algorithms is the reading of versions, and in upload.go their making. An upload changes no decision: see [Releases].
type Algorithms struct{ services }

func digest(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

// Algorithm is an algorithm with the version that is live, which is null if none is.
type Algorithm struct {
	store.Algorithm
	LiveVersion *int `json:"live_version"`
}

// List gives algorithms in order of name, retired ones too.
func (a Algorithms) List(ctx context.Context, paging db.Paging) (db.Page[Algorithm], error) {
	page, err := a.store.Algorithms().Page(ctx, store.Rows{Paging: paging})
	if err != nil {
		return db.Page[Algorithm]{}, err
	}
	release, err := a.store.CurrentRelease(ctx)
	return db.MapPage(page, func(stored *store.Algorithm) (Algorithm, error) { return algorithmIn(release, stored), err })
}

// Get gives one algorithm.
func (a Algorithms) Get(ctx context.Context, name string) (Algorithm, error) {
	stored, err := a.store.Algorithms().Get(ctx, name)
	if err != nil {
		return Algorithm{}, err
	}
	release, err := a.store.CurrentRelease(ctx)
	return algorithmIn(release, stored), err
}

func algorithmIn(release *store.Release, stored *store.Algorithm) Algorithm {
	algorithm := Algorithm{Algorithm: *stored}
	if version, live := release.Algorithms[stored.Name]; live {
		algorithm.LiveVersion = &version
	}
	return algorithm
}

// Versions gives an algorithm's versions, newest first, without their sources.
func (a Algorithms) Versions(ctx context.Context, name string, paging db.Paging) (db.Page[store.Version], error) {
	if _, err := a.store.Algorithms().Get(ctx, name); err != nil {
		return db.Page[store.Version]{}, err
	}
	page, err := a.store.Versions().Page(ctx, store.Rows{Prefix: store.RowsOf(name), Backward: true, Paging: paging})
	for i := range page.Items {
		page.Items[i].Source = ""
	}
	return page, err
}

// Version gives one version.
func (a Algorithms) Version(ctx context.Context, name string, version int) (*store.Version, error) {
	return a.store.Versions().Get(ctx, store.RowID(name, version))
}

// Tests gives a version's test file, with its report and coverage.
func (a Algorithms) Tests(ctx context.Context, name string, version int) (*store.Tests, error) {
	if _, err := a.Version(ctx, name, version); err != nil {
		return nil, err
	}
	return a.store.Tests().Get(ctx, store.RowID(name, version))
}

// versionFor reads a version for an author or a reviewer.
func (s services) versionFor(ctx context.Context, who auth.Identity, name string, number int) (*store.Version, error) {
	if err := requireStaff(who); err != nil {
		return nil, err
	}
	return s.store.Versions().Get(ctx, store.RowID(name, number))
}

func requireStaff(who auth.Identity) error { return who.Require(auth.Author, auth.Reviewer) }
