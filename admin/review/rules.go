package review

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/fault"
)

// undoWindow is how long one person may undo an activation where review is required, so that a bad version
// can be stopped at night. After that, going back is a change like any other.
const undoWindow = 24 * time.Hour

func (c *candidate) String() string { return fmt.Sprintf("version %d of %s", c.number(), c.Name) }

// checkFit refuses a version that nobody may make live.
func (c *candidate) checkFit() error {
	if c.Tests.Failed > 0 {
		return fault.Conflict.Errorf("%s fails %d of its tests, so it cannot go live", c, c.Tests.Failed)
	}
	if c.faults != nil {
		return fault.Conflict.Errorf("%s cannot go live, so upload a mended one: %v", c, c.faults)
	}
	return nil
}

func (c *candidate) mayApprove(who auth.Identity) error {
	if err := who.Require(auth.Reviewer); err != nil {
		return err
	}
	switch {
	case who.Actor() == c.CreatedBy:
		return fault.Forbidden.Errorf("you uploaded %s, so another person must approve it", c)
	case slices.Contains(c.authors, who.Actor()):
		return fault.Forbidden.Errorf(
			"%s is a script that you uploaded before, or has a new module of yours, so another person must approve it", c)
	}
	return c.checkFit()
}

func (c *candidate) mayActivate(who auth.Identity) error {
	if c.live == c.number() {
		return nil // it changes nothing
	}
	if err := c.checkFit(); err != nil {
		return err
	}
	if c.retired() && !who.Has(auth.Admin) {
		return fault.Forbidden.Errorf("%s was retired, so only an admin can make it live again", c.Name)
	}
	if c.strict {
		return c.checkTwoPeople(who)
	}
	_, sinceRetirement := c.splitAtRetirement()
	if who.Has(auth.Admin) || len(valid(c.approvals)) > 0 || slices.ContainsFunc(sinceRetirement, c.isOwn) {
		return nil
	}
	return c.errUnapproved()
}

// checkTwoPeople is the rule where review is required. The author of a new version is one of its two people.
// The author of an old one is not: they never asked for its return.
func (c *candidate) checkTwoPeople(who auth.Identity) error {
	if c.undoes() {
		return nil
	}
	approvedBy := approvers(valid(c.approvals))
	if c.firstLiveAt() == nil && c.number() > c.lastActivation().Version {
		if len(approvedBy) == 0 {
			return c.errUnapproved()
		}
		return nil
	}
	if slices.ContainsFunc(approvedBy, func(name string) bool { return name != who.Actor() }) {
		return nil
	}
	return fault.Forbidden.Errorf(
		"going back to %s needs a second person: a reviewer other than you must approve it in place of %s",
		c, versionName(c.live))
}

// undoes reports whether the live version has only just replaced this one.
func (c *candidate) undoes() bool {
	last := c.lastActivation()
	return !c.retired() && last.Replaced == c.number() && time.Since(last.ActivatedAt) < undoWindow
}

func (c *candidate) errUnapproved() error {
	again := ""
	if len(c.approvals) > 0 {
		again = "; its earlier approval has lapsed"
	}
	return fault.Forbidden.Errorf("%s needs the approval of a reviewer other than its author, %s%s",
		c, strings.Join(c.authors, " or "), again)
}

// valid leaves out the approvals that have lapsed.
func valid(approvals []Approval) []Approval {
	return slices.DeleteFunc(slices.Clone(approvals), func(approval Approval) bool { return approval.Lapsed })
}

// hasLapsed reports whether an approval no longer lets its version go live. Where review is required it holds only
// until the algorithm next changes, so that none can be kept for later use.
func (c *candidate) hasLapsed(approval Approval) bool {
	givenSince := func(activation Activation) bool { return !approval.CreatedAt.Before(activation.ActivatedAt) }
	if slices.Contains(c.authors, approval.CreatedBy) {
		return true
	}
	if c.strict && c.live != c.number() && !c.undoes() {
		return approval.Against != c.live || !givenSince(c.lastActivation())
	}
	before, since := c.splitAtRetirement()
	if len(before) == 0 {
		return false
	}
	whileRetired := approval.Against == 0 && givenSince(before[len(before)-1])
	return !whileRetired && (len(since) == 0 || !givenSince(since[0]))
}

func (c *candidate) retired() bool { return c.live == 0 && len(c.activations) > 0 }

// splitAtRetirement parts the activations at the algorithm's last retirement. Only the first activation, and one
// that follows a retirement, replaces no version.
func (c *candidate) splitAtRetirement() (before, since []Activation) {
	if c.retired() {
		return c.activations, nil
	}
	for i, activation := range slices.Backward(c.activations) {
		if activation.Replaced == 0 {
			return c.activations[:i], c.activations[i:]
		}
	}
	return nil, c.activations
}

// lastActivation is zero if the algorithm was never live.
func (c *candidate) lastActivation() Activation {
	if len(c.activations) == 0 {
		return Activation{}
	}
	return c.activations[len(c.activations)-1]
}

func (c *candidate) isOwn(activation Activation) bool { return activation.Version == c.number() }

func (c *candidate) firstLiveAt() *time.Time {
	if first := slices.IndexFunc(c.activations, c.isOwn); first >= 0 {
		return &c.activations[first].ActivatedAt
	}
	return nil
}

// expectedLive is the live version, unless this one has yet to go live and was approved only against others.
func (c *candidate) expectedLive() int {
	approvals := valid(c.approvals)
	sawLive := func(approval Approval) bool { return approval.Against == c.live }
	if c.firstLiveAt() != nil || len(approvals) == 0 || slices.ContainsFunc(approvals, sawLive) {
		return c.live
	}
	return approvals[len(approvals)-1].Against
}
