package server

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/assay-engine/assay/admin/review"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/catalog"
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
		on("POST /admin/releases", "publishRelease", staff,
			"Make versions, retirements and lists live as one release", s.publishRelease,
			fiber.StatusCreated, fiber.StatusOK),
		on("POST /admin/releases/plan", "planRelease", staff,
			"Tell what a release would change and what stands in its way", creating(s.admin.Reviews.Plan)),
		on("GET /admin/releases/diff", "diffReleases", staff, "Compare two releases", s.diffReleases),
		on("GET /admin/releases/:id/rollback", "getRollback", staff,
			"Get the change that would undo a release", s.getRollback),
		on("POST /admin/releases/:id/rollback", "rollBackRelease", staff,
			"Undo all that a release changed, as one new release", s.rollBack, fiber.StatusCreated, fiber.StatusOK),
		on("GET /admin/live", "getLiveVersions", staff, "Tell which versions were live at a time, and who approved them",
			s.getLive),
		on("GET /release", "getRelease", anyRole, "Name the algorithms that are live", s.getRelease),
	}
}

func (s *Server) publishRelease(
	ctx context.Context, who auth.Identity, in jsonBody[review.NewRelease],
) (reply[review.Released], error) {
	return releasedReply(s.admin.Reviews.Publish(ctx, who, in.Body))
}

func (s *Server) getRollback(ctx context.Context, _ auth.Identity, in numberedID) (catalog.Changeset, error) {
	return s.admin.Reviews.Undoing(ctx, in.ID)
}

type rollBackInput struct {
	numberedID
	jsonBody[review.Consent]
}

func (s *Server) rollBack(ctx context.Context, who auth.Identity, in rollBackInput) (reply[review.Released], error) {
	return releasedReply(s.admin.Reviews.RollBack(ctx, who, in.ID, in.Body))
}

func releasedReply(released *review.Released, err error) (reply[review.Released], error) {
	return created(released, err == nil && len(released.Parts) > 0, err)
}

type releaseDiffInput struct {
	From *int `query:"from" doc:"The release before to unless told. 0 stands for nothing."`
	To   *int `query:"to" doc:"The live release unless told."`
}

func (s *Server) diffReleases(ctx context.Context, _ auth.Identity, in releaseDiffInput) (*review.ReleaseDiff, error) {
	return s.admin.Reviews.CompareReleases(ctx, in.From, in.To)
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
