package server

import (
	"cmp"
	"context"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/record"
)

func (s *Server) historyRoutes() []route {
	return []route{
		on("GET /companies", "searchCompanies", anyRole, "List companies with their current scores, or find them by name",
			s.searchCompanies),
		on("GET /companies/:company", "getCompanyScore", anyRole,
			"Get a company's current score, or its score as of a date", s.getCompanyScore),
		on("GET /companies/:company/evaluations", "listCompanyEvaluations", anyRole,
			"List a company's evaluations, newest first", s.listCompanyEvaluations),
		on("GET /companies/:company/changes", "getCompanyChanges", anyRole,
			"Tell what changed between two evaluations of a company", s.getCompanyChanges),
	}
}

type searchCompaniesInput struct {
	history.CompanyQuery
	db.Paging
}

func (s *Server) searchCompanies(
	ctx context.Context, _ auth.Identity, in searchCompaniesInput,
) (db.Page[history.CompanyScore], error) {
	return s.history.Companies(ctx, in.CompanyQuery, in.Paging)
}

// underPolicy is the part of a company's route that chooses among its policies.
type underPolicy struct {
	Policy string `query:"policy" doc:"The policy's name: default, unless told."`
}

func (u underPolicy) policy() string { return cmp.Or(u.Policy, score.DefaultPolicy) }

type companyScoreInput struct {
	companyKey
	underPolicy
	AsOf history.Moment `query:"as_of" doc:"A time, or a date, which stands for the end of that day in UTC."`
}

func (s *Server) getCompanyScore(
	ctx context.Context, _ auth.Identity, in companyScoreInput,
) (*history.CompanyScore, error) {
	return s.history.Company(ctx, in.key(), in.policy(), in.AsOf.Time)
}

type companyEvaluationsInput struct {
	companyKey
	underPolicy
	db.Paging
}

func (s *Server) listCompanyEvaluations(
	ctx context.Context, _ auth.Identity, in companyEvaluationsInput,
) (evaluationPage, error) {
	filter := history.Filter{Company: new(record.RefOf(in.key())), Policy: in.policy()}
	page, err := s.history.List(ctx, filter, in.Paging)
	if err != nil {
		return evaluationPage{}, err
	}
	return pageOfRecords(page)
}

type companyChangesInput struct {
	companyKey
	underPolicy
	From string `query:"from" doc:"An evaluation's id: the one before to, unless told."`
	To   string `query:"to" doc:"An evaluation's id: the current one, unless told."`
}

func (s *Server) getCompanyChanges(
	ctx context.Context, _ auth.Identity, in companyChangesInput,
) (*history.CompanyChanges, error) {
	return s.history.Between(ctx, in.key(), in.policy(), in.From, in.To)
}
