package queue

import (
	"context"

	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
)

// Part is one part of a release, with the rules of the feature that owns it: a version, a retirement or a list.
type Part interface {
	// Allow refuses the part, or lets it through. It writes nothing, and is asked more than once.
	Allow(ctx context.Context, tx *db.Tx, current *catalog.Release) error

	// Record writes what the part's feature keeps of it, with its audit entry. A part that was live already has none.
	Record(ctx context.Context, tx *db.Tx, before, after *catalog.Release) error
}

// ReleaseHook does what a new release calls for, in the change that makes it. An error undoes the release.
type ReleaseHook func(ctx context.Context, tx *db.Tx, before, after *catalog.Release) error

// OnRelease adds a hook. Call it while the process is set up.
func (q *Queue) OnRelease(hook ReleaseHook) { q.releaseHooks = append(q.releaseHooks, hook) }

// Publish is the one way in which anything goes live: all parts of a change in one release, or none of them.
// It returns once every process is bound to that release. A change that is live already makes none, and after is
// then the same as before.
func (q *Queue) Publish(
	ctx context.Context, actor string, change catalog.Changeset, parts ...Part,
) (before, after *catalog.Release, err error) {
	// Asked first too, so that a refusal is quick, and nobody sets off the preparation who may not release.
	err = q.DB.Snapshot(ctx, func(tx *db.Tx) (err error) {
		if before, err = catalog.CurrentRelease(ctx, tx); err != nil {
			return err
		}
		return allow(ctx, tx, before, parts)
	})
	if err != nil {
		return nil, nil, err
	}
	if err := q.prepareRelease(ctx, change.Beyond(before)); err != nil {
		return nil, nil, err
	}
	err = q.Catalog.Change(ctx, actor, func(tx *db.Tx, current *catalog.Release) (err error) {
		before, after = current, current
		if err := allow(ctx, tx, current, parts); err != nil {
			return err
		}
		if change.Beyond(current).Size() > 0 {
			after, err = q.addRelease(ctx, tx, current, change, parts)
		}
		return err
	})
	return before, after, err
}

// prepareRelease does the slow work that must come before a change goes live. It holds no transaction.
func (q *Queue) prepareRelease(ctx context.Context, change catalog.Changeset) error {
	if err := q.prepareFields(ctx, change); err != nil {
		return err
	}
	for name, version := range change.Lists {
		if err := q.PrepareList(ctx, name, version); err != nil {
			return err
		}
	}
	return nil
}

// allow gives the refusals of all parts, so that they can be mended at once.
func allow(ctx context.Context, tx *db.Tx, current *catalog.Release, parts []Part) error {
	var refusals []error
	for _, part := range parts {
		switch err := part.Allow(ctx, tx, current); {
		case fault.IsPublic(err):
			refusals = append(refusals, err)
		case err != nil:
			return err
		}
	}
	return fault.Join(refusals)
}

func (q *Queue) addRelease(
	ctx context.Context, tx *db.Tx, before *catalog.Release, change catalog.Changeset, parts []Part,
) (*catalog.Release, error) {
	after, err := catalog.AddRelease(tx, before, change.ApplyTo)
	if err != nil {
		return nil, err
	}
	for _, part := range parts {
		if err := part.Record(ctx, tx, before, after); err != nil {
			return nil, err
		}
	}
	for _, hook := range q.releaseHooks {
		if err := hook(ctx, tx, before, after); err != nil {
			return nil, err
		}
	}
	return after, nil
}
