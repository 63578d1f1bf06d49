package server

import (
	"context"

	"github.com/gofiber/fiber/v2"

	"github.com/assay-engine/assay/admin/backtests"
	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
)

func (s *Server) backtestRoutes() []route {
	return []route{
		on("POST /admin/algorithms/:name/versions/:version/backtests", "startBacktest", staff,
			"Find the stored decisions that a version would change", onVersionWith(s.admin.Backtests.Start),
			fiber.StatusAccepted),
		on("GET /admin/algorithms/:name/versions/:version/backtests", "listBacktests", staff,
			"List a version's backtests and shadows, newest first", s.listBacktests),
		on("POST /admin/backtests", "startChangeBacktest", staff,
			"Find the stored decisions that versions, retirements and lists would change together",
			creating(s.admin.Backtests.StartChange), fiber.StatusAccepted),
		on("GET /admin/backtests", "listAllBacktests", staff, "List the backtests and shadows of every change, newest first",
			listing(s.admin.Backtests.All)),
		on("GET /admin/backtests/:id", "getBacktest", staff, "Get the progress and report of a backtest or shadow",
			byID(s.admin.Backtests.Get)),
		on("POST /admin/backtests/:id/cancel", "cancelBacktest", staff, "End a backtest or shadow at once", s.cancelBacktest),
		on("GET /admin/backtests/:id/changes", "listChanges", staff,
			"List the evaluations that would change, with old and new reason", s.listChanges),
		on("GET /admin/backtests/:id/changes/:evaluation", "getChange", staff,
			"Get the old and the new runs of one evaluation", s.getChange),
		on("POST /admin/algorithms/:name/versions/:version/shadow", "startShadow", staff,
			"Try a version on live traffic, changing no score", s.startShadow, fiber.StatusCreated, fiber.StatusOK),
		on("GET /admin/algorithms/:name/versions/:version/shadow", "getShadow", staff,
			"Get the report of a version's latest shadow", byVersion(s.admin.Shadows.Get)),
		on("DELETE /admin/algorithms/:name/versions/:version/shadow", "stopShadow", staff,
			"Stop a shadow, which still examines the evaluations up to now", onVersion(s.admin.Shadows.Stop)),
		on("POST /admin/shadows", "startChangeShadow", staff, "Try a whole change on live traffic, changing no score",
			s.startChangeShadow, fiber.StatusCreated, fiber.StatusOK),
		on("DELETE /admin/shadows/:id", "stopShadowByID", staff, "Stop the shadow of any change", s.stopShadow),
	}
}

type listBacktestsInput struct {
	versionID
	db.Paging
}

func (s *Server) listBacktests(
	ctx context.Context, _ auth.Identity, in listBacktestsInput,
) (db.Page[backtests.Backtest], error) {
	return s.admin.Backtests.List(ctx, in.Name, in.Version, in.Paging)
}

func (s *Server) cancelBacktest(ctx context.Context, who auth.Identity, in textID) (*backtests.Backtest, error) {
	return s.admin.Backtests.Cancel(ctx, who, in.ID)
}

type listChangesInput struct {
	textID
	Kind string `query:"kind" doc:"The name of any count of the report: changed unless told."`
	db.Paging
}

func (s *Server) listChanges(
	ctx context.Context, _ auth.Identity, in listChangesInput,
) (db.Page[backtests.Change], error) {
	return s.admin.Backtests.Changes(ctx, in.ID, engine.ChangeKind(in.Kind), in.Paging)
}

type changeID struct {
	textID
	Evaluation string `path:"evaluation"`
}

func (s *Server) getChange(ctx context.Context, _ auth.Identity, in changeID) (*backtests.ChangeDetail, error) {
	return s.admin.Backtests.Change(ctx, in.ID, in.Evaluation)
}

func (s *Server) startShadow(ctx context.Context, who auth.Identity, in versionID) (reply[backtests.Backtest], error) {
	return created(s.admin.Shadows.Start(ctx, who, in.Name, in.Version))
}

func (s *Server) startChangeShadow(
	ctx context.Context, who auth.Identity, in jsonBody[catalog.Changeset],
) (reply[backtests.Backtest], error) {
	return created(s.admin.Shadows.StartChange(ctx, who, in.Body))
}

func (s *Server) stopShadow(ctx context.Context, who auth.Identity, in textID) (*backtests.Backtest, error) {
	return s.admin.Shadows.StopByID(ctx, who, in.ID)
}
