package review

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/assay-engine/assay/admin/lists"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/queue"
)

// NewRelease asks for a change to go live.
type NewRelease struct {
	catalog.Changeset
	Consent
}

// Consent is what the caller has seen and accepts.
type Consent struct {
	Confirm  []string `json:"confirm,omitempty" doc:"The lists of the change whose loss of entries you confirm."`
	Expected *int     `json:"expected_release,omitzero" doc:"Refuse unless this release is live."`
}

// ReleasePlan is what a change would do to the live release, and whether the caller may make it.
type ReleasePlan struct {
	Replaces int           `json:"replaces" doc:"The live release."`
	Parts    []PlannedPart `json:"parts" doc:"Without those that are live already."`
	Refusals []string      `json:"refusals" doc:"Those of the parts, and of the whole. With any, nothing goes live."`
	Unfit    string        `json:"unfit,omitempty" doc:"Why the parts do not fit together. It is among the refusals."`
}

// PlannedPart is one part of a change, with where it stands.
type PlannedPart struct {
	Difference
	ApprovedBy []string `json:"approved_by" doc:"For a retirement, who asked for it."`
	Loss       string   `json:"loss,omitempty" doc:"Why a list must be confirmed."`
	Missing    []string `json:"missing" doc:"What a version declares and the server lacks. Runs that ask for it fail."`
	Overtaken  bool     `json:"overtaken" doc:"Another version went live after this one was approved."`
	Refusal    string   `json:"refusal,omitempty"`
}

// Released is the live release once a change has been made.
type Released struct {
	catalog.Release
	Parts []PlannedPart `json:"parts" doc:"What changed. With none, all was live already, and no release was made."`
}

// proposal is a request with the rules of each of its parts.
type proposal struct {
	NewRelease
	versions    []*versionPart
	retirements []*retirementPart
	lists       map[string]*lists.Part
}

func (r *Reviews) propose(ctx context.Context, who auth.Identity, in NewRelease) (*proposal, error) {
	if err := in.Validate(ctx, r.db); err != nil {
		return nil, err
	}
	for i, name := range in.Confirm {
		if in.Lists[name] == 0 {
			return nil, score.Invalid(fmt.Sprintf("confirm[%d]", i), "%.64q is not among the change's lists", name)
		}
	}
	current, err := catalog.CurrentRelease(ctx, r.db)
	if err != nil {
		return nil, err
	}
	// Whoever names the live release has seen the live version of every part.
	seen := func(live int) *int {
		if in.Expected == nil || *in.Expected != current.Number {
			return nil
		}
		return &live
	}
	p := &proposal{NewRelease: in, lists: map[string]*lists.Part{}}
	for _, name := range slices.Sorted(maps.Keys(in.Versions)) {
		p.versions = append(p.versions, &versionPart{
			reviews: r, who: who, name: name, number: in.Versions[name], ofMany: true,
			expected: Expectation{seen(current.Algorithms[name])},
		})
	}
	for _, name := range slices.Sorted(slices.Values(in.Retire)) {
		part := &retirementPart{strict: r.strict, who: who, name: name, approving: true, alone: true}
		p.retirements = append(p.retirements, part)
	}
	for name, version := range in.Lists {
		expected := lists.ListActivation{ExpectedLive: seen(current.Lists[name])}
		p.lists[name], err = r.lists.Part(ctx, who, name, version, slices.Contains(in.Confirm, name), expected)
		if err != nil {
			return nil, err
		}
	}
	return p, nil
}

// parts begins with the proposal itself, for its expectation.
func (p *proposal) parts() []queue.Part {
	parts := []queue.Part{p}
	for _, part := range p.versions {
		parts = append(parts, part)
	}
	for _, part := range p.retirements {
		parts = append(parts, part)
	}
	for _, name := range slices.Sorted(maps.Keys(p.lists)) {
		parts = append(parts, p.lists[name])
	}
	return parts
}

// Allow lets a change that is live already pass, so that a request whose reply was lost can be sent again.
func (p *proposal) Allow(_ context.Context, _ *db.Tx, current *catalog.Release) error {
	if p.Expected != nil && *p.Expected != current.Number && p.Beyond(current).Size() > 0 {
		return fault.Conflict.Errorf("release %d is live, and you expected release %d: "+
			"look at what changed before you go on", current.Number, *p.Expected)
	}
	return nil
}

func (p *proposal) Record(_ context.Context, tx *db.Tx, before, after *catalog.Release) error {
	tx.Audit("release.publish", fmt.Sprint(after.Number), map[string]string{"change": p.Beyond(before).String()})
	return nil
}

