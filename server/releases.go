package server

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/assay-engine/assay/admin/review"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
)

func (s *Server) releaseRoutes() []route {
	const retirement = "/admin/algorithms/:name/retirement_request"
	return []route{
		on("POST /admin/algorithms/:name/versions/:version/activate", "activateVersion", staff,
			"Make a version live, or roll back to it", onVersionWith(s.admin.Reviews.Activate)),
		on("POST /admin/algorithms/:name/retire", "retireAlgorithm", admins, "Take an algorithm out of use",
			onNamed(s.admin.Reviews.Retire)),
		on("POST "+retirement, "requestRetirement", admins,
			"Ask for a second person's approval to retire an algorithm", updating(s.admin.Reviews.RequestRetirement)),
		on("POST "+retirement+"/approve", "approveRetirement", reviewers,
			"Retire an algorithm that another person asked to retire", onNamed(s.admin.Reviews.ApproveRetirement)),
		on("DELETE "+retirement, "withdrawRetirementRequest", reviewers,
			"Take back or turn down a request to retire", onNamed(s.admin.Reviews.WithdrawRetirement)),
		on("GET /admin/retirement_requests", "listRetirementRequests", staff,
			"List the algorithms whose retirement awaits approval", listing(s.admin.Reviews.AwaitingRetirement)),
		on("GET /admin/releases", "listReleases", staff, "List the sets of versions that have been live, newest first",
			listing(s.admin.Reviews.Releases)),
		on("GET /admin/live", "getLiveVersions", staff, "Tell which versions were live at a time, and who approved them",
			s.getLive),
		on("GET /release", "getRelease", anyRole, "Name the algorithms that are live", s.getRelease),
	}
}

type momentInput struct {
	At time.Time `query:"at" doc:"A time, or a date for the start of that day in UTC. Now unless told."`
}

func (s *Server) getLive(ctx context.Context, _ auth.Identity, in momentInput) (*review.Live, error) {
	return s.admin.Reviews.LiveAt(ctx, cmp.Or(in.At, score.Now()))
}

type liveRelease struct {
	Number     int      `json:"number"`
	Algorithms []string `json:"algorithms"`
}

func (s *Server) getRelease(ctx context.Context, _ auth.Identity, _ none) (liveRelease, error) {
	release, err := s.admin.Reviews.CurrentRelease(ctx)
	if err != nil {
		return liveRelease{}, err
	}
	return liveRelease{release.Number, slices.Sorted(maps.Keys(release.Algorithms))}, nil
}
