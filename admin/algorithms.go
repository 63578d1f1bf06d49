package admin

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"strconv"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/store"
)

// Algorithms is the uploading and reading of versions. An upload changes no decision: see [Releases].
type Algorithms struct{ services }

// Upload is a new version.
type Upload struct {
	Source  string `json:"source"`
	Message string `json:"message,omitempty"`
}

const maxMessage = 4096

// Upload stores the next version of the algorithm that the source names.
// The newest version's text gives that version again, and created is then false.
func (a Algorithms) Upload(ctx context.Context, who auth.Identity, upload Upload) (version *store.Version, created bool, err error) {
	if err := who.Require(auth.Author); err != nil {
		return nil, false, err
	}
	if len(upload.Message) > maxMessage {
		return nil, false, score.Invalid("message", "is longer than %d bytes", maxMessage)
	}
	compiled, err := engine.Compile(upload.Source, 0)
	if err != nil {
		return nil, false, err
	}
	err = a.queue.Change(ctx, who.Actor(), func(tx *store.Tx) error {
		newest, err := a.store.Versions().Last(ctx, store.RowsOf(compiled.Name))
		if created = newest == nil || newest.Source != upload.Source; err != nil || !created {
			version = newest
			return err
		}
		version = &store.Version{
			Declaration: compiled.Declaration, Version: 1, Source: upload.Source, SHA256: digest([]byte(upload.Source)),
			Message: upload.Message, CreatedAt: tx.Now, CreatedBy: tx.Actor,
		}
		if newest != nil {
			version.Version = newest.Version + 1
		}
		a.store.Versions().Put(tx, store.RowID(version.Name, version.Version), version)
		a.store.Algorithms().Put(tx, version.Name, &store.Algorithm{Name: version.Name, Description: version.Description, LatestVersion: version.Version})
		tx.Audit("algorithm.upload", version.Name, map[string]string{"version": strconv.Itoa(version.Version), "sha256": version.SHA256})
		return nil
	})
	return version, created, err
}

func digest(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

// Algorithm is an algorithm with the version that is live, which is null if none is.
type Algorithm struct {
	store.Algorithm
	ActiveVersion *int `json:"active_version"`
}

// List gives algorithms in order of name, retired ones too.
func (a Algorithms) List(ctx context.Context, paging store.Paging) (store.Page[Algorithm], error) {
	page, err := a.store.Algorithms().Page(ctx, store.Rows{Paging: paging})
	if err != nil {
		return store.Page[Algorithm]{}, err
	}
	release, err := a.store.CurrentRelease(ctx)
	return store.MapPage(page, func(stored *store.Algorithm) (Algorithm, error) { return algorithmIn(release, stored), err })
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
		algorithm.ActiveVersion = &version
	}
	return algorithm
}

// Versions gives an algorithm's versions, newest first.
func (a Algorithms) Versions(ctx context.Context, name string, paging store.Paging) (store.Page[store.Version], error) {
	if _, err := a.store.Algorithms().Get(ctx, name); err != nil {
		return store.Page[store.Version]{}, err
	}
	return a.store.Versions().Page(ctx, store.Rows{Prefix: store.RowsOf(name), Backward: true, Paging: paging})
}

// Version gives one version.
func (a Algorithms) Version(ctx context.Context, name string, version int) (*store.Version, error) {
	return a.store.Versions().Get(ctx, store.RowID(name, version))
}
