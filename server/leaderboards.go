package server

import (
	"context"

	"github.com/gofiber/fiber/v2"

	"github.com/assay-engine/assay/admin/leaderboards"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
)

func (s *Server) leaderboardRoutes() []route {
	boards := s.admin.Leaderboards
	return []route{
		on("POST /admin/leaderboards", "createLeaderboard", admins,
			"Create a leaderboard, which fills from the stored evaluations", creating(boards.Create), fiber.StatusCreated),
		on("DELETE /admin/leaderboards/:name", "deleteLeaderboard", admins, "Delete a leaderboard", onNamed(boards.Delete)),
		on("GET /leaderboards", "listLeaderboards", anyRole, "List leaderboards", listing(boards.List)),
		on("GET /leaderboards/:name", "getLeaderboard", anyRole, "Read a leaderboard from the top", s.getLeaderboard),
		on("GET /leaderboards/:name/companies/:company", "getRank", anyRole,
			"Get a company's rank, even one beyond the leaderboard's size", s.getRank),
	}
}

type leaderboardPaging struct {
	named
	cursorInput
	Limit int `query:"limit" doc:"The most rows to give: the leaderboard's size unless told, at most 1000."`
}

func (s *Server) getLeaderboard(
	ctx context.Context, _ auth.Identity, in leaderboardPaging,
) (*leaderboards.Page, error) {
	return s.admin.Leaderboards.Read(ctx, in.Name, db.Paging{Limit: in.Limit, Cursor: in.Cursor})
}

type rankInput struct {
	named
	companyKey
}

func (s *Server) getRank(ctx context.Context, _ auth.Identity, in rankInput) (*leaderboards.CompanyRank, error) {
	return s.admin.Leaderboards.RankOf(ctx, in.Name, in.key())
}
