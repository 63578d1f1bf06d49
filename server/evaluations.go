package server

import (
	"context"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/gofiber/fiber/v2"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/record"
)

func (s *Server) evaluationRoutes() []route {
	return []route{
		on("POST /score_evaluations", "submitCompanies", clients, "Submit companies, which are accepted all or none",
			s.submit, fiber.StatusAccepted, fiber.StatusOK),
		on("GET /score_evaluations", "listEvaluations", anyRole, "List evaluations, newest first", s.listEvaluations),
		on("GET /score_evaluations/:id", "getEvaluation", anyRole, "Get an evaluation", s.getEvaluation),
		on("POST /score_evaluations/:id/replay", "replayEvaluation", anyRole,
			"Run an evaluation again from its record, calling nothing outside", s.replay),
		on("POST /score_evaluations/:id/retry", "retryEvaluation", clients,
			"Repeat the runs that did not conclude, as a new evaluation", s.retry, fiber.StatusAccepted, fiber.StatusOK),
		on("POST /admin/replays", "replayEvaluations", staff.and(auth.Auditor),
			"Replay a page of the stored evaluations, and give those that differ", s.replayPage),
	}
}

type evaluationID struct {
	ID string `path:"id"`
}

func (s *Server) getEvaluation(ctx context.Context, _ auth.Identity, in evaluationID) (reply[score.Evaluation], error) {
	evaluation, err := s.history.Evaluation(ctx, in.ID)
	return reply[score.Evaluation]{write: evaluation.AppendJSON}, err
}

func (s *Server) replay(ctx context.Context, _ auth.Identity, in evaluationID) (*engine.Replay, error) {
	rec, err := s.history.Record(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	return s.queue.Catalog.Replay(ctx, rec)
}

type cursorInput struct {
	Cursor string `query:"cursor" doc:"The next of the page before."`
}

func (s *Server) replayPage(ctx context.Context, _ auth.Identity, in cursorInput) (*catalog.Replays, error) {
	return s.queue.ReplayPage(ctx, in.Cursor)
}

type listEvaluationsInput struct {
	history.Query
	db.Paging
}

type evaluationPage = reply[db.Page[score.Evaluation]]

func (s *Server) listEvaluations(
	ctx context.Context, _ auth.Identity, in listEvaluationsInput,
) (evaluationPage, error) {
	filter, err := in.Filter()
	if err != nil {
		return evaluationPage{}, err
	}
	page, err := s.history.List(ctx, filter, in.Paging)
	if err != nil {
		return evaluationPage{}, err
	}
	return pageOfRecords(page)
}

func pageOfRecords(records db.Page[record.Record]) (evaluationPage, error) {
	page, err := db.MapPage(records, (*record.Record).Evaluation)
	return evaluationPage{write: func(text []byte) ([]byte, error) {
		text, err := listOf(page.Items)(append(text, `{"items":`...))
		if err != nil {
			return nil, err
		}
		next, err := json.Marshal(page.Next)
		return fmt.Appendf(text, `,"next":%s}`, next), err
	}}, err
}
