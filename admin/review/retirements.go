package review

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/assay-engine/assay/admin/access"
	"github.com/assay-engine/assay/admin/notifications"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
)

// Retire takes an algorithm out of use. Its versions stay, and its past decisions still replay.
// Where review is required, only [Reviews.ApproveRetirement] does that.
func (r *Reviews) Retire(ctx context.Context, who auth.Identity, name string) error {
	if err := who.Require(auth.Admin); err != nil {
		return err
	}
	return r.retire(ctx, &retirementPart{strict: r.strict, who: who, name: name, alone: true})
}

func (r *Reviews) retire(ctx context.Context, part *retirementPart) error {
	_, _, err := r.queue.Publish(ctx, part.who.Actor(), catalog.Changeset{Retire: []string{part.name}}, part)
	return err
}

// retirementPart is a retirement as a part of a release. It comes about in one of two ways: the caller approves
// another person's request, or an admin acts alone where that is allowed.
type retirementPart struct {
	strict           bool
	who              auth.Identity
	name             string
	approving, alone bool // the ways that the caller means

	approved *Request // as Allow last found it; nil if the caller acts alone
}

func (p *retirementPart) Allow(ctx context.Context, tx *db.Tx, current *catalog.Release) error {
	p.approved = nil
	if p.alone && current.Algorithms[p.name] == 0 {
		return catalog.CheckExists(ctx, tx, p.name)
	}
	mayActAlone := p.alone && !p.strict && p.who.Has(auth.Admin)
	if p.approving {
		switch err := p.approve(ctx, tx); {
		case !p.alone || !fault.IsPublic(err):
			return err
		case !mayActAlone && !fault.NotFound.Is(err):
			return err
		}
	}
	switch {
	case mayActAlone:
		return nil
	case !p.strict:
		return fault.Forbidden.Errorf("retiring %s needs the role admin", p.name)
	}
	return fault.Forbidden.Errorf("retiring %s needs a second person: request it, with "+
		"assay retire %[1]s --request or POST /admin/algorithms/%[1]s/retirement_request, for a reviewer to approve", p.name)
}

func (p *retirementPart) approve(ctx context.Context, tx *db.Tx) error {
	request, err := findRetirement(ctx, tx, p.name)
	if err != nil {
		return err
	}
	if request == nil {
		return fault.NotFound.Errorf("there is no open request to retire %q", p.name)
	}
	if err := request.mayApproveRetirement(p.who); err != nil {
		return err
	}
	if err := checkStillAdmin(ctx, tx, request.CreatedBy); err != nil {
		return err
	}
	p.approved = request
	return nil
}

func (p *retirementPart) Record(ctx context.Context, tx *db.Tx, before, after *catalog.Release) error {
	version := before.Algorithms[p.name]
	if version == 0 {
		return nil
	}
	details := map[string]string{
		"version": strconv.Itoa(version), "release": strconv.Itoa(after.Number), "review": "unreviewed",
	}
	if request := p.approved; request != nil {
		details["review"], details["requested_by"], details["approved_by"] = "approved", request.CreatedBy, tx.Actor
		notice := notifications.Notice{Kind: notifications.Retired, Name: p.name, Version: version}
		if err := notifications.Notify(ctx, tx, notice, request.CreatedBy); err != nil {
			return err
		}
	}
	tx.Audit("algorithm.retire", p.name, details)
	return closeRetirement(tx, p.name)
}

// RequestRetirement asks for a second person's consent to retiring an algorithm, which runs on meanwhile.
// Asking again tells only those who were not yet asked.
func (r *Reviews) RequestRetirement(
	ctx context.Context, who auth.Identity, name string, ask NewReviewRequest,
) (request *Request, err error) {
	if err := who.Require(auth.Admin); err != nil {
		return nil, err
	}
	if err := checkNote(ask.Note); err != nil {
		return nil, err
	}
	err = r.db.Change(ctx, who.Actor(), func(tx *db.Tx) error {
		if request, err = openRetirement(ctx, tx, name); err != nil {
			return err
		}
		added, err := request.extend(ctx, tx, ask, request.mayApproveRetirement)
		if err != nil {
			return err
		}
		if err := tx.Put("retirement_requests", "name", request); err != nil {
			return err
		}
		tx.Audit("retirement.request", name, map[string]string{"version": strconv.Itoa(request.Version)})
		notice := notifications.Notice{Kind: notifications.RetirementRequested, Name: name, Version: request.Version}
		return notifications.Notify(ctx, tx, notice, added...)
	})
	return request, err
}

