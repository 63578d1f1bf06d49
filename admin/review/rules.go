package review

import (
	"fmt"
	"slices"
	"time"

	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/fault"
)

func (c *candidate) String() string { return fmt.Sprintf("version %d of %s", c.number(), c.Name) }

func (c *candidate) checkTests() error {
	if c.Tests.Failed > 0 {
		return fault.Conflict.Errorf("%s fails %d of its tests, so it cannot go live", c, c.Tests.Failed)
	}
	return nil
}

func (c *candidate) mayApprove(who auth.Identity) error {
	if err := who.Require(auth.Reviewer); err != nil {
		return err
	}
	if who.Actor() == c.CreatedBy {
		return fault.Forbidden.Errorf("you uploaded %s, so another person must approve it", c)
	}
	return c.checkTests()
}

func (c *candidate) mayActivate(who auth.Identity, strict bool) error {
	if err := c.checkTests(); err != nil {
		return err
	}
	if c.firstLiveAt() != nil || len(c.approvals) > 0 || who.Has(auth.Admin) && !strict {
		return nil
	}
	return fault.Forbidden.Errorf("%s needs the approval of a reviewer other than its author, %s", c, c.CreatedBy)
}

func (c *candidate) firstLiveAt() *time.Time {
	for _, activation := range c.activations {
		if activation.Version == c.number() {
			return &activation.ActivatedAt
		}
	}
	return nil
}

// expectedLive is the live version, unless this one has yet to go live and was approved only against others.
func (c *candidate) expectedLive() int {
	sawLive := func(approval Approval) bool { return approval.Against == c.live }
	if c.firstLiveAt() != nil || len(c.approvals) == 0 || slices.ContainsFunc(c.approvals, sawLive) {
		return c.live
	}
	return c.approvals[len(c.approvals)-1].Against
}
