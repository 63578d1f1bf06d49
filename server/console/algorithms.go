package console

import (
	"cmp"
	"slices"
	"strings"

	"github.com/assay-engine/assay/admin/algorithms"
	"github.com/assay-engine/assay/admin/review"
	"github.com/assay-engine/assay/admin/status"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
)

type algorithmRow struct {
	algorithms.Algorithm
	Runs     status.VersionStatus // of the live version
	Awaiting []int
}

func (c *console) algorithmsPage(r *request) error {
	listed, err := c.admin.Algorithms.List(r.ctx, r.paging())
	if err != nil {
		return err
	}
	state, err := c.admin.Statistics.Status(r.ctx)
	if err != nil {
		return err
	}
	requests, err := c.admin.Reviews.Awaiting(r.ctx, everything)
	if err != nil {
		return err
	}
	rows := db.Page[algorithmRow]{Next: listed.Next}
	for _, algorithm := range listed.Items {
		row := algorithmRow{Algorithm: algorithm}
		if live := algorithm.LiveVersion; live != nil && *live != algorithm.LatestVersion {
			version, err := c.admin.Algorithms.Version(r.ctx, algorithm.Name, *live)
			if err != nil {
				return err
			}
			row.Description = version.Description
		}
		row.Runs = find(slices.Concat(state.Algorithms, state.Policies),
			func(live status.VersionStatus) bool { return live.Name == algorithm.Name })
		for _, asked := range requests.Items {
			if asked.Name == algorithm.Name {
				row.Awaiting = append(row.Awaiting, asked.Version)
			}
		}
		rows.Items = append(rows.Items, row)
	}
	return r.page("algorithms", "Algorithms", rows)
}

// find gives the zero value if no item matches.
func find[T any](items []T, matches func(T) bool) (found T) {
	if i := slices.IndexFunc(items, matches); i >= 0 {
		return items[i]
	}
	return found
}

type algorithmPage struct {
	algorithms.Algorithm
	Current  *catalog.Version // the live one, or else the newest
	Versions db.Page[versionRow]

	ReviewStatus   *review.Status // of the current version
	ReviewRequired bool
}

type versionRow struct {
	*catalog.Version
	Stage review.Stage
	Runs  status.VersionStatus
}

func (c *console) algorithmPage(r *request) (err error) {
	var page algorithmPage
	if page.Algorithm, err = c.admin.Algorithms.Get(r.ctx, r.param("name")); err != nil {
		return err
	}
	current, err := c.admin.Algorithms.Version(r.ctx, page.Name, *cmp.Or(page.LiveVersion, &page.LatestVersion))
	if err != nil {
		return err
	}
	versions, err := c.admin.Algorithms.Versions(r.ctx, page.Name, db.Paging{Limit: 20, Cursor: r.query("cursor")})
	if err != nil {
		return err
	}
	counted, err := c.admin.Statistics.Versions(r.ctx, page.Name)
	if err != nil {
		return err
	}
	page.Current, page.ReviewRequired = current, c.admin.Reviews.Required()
	if page.ReviewStatus, err = c.admin.Reviews.Status(r.ctx, r.who, page.Name, current.Version); err != nil {
		return err
	}
	page.Versions, err = db.MapPage(versions, func(version *catalog.Version) (versionRow, error) {
		reviewed, err := c.admin.Reviews.Status(r.ctx, r.who, version.Name, version.Version)
		if err != nil {
			return versionRow{}, err
		}
		runs := find(counted, func(runs status.VersionStatus) bool { return runs.Version == version.Version })
		return versionRow{version, reviewed.Stage, runs}, nil
	})
	if err != nil {
		return err
	}
	return r.page("algorithm", page.Name, page)
}

func (c *console) retire(r *request) error {
	return r.retired(c.admin.Reviews.Retire(r.ctx, r.who, r.param("name")))
}

func (c *console) approveRetirement(r *request) error {
	return r.retired(c.admin.Reviews.ApproveRetirement(r.ctx, r.who, r.param("name")))
}

func (r *request) retired(err error) error {
	name := r.param("name")
	return r.done(err, "/algorithms/"+name, "Retired %s. Its past decisions still replay.", name)
}

func (c *console) requestRetirement(r *request) error {
	name := r.param("name")
	asked, err := c.admin.Reviews.RequestRetirement(r.ctx, r.who, name, review.NewReviewRequest{Note: r.field("note")})
	if err != nil {
		return err
	}
	if len(asked.Reviewers) == 0 {
		return r.done(nil, "/algorithms/"+name, "Retirement is requested, but nobody else has the reviewer role yet.")
	}
	return r.done(nil, "/algorithms/"+name, "Asked %s to approve the retirement.", strings.Join(asked.Reviewers, ", "))
}

func (c *console) withdrawRetirement(r *request) error {
	name := r.param("name")
	return r.done(c.admin.Reviews.WithdrawRetirement(r.ctx, r.who, name), "/algorithms/"+name, "%s stays live.", name)
}
