package review

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/assay-engine/assay/admin/backtests"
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
	if err := requireStaff(who); err != nil {
		return nil, err
	}
	activated := new(Activated)
	return activated, r.catalog.Change(ctx, who.Actor(), func(tx *db.Tx, _ *catalog.Release) error {
		c, err := r.load(ctx, tx, name, number)
		if err != nil {
			return err
		}
		if err := c.mayActivate(who); err != nil {
			return err
		}
		if err := c.checkExpected(expected); err != nil {
			return err
		}
		if activated.Missing, err = c.missing(ctx, tx); err != nil {
			return err
		}
		if c.live != number {
			activated.Activation, err = c.activate(ctx, tx)
			return err
		}
		activated.Activation, err = activationIn(ctx, tx, c.release, name)
		activated.Release, activated.Replaced = c.release.Number, number
		return err
	})
}

// checkExpected also keeps a version from undoing, unnoticed, one that went live after it was approved.
func (c *candidate) checkExpected(expected Expectation) error {
	against := c.expectedLive()
	if expected.Live != nil || against == c.live {
		return expected.check(c.Name, c.live)
	}
	return fault.Conflict.Errorf(
		"%s was approved while %s was live, and now %s is: compare them, then send expected_version %d",
		c, versionName(against), versionName(c.live), c.live)
}

func (c *candidate) missing(ctx context.Context, tx *db.Tx) (missing []string, err error) {
	for _, name := range c.Lists {
		if c.release.Lists[name] == 0 {
			missing = append(missing, fmt.Sprintf("list %q", name))
		}
	}
	for _, name := range c.Sources {
		config, err := catalog.FindSource(ctx, tx, name)
		if err != nil {
			return nil, err
		}
		if config == nil {
			missing = append(missing, fmt.Sprintf("source %q", name))
		}
	}
	return missing, nil
}

func (c *candidate) activate(ctx context.Context, tx *db.Tx) (Activation, error) {
	next, err := catalog.AddRelease(tx, c.release, func(next *catalog.Release) { next.Algorithms[c.Name] = c.number() })
	if err != nil {
		return Activation{}, err
	}
	activation := Activation{
		Name: c.Name, Version: c.number(), Release: next.Number, Replaced: c.live,
		ActivatedAt: next.CreatedAt, ActivatedBy: tx.Actor,
		ApprovedBy: approvers(valid(c.approvals)), Rollback: c.firstLiveAt() != nil,
	}
	if err := tx.Insert("activations", activation); err != nil {
		return Activation{}, err
	}
	if err := c.closeRequest(tx); err != nil {
		return Activation{}, err
	}
	if err := closeRetirement(tx, c.Name); err != nil {
		return Activation{}, err
	}
	tx.Audit("algorithm.activate", c.Name, activation.auditDetails())
	return activation, backtests.EndShadow(ctx, tx, c.Name, c.number())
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