// describe tells of the parts that differ from a release, once each has been asked to allow it.
func (p *proposal) describe(
	ctx context.Context, q db.Querier, before *catalog.Release, refusals map[queue.Part]string,
) (described []PlannedPart, err error) {
	add := func(part queue.Part, planned PlannedPart) {
		if planned.Refusal = refusals[part]; planned.From != planned.To {
			described = append(described, planned)
		}
	}
	after := p.After(before)
	for _, part := range p.versions {
		planned := PlannedPart{Difference: Difference{ScriptPart, part.name, before.Algorithms[part.name], part.number}}
		planned.ApprovedBy = approvers(valid(part.candidate.approvals))
		planned.Overtaken = part.candidate.expectedLive() != part.candidate.live
		if planned.Missing, err = missingFor(ctx, q, part.candidate.Version, after.Lists); err != nil {
			return nil, err
		}
		add(part, planned)
	}
	for _, part := range p.retirements {
		planned := PlannedPart{Difference: Difference{ScriptPart, part.name, before.Algorithms[part.name], 0}}
		if part.approved != nil {
			planned.ApprovedBy = []string{part.approved.CreatedBy}
		}
		add(part, planned)
	}
	for _, name := range slices.Sorted(maps.Keys(p.lists)) {
		difference := Difference{ListPart, name, before.Lists[name], p.Lists[name]}
		add(p.lists[name], PlannedPart{Difference: difference, Loss: p.lists[name].Loss()})
	}
	return described, nil
}

// Plan tells what [Reviews.Publish] would do, and changes nothing.
func (r *Reviews) Plan(ctx context.Context, who auth.Identity, in NewRelease) (*ReleasePlan, error) {
	if err := who.Require(auth.Author, auth.Reviewer, auth.Auditor); err != nil {
		return nil, err
	}
	for {
		if plan, err := r.tryPlan(ctx, who, in); !errors.Is(err, lists.ErrLiveChanged) {
			return plan, err
		}
	}
}

func (r *Reviews) tryPlan(ctx context.Context, who auth.Identity, in NewRelease) (*ReleasePlan, error) {
	p, err := r.propose(ctx, who, in)
	if err != nil {
		return nil, err
	}
	plan := new(ReleasePlan)
	err = r.db.Snapshot(ctx, func(tx *db.Tx) error {
		current, err := catalog.CurrentRelease(ctx, tx)
		if err != nil {
			return err
		}
		refusals := map[queue.Part]string{}
		for _, part := range p.parts() {
			switch err := part.Allow(ctx, tx, current); {
			case fault.IsPublic(err):
				refusals[part], plan.Refusals = err.Error(), append(plan.Refusals, err.Error())
			case err != nil:
				return err
			}
		}
		if err := in.After(current).Check(ctx, tx); fault.IsPublic(err) {
			plan.Unfit, plan.Refusals = err.Error(), append(plan.Refusals, err.Error())
		} else if err != nil {
			return err
		}
		plan.Replaces = current.Number
		plan.Parts, err = p.describe(ctx, tx, current, refusals)
		return err
	})
	if err != nil {
		return nil, err
	}
	return plan, nil
}

// Publish makes a change live as one release, so that no company is scored with half of it. Each part is under the
// rules that it would be under alone, and if one is refused, nothing goes live.
func (r *Reviews) Publish(ctx context.Context, who auth.Identity, in NewRelease) (*Released, error) {
	if err := who.RequireStaff(); err != nil {
		return nil, err
	}
	for {
		if released, err := r.tryPublish(ctx, who, in); !errors.Is(err, lists.ErrLiveChanged) {
			return released, err
		}
	}
}

func (r *Reviews) tryPublish(ctx context.Context, who auth.Identity, in NewRelease) (*Released, error) {
	p, err := r.propose(ctx, who, in)
	if err != nil {
		return nil, err
	}
	// A list that loses too much is held back, for a second person to confirm. Publish then gives that refusal.
	for _, part := range p.lists {
		if err := part.Hold(ctx); err != nil && !fault.IsPublic(err) {
			return nil, err
		}
	}
	before, after, err := r.queue.Publish(ctx, who.Actor(), in.Changeset, p.parts()...)
	if err != nil {
		return nil, err
	}
	parts, err := p.describe(ctx, r.db, before, nil)
	return &Released{*after, parts}, err
}

// Undoing gives the change that rolls a release back: each of its parts returns to what it replaced, and all else
// stays as it is now. It refuses if that would also undo a later release.
func (r *Reviews) Undoing(ctx context.Context, number int) (none catalog.Changeset, err error) {
	diff, err := r.CompareReleases(ctx, nil, &number)
	if err != nil {
		return none, err
	}
	current, err := catalog.CurrentRelease(ctx, r.db)
	if err != nil {
		return none, err
	}
	for _, since := range Differences(diff.To, current) {
		overtaken := func(part Difference) bool {
			return part.Kind == since.Kind && part.Name == since.Name && part.From != since.To
		}
		if slices.ContainsFunc(diff.Differences, overtaken) {
			return none, fault.Conflict.Errorf("release %d cannot be rolled back whole, because a later one changed "+
				"a part of it (%s): roll that back first, or name the versions that you want", number, since)
		}
	}
	undo := catalog.Between(diff.To, diff.From)
	if undo.Size() == 0 {
		return none, fault.Conflict.Errorf("release %d replaced nothing that could come back", number)
	}
	return undo, nil
}

// RollBack publishes [Reviews.Undoing].
func (r *Reviews) RollBack(ctx context.Context, who auth.Identity, number int, consent Consent) (*Released, error) {
	current, err := catalog.CurrentRelease(ctx, r.db)
	if err != nil {
		return nil, err
	}
	undo, err := r.Undoing(ctx, number)
	if err != nil {
		return nil, err
	}
	if consent.Expected == nil {
		consent.Expected = &current.Number // or a release made just now would be undone unseen
	}
	return r.Publish(ctx, who, NewRelease{undo, consent})
}
