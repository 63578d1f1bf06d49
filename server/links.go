package server

import (
	"context"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/history/links"
)

func (s *Server) linkRoutes() []route {
	return []route{
		on("GET /companies/:company/links", "getLinks", anyRole, "List the companies that share a member with this one",
			s.getLinks),
		on("GET /companies/:company/path/:other", "getPath", anyRole,
			"Find the shortest chain of shared members between two companies", s.getPath),
	}
}

type companyKey struct {
	Company string `path:"company" doc:"COUNTRY:NATIONAL_ID, or the national id alone for a company that has no country."`
}

func (k companyKey) key() score.CompanyKey { return score.ParseKey(k.Company) }

func (s *Server) getLinks(ctx context.Context, _ auth.Identity, in companyKey) (*links.Links, error) {
	return links.OfStored(ctx, s.history, in.key())
}

type pathInput struct {
	companyKey
	Other string `path:"other" doc:"The company at the other end, in the same form."`
}

func (s *Server) getPath(ctx context.Context, _ auth.Identity, in pathInput) (*links.Path, error) {
	return links.Between(ctx, s.history, in.key(), score.ParseKey(in.Other))
}
