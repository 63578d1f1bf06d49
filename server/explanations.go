package server

import (
	"context"

	"github.com/assay-engine/assay/admin/algorithms"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
)

func (s *Server) explanationRoutes() []route {
	return []route{
		on("GET /score_evaluations/:id/explanation", "explainEvaluation", anyRole,
			"Replay an evaluation with a trace of each selector and run", s.explain),
		on("GET /score_evaluations/:id/test", "getEvaluationAsTest", staff,
			"Write what an algorithm did in an evaluation as a test", s.asTest),
	}
}

type explainInput struct {
	evaluationID
	Algorithm string `query:"algorithm" doc:"Only this one."`
}

func (s *Server) explain(
	ctx context.Context, who auth.Identity, in explainInput,
) (db.Page[algorithms.Explanation], error) {
	explanations, err := s.admin.Algorithms.Explain(ctx, who, in.ID, in.Algorithm)
	return db.Page[algorithms.Explanation]{Items: explanations}, err
}

type asTestInput struct {
	evaluationID
	Algorithm string `query:"algorithm" doc:"The algorithm to test. Required."`
	Name      string `query:"name" doc:"The name of the test."`
}

func (s *Server) asTest(ctx context.Context, _ auth.Identity, in asTestInput) (*algorithms.SavedTest, error) {
	return s.admin.Algorithms.AsTest(ctx, in.ID, in.Algorithm, in.Name)
}
