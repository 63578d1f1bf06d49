package admin

import (
	"context"
	"fmt"
	"strconv"

	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/store"
)

// Releases decides which versions are live. Work in flight keeps the release that it was accepted under.
type Releases struct{ services }

// Activation is the outcome of making a version live.
type Activation struct {
	Name    string `json:"name"`
	Version int    `json:"version"`
	Release int    `json:"release"`

	// Missing names what the version declares and the server lacks. Runs that ask for it will fail.
	Missing []string `json:"missing"`
}

// Activate makes a version live, which is also how to roll back. Every later submission, on any process, uses it.
func (r Releases) Activate(ctx context.Context, who auth.Identity, name string, number int) (*Activation, error) {
	if err := who.Require(auth.Admin); err != nil {
		return nil, err
	}
	version, err := r.store.Versions().Get(ctx, store.RowID(name, number))
	if err != nil {
		return nil, err
	}
	activation := &Activation{Name: name, Version: number}
	return activation, r.release(ctx, who, func(tx *store.Tx, release *store.Release) error {
		if release.Algorithms[name] != number {
			release = r.store.AddRelease(tx, release, func(next *store.Release) { next.Algorithms[name] = number })
			tx.Audit("algorithm.activate", name, map[string]string{"version": strconv.Itoa(number), "release": strconv.Itoa(release.Number)})
		}
		activation.Release = release.Number
		activation.Missing, err = r.missing(ctx, version, release)
		return err
	})
}

func (r Releases) missing(ctx context.Context, version *store.Version, release *store.Release) (missing []string, err error) {
	for _, name := range version.Lists {
		if release.Lists[name] == 0 {
			missing = append(missing, fmt.Sprintf("list %q", name))
		}
	}
	for _, name := range version.Sources {
		config, err := r.store.Sources().Find(ctx, name)
		if err != nil {
			return nil, err
		}
		if config == nil {
			missing = append(missing, fmt.Sprintf("source %q", name))
		}
	}
	return missing, nil
}

// Retire takes an algorithm out of use. Its versions stay, and its past decisions still replay.
func (r Releases) Retire(ctx context.Context, who auth.Identity, name string) error {
	if err := who.Require(auth.Admin); err != nil {
		return err
	}
	if _, err := r.store.Algorithms().Get(ctx, name); err != nil {
		return err
	}
	return r.release(ctx, who, func(tx *store.Tx, current *store.Release) error {
		if version, live := current.Algorithms[name]; live {
			next := r.store.AddRelease(tx, current, func(next *store.Release) { delete(next.Algorithms, name) })
			tx.Audit("algorithm.retire", name, map[string]string{"version": strconv.Itoa(version), "release": strconv.Itoa(next.Number)})
		}
		return nil
	})
}

// List gives the releases, newest first.
func (r Releases) List(ctx context.Context, paging store.Paging) (store.Page[store.Release], error) {
	return r.store.Releases().Page(ctx, store.Rows{Backward: true, Paging: paging})
}

// release makes a change that may add a release, and returns once every process is bound to the newest.
func (s services) release(ctx context.Context, who auth.Identity, decide func(tx *store.Tx, current *store.Release) error) error {
	err := s.queue.Change(ctx, who.Actor(), func(tx *store.Tx) error {
		current, err := s.store.CurrentRelease(ctx)
		if err != nil {
			return err
		}
		return decide(tx, current)
	})
	if err != nil {
		return err
	}
	return s.catalog.Refresh(ctx)
}