// openRetirement gives the request that is open, or else a new one.
func openRetirement(ctx context.Context, tx *db.Tx, name string) (*Request, error) {
	open, err := findRetirement(ctx, tx, name)
	if err != nil {
		return nil, err
	}
	current, err := catalog.CurrentRelease(ctx, tx)
	if err != nil {
		return nil, err
	}
	live := current.Algorithms[name]
	if live == 0 {
		if err := catalog.CheckExists(ctx, tx, name); err != nil {
			return nil, err
		}
		return nil, fault.Conflict.Errorf("no version of %s is live, so there is nothing to retire", name)
	}
	return cmp.Or(open, &Request{Name: name, Version: live, CreatedBy: tx.Actor, CreatedAt: tx.Now}), nil
}

func (r *Request) mayApproveRetirement(who auth.Identity) error {
	if who.Actor() == r.CreatedBy {
		return fault.Forbidden.Errorf("you asked to retire %s, so another person must approve that", r.Name)
	}
	if !who.Has(auth.Reviewer) {
		return fault.Forbidden.Errorf("approving the retirement of %s needs the role reviewer or admin", r.Name)
	}
	return nil
}

// ApproveRetirement retires an algorithm that another person, who is still an admin, has asked to retire.
func (r *Reviews) ApproveRetirement(ctx context.Context, who auth.Identity, name string) error {
	if err := who.Require(auth.Reviewer); err != nil {
		return err
	}
	return r.retire(ctx, &retirementPart{strict: r.strict, who: who, name: name, approving: true})
}

func checkStillAdmin(ctx context.Context, tx *db.Tx, name string) error {
	users, err := access.Users(ctx, tx)
	if err != nil {
		return err
	}
	isThatAdmin := func(user access.User) bool { return user.Name == name && slices.Contains(user.Roles, auth.Admin) }
	if !slices.ContainsFunc(users, isThatAdmin) {
		return fault.Conflict.Errorf("%s is no longer an admin: withdraw the request, and let an admin ask again", name)
	}
	return nil
}

// WithdrawRetirement takes back or turns down a request to retire an algorithm.
func (r *Reviews) WithdrawRetirement(ctx context.Context, who auth.Identity, name string) error {
	if err := who.Require(auth.Reviewer); err != nil {
		return err
	}
	return r.db.Change(ctx, who.Actor(), func(tx *db.Tx) error {
		request, err := findRetirement(ctx, tx, name)
		if err != nil {
			return err
		}
		if request == nil {
			return catalog.CheckExists(ctx, tx, name)
		}
		tx.Audit("retirement.withdraw", name, map[string]string{"version": strconv.Itoa(request.Version)})
		return closeRetirement(tx, name)
	})
}

// AwaitingRetirement lists the open requests to retire, in order of name.
func (r *Reviews) AwaitingRetirement(ctx context.Context, paging db.Paging) (db.Page[Request], error) {
	return r.requestsIn(ctx, "retirement_requests", paging)
}

// Required reports whether even an admin needs a second person.
func (r *Reviews) Required() bool { return r.strict }

func findRetirement(ctx context.Context, q db.Querier, name string) (*Request, error) {
	return db.Find[Request](ctx, q, "SELECT * FROM retirement_requests WHERE name = $1", name)
}

func closeRetirement(tx *db.Tx, name string) error {
	return tx.Exec("DELETE FROM retirement_requests WHERE name = $1", name)
}
