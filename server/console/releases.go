package console

import (
	"fmt"

	"github.com/assay-engine/assay/admin/backtests"
	"github.com/assay-engine/assay/admin/review"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
)

func (c *console) releaseRoutes() []route {
	return []route{
		{"GET /releases", staff, c.releasesPage},
		{"GET /releases/compare", staff, c.releaseDiffPage},
		{"GET /releases/new", staff, c.proposalPage},
		{"GET /releases/:id/rollback", staff, c.proposeRollback},
		{"POST /releases", staff, c.publish},
		{"POST /releases/backtests", staff, c.backtestProposal},
		{"POST /releases/shadows", staff, c.shadowProposal},
		{"POST /releases/shadows/:id/stop", staff, c.stopProposalShadow},
	}
}

type releasesPage struct {
	Live      int
	Undoable  bool                         // the live release
	Releases  db.Page[*review.ReleaseDiff] // each against the one before
	Backtests []backtests.Backtest         // the latest few
}

func (c *console) releasesPage(r *request) error {
	live, err := c.admin.Reviews.CurrentRelease(r.ctx)
	if err != nil {
		return err
	}
	releases, err := c.admin.Reviews.Releases(r.ctx, db.Paging{Limit: 25, Cursor: r.query("cursor")})
	if err != nil {
		return err
	}
	page := releasesPage{Live: live.Number}
	if page.Undoable, err = c.canUndo(r, live.Number); err != nil {
		return err
	}
	page.Releases, err = db.MapPage(releases, func(release *catalog.Release) (*review.ReleaseDiff, error) {
		return c.admin.Reviews.CompareReleases(r.ctx, nil, &release.Number)
	})
	if err != nil {
		return err
	}
	latest, err := c.admin.Backtests.All(r.ctx, db.Paging{Limit: 5})
	if err != nil {
		return err
	}
	page.Backtests = latest.Items
	return r.page("releases", "Releases", page)
}

type releaseDiffPage struct {
	*review.ReleaseDiff
	Live     int
	Undoable bool   // the second release, which follows the first
	Return   string // the page that plans going back to the first of the two; empty if all of that is live
}

func (c *console) releaseDiffPage(r *request) error {
	number := func(name string) *int {
		if r.query(name) == "" {
			return nil
		}
		return new(whole(r.query(name)))
	}
	diff, err := c.admin.Reviews.CompareReleases(r.ctx, number("from"), number("to"))
	if err != nil {
		return err
	}
	live, err := c.admin.Reviews.CurrentRelease(r.ctx)
	if err != nil {
		return err
	}
	page := releaseDiffPage{ReleaseDiff: diff, Live: live.Number}
	if diff.To.Number == diff.From.Number+1 {
		if page.Undoable, err = c.canUndo(r, diff.To.Number); err != nil {
			return err
		}
	}
	if back := catalog.Between(live, diff.From); back.Size() > 0 && diff.From.Number > 0 {
		page.Return = root + proposalPath(back)
	}
	return r.page("release-diff", fmt.Sprintf("Release %d", diff.To.Number), page)
}

func (c *console) canUndo(r *request, release int) (bool, error) {
	_, err := c.admin.Reviews.Undoing(r.ctx, release)
	if fault.Conflict.Is(err) {
		return false, nil
	}
	return err == nil, err
}

// proposeRollback only leads to the plan, where the rollback can be backtested before it goes live.
func (c *console) proposeRollback(r *request) error {
	undo, err := c.admin.Reviews.Undoing(r.ctx, whole(r.param("id")))
	if err != nil {
		return err
	}
	return r.redirect(proposalPath(undo))
}
