package server

import (
	"cmp"
	"context"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/history/links"
)

func (s *Server) linkRoutes() []route {
	return []route{
		on("GET /companies/:company/links", "getLinks", anyRole, "List the companies that share a member with this one",
			s.getLinks),
		on("GET /companies/:company/owners", "getOwners", anyRole, "Trace who owns a company, through other companies",
			s.getOwners),
		on("GET /companies/:company/similar", "getSimilar", anyRole, "List the companies whose names match this one's",
			s.getSimilar),
		on("GET /companies/:company/path/:other", "getPath", anyRole,
			"Find the shortest chain of members and holdings between two companies", s.getPath),
	}
}

type companyKey struct {
	Company string `path:"company" doc:"COUNTRY:NATIONAL_ID, or the national id alone for a company that has no country."`
}

func (k companyKey) key() score.CompanyKey { return score.ParseKey(k.Company) }

type connectionsInput struct {
	companyKey
	Policy string `query:"policy" doc:"The policy whose scores are given, for companies that have one under it. Unless told, default."`
}

func (s *Server) getLinks(ctx context.Context, _ auth.Identity, in connectionsInput) (*links.Links, error) {
	view, asker, err := s.queue.ViewOf(ctx, in.key(), in.Policy)
	if err != nil {
		return nil, err
	}
	return view.Links(ctx, asker)
}

func (s *Server) getOwners(ctx context.Context, _ auth.Identity, in connectionsInput) (*links.Owners, error) {
	view, asker, err := s.queue.ViewOf(ctx, in.key(), in.Policy)
	if err != nil {
		return nil, err
	}
	return view.Owners(ctx, asker)
}

func (s *Server) getSimilar(ctx context.Context, _ auth.Identity, in connectionsInput) (*links.Links, error) {
	view, asker, err := s.queue.ViewOf(ctx, in.key(), in.Policy)
	if err != nil {
		return nil, err
	}
	return view.Similar(ctx, asker, asker.Name)
}

type pathInput struct {
	connectionsInput
	Other string `path:"other" doc:"The company at the other end, in the same form."`
}

func (s *Server) getPath(ctx context.Context, _ auth.Identity, in pathInput) (*links.Path, error) {
	view, err := s.queue.View(ctx)
	if err != nil {
		return nil, err
	}
	return view.Path(ctx, in.key(), score.ParseKey(in.Other), cmp.Or(in.Policy, score.DefaultPolicy))
}
