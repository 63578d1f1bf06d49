package admin

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/store"
)

// Releases decides which versions are live. Work in flight keeps the release that it was accepted under.
type Releases struct{ services }

// Activation is the outcome of making a version live. Activating the live version changes nothing, and replaces itself.
type Activation struct {
	store.Activation

	// Missing names what the version declares and the server lacks. Runs that ask for it will fail.
	Missing []string `json:"missing"`
}

// Expectation keeps a person from acting on a state of affairs that someone else has just changed.
type Expectation struct {
	// Live is the version that the caller believes to be live, or 0 for none. Nil expects nothing.
	Live *int `json:"expected_version,omitzero"`
}

func (e Expectation) check(name string, live int) error {
	if e.Live != nil && *e.Live != live {
		return fault.Conflict.Errorf("%s of %s is live, and you expected %s: look at what changed before you go on", versionName(live), name, versionName(*e.Live))
	}
	return nil
}

func versionName(number int) string {
	if number == 0 {
		return "no version"
	}
	return "version " + strconv.Itoa(number)
}

// Activate makes a version live, which is also how to roll back. Every later submission, on any process, uses it.
func (r Releases) Activate(ctx context.Context, who auth.Identity, name string, number int, expected Expectation) (*Activation, error) {
	version, err := r.versionFor(ctx, who, name, number)
	if err != nil {
		return nil, err
	}
	activation := new(Activation)
	return activation, r.release(ctx, who, func(tx *store.Tx, release *store.Release) error {
		review, err := r.review(ctx, name, number)
		if err != nil {
			return err
		}
		live := release.Algorithms[name]
		if err := cmp.Or(r.mayActivate(who, version, review), expected.check(name, live), checkFresh(version, review, live, expected)); err != nil {
			return err
		}
		if activation.Missing, err = r.missing(ctx, version, release); err != nil {
			return err
		}
		if live == number {
			return r.repeat(ctx, &activation.Activation, release, name)
		}
		next := r.store.AddRelease(tx, release, func(next *store.Release) { next.Algorithms[name] = number })
		activation.Activation = store.Activation{
			Name: name, Version: number, Release: next.Number, Replaced: live, ActivatedAt: next.CreatedAt, ActivatedBy: tx.Actor,
			ApprovedBy: approvers(version, review), Rollback: review.FirstLiveAt != nil,
		}
		r.record(tx, &activation.Activation, review)
		return r.endShadow(ctx, tx, name, number)
	})
}

// repeat answers the activation of the live version with the one that made it live.
func (r Releases) repeat(ctx context.Context, reply *store.Activation, release *store.Release, name string) error {
	earlier, err := r.store.ActivationIn(ctx, release, name)
	if err == nil {
		*reply = *earlier
		reply.Release, reply.Replaced = release.Number, earlier.Version
	}
	return err
}

// mayActivate is the rule of review.
func (s services) mayActivate(who auth.Identity, version *store.Version, review *store.Review) error {
	switch {
	case version.Tests.Failed > 0:
		return errTestsFail(version)
	case review.FirstLiveAt != nil, len(approvers(version, review)) > 0, who.Has(auth.Admin) && !s.policy.RequireReview:
		return nil
	}
	return fault.Forbidden.Errorf("version %d of %s needs the approval of a reviewer other than its author, %s", version.Version, version.Name, version.CreatedBy)
}

// checkFresh keeps a version from undoing, unnoticed, one that went live after it was approved.
func checkFresh(version *store.Version, review *store.Review, live int, expected Expectation) error {
	against := expectedLive(review, live)
	if expected.Live != nil || against == live {
		return nil
	}
	return fault.Conflict.Errorf("version %d of %s was approved while %s was live, and now %s is: compare them, then send expected_version %d",
		version.Version, version.Name, versionName(against), versionName(live), live)
}

func (r Releases) record(tx *store.Tx, activation *store.Activation, review *store.Review) {
	row := store.RowID(activation.Name, activation.Version)
	review.FirstLiveAt = cmp.Or(review.FirstLiveAt, &tx.Now)
	r.store.Reviews().Put(tx, row, review)
	r.store.ReviewRequests().Delete(tx, row)
	r.store.Activations().Put(tx, store.RowID(activation.Name, activation.Release), activation)

	details := map[string]string{
		"version": strconv.Itoa(activation.Version), "release": strconv.Itoa(activation.Release),
		"replaced_version": strconv.Itoa(activation.Replaced), "review": "unreviewed",
	}
	if len(activation.ApprovedBy) > 0 {
		details["review"], details["approved_by"] = "approved", strings.Join(activation.ApprovedBy, " ")
	}
	if activation.Rollback {
		details["rollback"] = "true"
	}
	tx.Audit("algorithm.activate", activation.Name, details)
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
func (r Releases) List(ctx context.Context, paging db.Paging) (db.Page[store.Release], error) {
	return r.store.Releases().Page(ctx, store.Rows{Backward: true, Paging: paging})
}

// Live is what was in force at a time.
type Live struct {
	At         time.Time          `json:"at"`
	Release    int                `json:"release"`
	Algorithms []store.Activation `json:"algorithms"` // in order of name
	Lists      map[string]int     `json:"lists"`
}

// LiveAt tells which versions were live at a time, who activated them and who had approved them.
func (r Releases) LiveAt(ctx context.Context, at time.Time) (*Live, error) {
	release, err := r.store.ReleaseAt(ctx, at)
	if err != nil {
		return nil, err
	}
	live := &Live{At: at, Release: release.Number, Lists: release.Lists}
	for _, name := range slices.Sorted(maps.Keys(release.Algorithms)) {
		activation, err := r.store.ActivationIn(ctx, release, name)
		if err != nil {
			return nil, err
		}
		live.Algorithms = append(live.Algorithms, *activation)
	}
	return live, nil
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
