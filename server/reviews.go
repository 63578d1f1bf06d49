package server

import (
	"context"

	"github.com/assay-engine/assay/admin/algorithms"
	"github.com/assay-engine/assay/internal/auth"
)

func (s *Server) reviewRoutes() []route {
	reviews := s.admin.Reviews
	return []route{
		on("GET /admin/algorithms/:name/diff", "diffVersions", staff,
			"Compare the sources and declarations of two versions", s.diff),
		on("GET /admin/algorithms/:name/versions/:version/review", "getReview", staff,
			"Tell where a version stands, and who approved it", onVersion(reviews.Status)),
		on("POST /admin/algorithms/:name/versions/:version/review_request", "requestReview", staff,
			"Ask reviewers to approve a version", onVersionWith(reviews.Request)),
		on("DELETE /admin/algorithms/:name/versions/:version/review_request", "withdrawReviewRequest", staff,
			"Take back a request for review", s.withdrawRequest),
		on("GET /admin/review_requests", "listReviewRequests", staff, "List the versions that await review",
			listing(reviews.Awaiting)),
		on("POST /admin/algorithms/:name/versions/:version/approve", "approveVersion", reviewers,
			"Approve another person's version", onVersionWith(reviews.Approve)),
	}
}

type diffInput struct {
	named
	From *int `query:"from" doc:"The live version unless told, or else the one before to. 0 stands for nothing."`
	To   int  `query:"to" doc:"The newest version unless told."`
}

func (s *Server) diff(ctx context.Context, _ auth.Identity, in diffInput) (*algorithms.Diff, error) {
	return s.admin.Algorithms.Diff(ctx, in.Name, in.From, in.To)
}

func (s *Server) withdrawRequest(ctx context.Context, who auth.Identity, in versionID) (none, error) {
	return none{}, s.admin.Reviews.Withdraw(ctx, who, in.Name, in.Version)
}
