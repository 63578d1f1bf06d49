package review

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
)

// Activation is the making live of a version. It is a row of the table activations.
type Activation struct {
	Name        string    `json:"name"`
	Version     int       `json:"version"`
	Release     int       `json:"release"`
	Replaced    int       `json:"replaced_version"` // the version that was live until then, or 0
	ActivatedAt time.Time `json:"activated_at"`
	ActivatedBy string    `json:"activated_by"`
	ApprovedBy  []string  `json:"approved_by"`            // empty if it went live unreviewed
	Rollback    bool      `json:"rollback" db:"was_live"` // it had been live before
}

// Activated is the outcome of [Reviews.Activate]. Activating the live version changes nothing, and replaces itself.
type Activated struct {
	Activation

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
		return fault.Conflict.Errorf("%s of %s is live, and you expected %s: look at what changed before you go on",
			versionName(live), name, versionName(*e.Live))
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
// Work in flight keeps the release that it was accepted under.
func (r *Reviews) Activate(
	ctx context.Context, who auth.Identity, name string, number int, expected Expectation,
) (*Activated, error) {
	if err := who.RequireStaff(); err != nil {
		return nil, err
	}
	part := &versionPart{reviews: r, who: who, name: name, number: number, expected: expected}
	before, after, err := r.queue.Publish(ctx, who.Actor(), catalog.OneVersion(name, number), part)
	if err != nil {
		return nil, err
	}
	activation, err := activationIn(ctx, r.db, after, name)
	if err != nil {
		return nil, err
	}
	activation.Release, activation.Replaced = after.Number, before.Algorithms[name]
	missing, err := missingFor(ctx, r.db, part.candidate.Version, after.Lists)
	return &Activated{activation, missing}, err
}

// versionPart is a version of an algorithm or a policy as a part of a release.
type versionPart struct {
	reviews  *Reviews
	who      auth.Identity
	name     string
	number   int
	expected Expectation
	ofMany   bool // the request is for a whole release, whose expectation has another name

	candidate *candidate // as Allow last found it
}

func (p *versionPart) Allow(ctx context.Context, tx *db.Tx, _ *catalog.Release) (err error) {
	if p.candidate, err = p.reviews.load(ctx, tx, p.name, p.number); err != nil {
		return err
	}
	if err := p.candidate.mayActivate(p.who); err != nil {
		return err
	}
	return p.checkExpected()
}

// checkExpected also keeps a version from undoing, unnoticed, one that went live after it was approved.
func (p *versionPart) checkExpected() error {
	c := p.candidate
	against := c.expectedLive()
	if p.expected.Live != nil || against == c.live {
		return p.expected.check(c.Name, c.live)
	}
	advice := fmt.Sprintf("send expected_version %d", c.live)
	if p.ofMany {
		advice = fmt.Sprintf("name release %d as the one to replace (expected_release, or --replace)", c.release.Number)
	}
	return fault.Conflict.Errorf("%s was approved while %s was live, and now %s is: compare them, then %s",
		c, versionName(against), versionName(c.live), advice)
}

func (p *versionPart) Record(ctx context.Context, tx *db.Tx, _, after *catalog.Release) error {
	c := p.candidate
	if c.live == c.number() {
		return nil
	}
	activation := Activation{
		Name: c.Name, Version: c.number(), Release: after.Number, Replaced: c.live,
		ActivatedAt: after.CreatedAt, ActivatedBy: tx.Actor,
		ApprovedBy: approvers(valid(c.approvals)), Rollback: c.firstLiveAt() != nil,
	}
	if err := tx.Insert("activations", activation); err != nil {
		return err
	}
	if err := c.closeRequest(tx); err != nil {
		return err
	}
	tx.Audit("algorithm.activate", c.Name, activation.auditDetails())
	return closeRetirement(tx, c.Name)
}

// missingFor names what a version declares and the server lacks, while these lists are live.
func missingFor(
	ctx context.Context, q db.Querier, version *catalog.Version, lists map[string]int,
) (missing []string, err error) {
	for _, name := range version.Lists {
		if lists[name] == 0 {
			missing = append(missing, fmt.Sprintf("list %q", name))
		}
	}
	for _, name := range version.Sources {
		config, err := catalog.FindSource(ctx, q, name)
		if err != nil {
			return nil, err
		}
		if config == nil {
			missing = append(missing, fmt.Sprintf("source %q", name))
		}
	}
	return missing, nil
}

func (a *Activation) auditDetails() map[string]string {
	details := map[string]string{
		"version": strconv.Itoa(a.Version), "release": strconv.Itoa(a.Release),
		"replaced_version": strconv.Itoa(a.Replaced), "review": "unreviewed",
	}
	if len(a.ApprovedBy) > 0 {
		details["review"], details["approved_by"] = "approved", strings.Join(a.ApprovedBy, " ")
	}
	if a.Rollback {
		details["rollback"] = "true"
	}
	return details
}
