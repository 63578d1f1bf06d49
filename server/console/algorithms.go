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

func (c *console) algorithmsPage(v *visit) error {
	listed, algorithmsErr := c.admin.Algorithms.List(v.ctx, v.paging())
	state, statusErr := c.admin.Statistics.Status(v.ctx)
	requests, requestsErr := c.admin.Reviews.Awaiting(v.ctx, everything)
	if err := cmp.Or(algorithmsErr, statusErr, requestsErr); err != nil {
		return err
	}
	rows := db.Page[algorithmRow]{Next: listed.Next}
	for _, algorithm := range listed.Items {
		row := algorithmRow{Algorithm: algorithm}
		if live := algorithm.LiveVersion; live != nil && *live != algorithm.LatestVersion {
			version, err := c.admin.Algorithms.Version(v.ctx, algorithm.Name, *live)
			if err != nil {
				return err
			}
			row.Description = version.Description
		}
		row.Runs = find(state.Algorithms, func(live status.VersionStatus) bool { return live.Name == algorithm.Name })
		for _, request := range requests.Items {
			if request.Name == algorithm.Name {
				row.Awaiting = append(row.Awaiting, request.Version)
			}
		}
		rows.Items = append(rows.Items, row)
	}
	return v.page("algorithms", "Algorithms", rows)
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

	Standing       *review.Status // of the current version
	ReviewRequired bool
}

type versionRow struct {
	*catalog.Version
	Stage review.Stage
	Runs  status.VersionStatus
}

func (c *console) algorithmPage(v *visit) (err error) {
	var page algorithmPage
	if page.Algorithm, err = c.admin.Algorithms.Get(v.ctx, v.param("name")); err != nil {
		return err
	}
	current, currentErr := c.admin.Algorithms.Version(v.ctx, page.Name, *cmp.Or(page.LiveVersion, &page.LatestVersion))
	versions, versionsErr := c.admin.Algorithms.Versions(v.ctx, page.Name, db.Paging{Limit: 20, Cursor: v.query("cursor")})
	counted, countedErr := c.admin.Statistics.Versions(v.ctx, page.Name)
	if err := cmp.Or(currentErr, versionsErr, countedErr); err != nil {
		return err
	}
	page.Current, page.ReviewRequired = current, c.admin.Reviews.Required()
	if page.Standing, err = c.admin.Reviews.Status(v.ctx, v.who, page.Name, current.Version); err != nil {
		return err
	}
	page.Versions, err = db.MapPage(versions, func(version *catalog.Version) (versionRow, error) {
		standing, err := c.admin.Reviews.Status(v.ctx, v.who, version.Name, version.Version)
		if err != nil {
			return versionRow{}, err
		}
		return versionRow{version, standing.Stage, find(counted, func(runs status.VersionStatus) bool { return runs.Version == version.Version })}, nil
	})
	if err != nil {
		return err
	}
	return v.page("algorithm", page.Name, page)
}

func (c *console) retire(v *visit) error {
	return v.retired(c.admin.Reviews.Retire(v.ctx, v.who, v.param("name")))
}

func (c *console) approveRetirement(v *visit) error {
	return v.retired(c.admin.Reviews.ApproveRetirement(v.ctx, v.who, v.param("name")))
}

func (v *visit) retired(err error) error {
	name := v.param("name")
	return v.done(err, "/algorithms/"+name, "Retired %s. Its past decisions still replay.", name)
}

func (c *console) requestRetirement(v *visit) error {
	name := v.param("name")
	request, err := c.admin.Reviews.RequestRetirement(v.ctx, v.who, name, review.NewReviewRequest{Note: v.field("note")})
	if err != nil {
		return err
	}
	if len(request.Reviewers) == 0 {
		return v.done(nil, "/algorithms/"+name, "Retirement is requested, but nobody else has the reviewer role yet.")
	}
	return v.done(nil, "/algorithms/"+name, "Asked %s to approve the retirement.", strings.Join(request.Reviewers, ", "))
}

func (c *console) withdrawRetirement(v *visit) error {
	name := v.param("name")
	return v.done(c.admin.Reviews.WithdrawRetirement(v.ctx, v.who, name), "/algorithms/"+name, "%s stays live.", name)
}
