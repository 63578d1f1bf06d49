package lists

import (
	"context"
	"errors"

	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
)

// ErrLiveChanged says that a [Part] was measured against a version that is no longer live. Make the part again.
var ErrLiveChanged = errors.New("another version went live meanwhile")

// Part is a list's version as a part of a release.
type Part struct {
	request
	lists *Lists
	live  int
	loss  string // against the live version, if that is enough to hold it back
	role  error  // the caller's lack of one

	inRelease bool // which may have other parts
}

// Part is [Lists.Activate], or with confirm [Lists.Confirm], for a release that may have other parts.
func (l *Lists) Part(
	ctx context.Context, who auth.Identity, name string, version int, confirm bool, in ListActivation,
) (*Part, error) {
	r, role := request{name, version, who.Actor(), who.Actor(), "list.activate", in, nil}, auth.Admin
	if confirm {
		r.action, r.confirmer, role = "list.confirm", &who, auth.Reviewer
	}
	part, err := l.partOf(ctx, r)
	if err != nil {
		return nil, err
	}
	part.inRelease = true
	if !who.Has(role) {
		part.role = fault.Forbidden.Errorf("making version %d of the list %s live needs the role %s",
			version, name, auth.Allowed([]auth.Role{role}, " or "))
	}
	return part, nil
}

// partOf works out the loss, which takes too long to be done in a change.
func (l *Lists) partOf(ctx context.Context, r request) (part *Part, err error) {
	part = &Part{request: r, lists: l}
	if part.live, err = liveVersion(ctx, l.queue.DB, r.name); err != nil {
		return nil, err
	}
	version, err := l.Version(ctx, r.name, r.version)
	if err != nil {
		return nil, err
	}
	if part.live != r.version {
		part.loss, err = l.lossOf(ctx, version, part.live)
	}
	return part, err
}

// Loss says why the version needs to be confirmed, or is empty.
func (p *Part) Loss() string { return p.loss }

func (p *Part) isHeld() bool { return p.loss != "" && p.confirmer == nil }

func (p *Part) heldError() error {
	return &HeldError{p.name, p.version, p.loss, p.lists.requireReview, p.inRelease}
}

// Allow gives a [*HeldError] for a loss that nobody confirms.
func (p *Part) Allow(ctx context.Context, tx *db.Tx, current *catalog.Release) error {
	if _, err := p.check(ctx, tx, current); err != nil {
		return err
	}
	if p.isHeld() {
		return p.heldError()
	}
	return nil
}

// check reads the version anew, since its hold may have changed.
func (p *Part) check(ctx context.Context, tx *db.Tx, current *catalog.Release) (*ListVersion, error) {
	if current.Lists[p.name] != p.live {
		return nil, ErrLiveChanged
	}
	version, err := getVersion(ctx, tx, p.name, p.version)
	if err != nil || p.live == p.version {
		return version, err
	}
	if p.role != nil {
		return nil, p.role
	}
	return version, p.lists.allow(p.request, version, p.live, p.loss)
}

// Hold puts a version that loses too much among those that wait to be confirmed, and gives a [*HeldError].
// It does nothing to any other.
func (p *Part) Hold(ctx context.Context) error {
	if !p.isHeld() {
		return nil
	}
	err := p.lists.queue.Catalog.Change(ctx, p.actor, func(tx *db.Tx, current *catalog.Release) error {
		version, err := p.check(ctx, tx, current)
		if err != nil {
			return err
		}
		return hold(ctx, tx, version, ListHold{Reason: p.loss, Against: p.live, By: p.by, At: tx.Now})
	})
	if err != nil {
		return err
	}
	return p.heldError()
}

// Record marks the version as live, and the one before as replaced.
func (p *Part) Record(ctx context.Context, tx *db.Tx, before, after *catalog.Release) error {
	if p.live == p.version {
		return nil
	}
	version, err := getVersion(ctx, tx, p.name, p.version)
	if err != nil {
		return err
	}
	return goLive(tx, before, after, version, p.action, p.loss)
}
