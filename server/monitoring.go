package server

import (
	"context"

	"github.com/gofiber/fiber/v2"

	"github.com/assay-engine/assay/admin/monitoring"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
)

func (s *Server) monitoringRoutes() []route {
	const book = "/admin/monitoring"
	m := s.admin.Monitoring
	return []route{
		on("GET /admin/lists/:name/versions/:version/screening", "getScreening", people,
			"Get the re-screening of the book against a version of a list", byVersion(m.Screening)),
		on("GET "+book, "getMonitoring", people, "Count the book and what is overdue, with each list's coverage",
			noInput(m.Overview)),
		on("GET "+book+"/changes", "listBookChanges", people,
			"List the evaluations in which monitoring found something new, newest first", listing(m.Changes)),
		on("GET "+book+"/overdue", "listOverdue", people, "List the companies that await a re-check", listing(m.Overdue)),
		on("GET "+book+"/passes", "listPasses", people, "List the passes through the book, newest first",
			listing(m.Passes)),
		on("GET "+book+"/passes/:id", "getPass", people, "Get a pass, with its report so far", s.getPass),
		on("GET "+book+"/passes/:id/companies", "listPassCompanies", people,
			"List the companies that a pass affected, or could not check", s.listPassCompanies),
		on("POST "+book+"/backtest", "backtestBook", staff, "Find what the live scripts would make of the book",
			asCaller(m.Backtest), fiber.StatusAccepted),
		on("POST "+book+"/apply", "applyToBook", admins, "Have the live scripts decide the book, after its backtest",
			creating(m.Apply), fiber.StatusAccepted),
		on("POST "+book+"/retry", "retryBook", admins, "Retry all that an outage left incomplete",
			asCaller(m.Retry), fiber.StatusAccepted),
		on("POST "+book+"/take_out", "takeOutOfBook", admins, "Stop monitoring companies", creating(m.TakeOut)),
		on("POST "+book+"/put_back", "putBackInBook", admins, "Monitor companies again", creating(m.PutBack)),
		on("GET "+book+"/taken_out", "listTakenOut", people, "List the companies that are out of the book",
			listing(m.Absent)),
		on("GET /companies/:company/monitoring", "getCompanyMonitoring", anyRole,
			"Tell whether a company is monitored, and when it was not", s.getCompanyMonitoring),
	}
}

func asCaller[Out any](act func(context.Context, auth.Identity) (Out, error)) handler[none, Out] {
	return func(ctx context.Context, who auth.Identity, _ none) (Out, error) { return act(ctx, who) }
}

func (s *Server) getPass(ctx context.Context, _ auth.Identity, in numberedID) (*monitoring.Pass, error) {
	return s.admin.Monitoring.Pass(ctx, in.ID)
}

type passCompaniesInput struct {
	numberedID
	monitoring.FindingQuery
}

func (s *Server) listPassCompanies(
	ctx context.Context, _ auth.Identity, in passCompaniesInput,
) (db.Page[monitoring.Finding], error) {
	return s.admin.Monitoring.Findings(ctx, in.ID, in.FindingQuery)
}

func (s *Server) getCompanyMonitoring(ctx context.Context, _ auth.Identity, in companyKey) (*monitoring.Watch, error) {
	return s.admin.Monitoring.Watch(ctx, in.key())
}
