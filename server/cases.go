package server

import (
	"cmp"
	"context"
	"strconv"

	"github.com/gofiber/fiber/v2"

	"github.com/assay-engine/assay/admin/cases"
	"github.com/assay-engine/assay/admin/comments"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/history"
)

func (s *Server) caseRoutes() []route {
	c := s.admin.Cases
	return []route{
		on("GET /cases", "listCases", anyRole, "List cases, oldest first unless told", s.listCases),
		on("POST /cases/next", "takeNextCase", analysts, "Take the first open case that nobody holds", c.Next),
		on("GET /cases/:id", "getCase", anyRole, "Get a case with its reasons, matches and events", s.getCase),
		on("POST /cases/:id/take", "takeCase", analysts, "Take a case, or renew your hold", onCase(c.Take)),
		on("POST /cases/:id/release", "releaseCase", analysts, "Put a case back in the queue", onCase(c.Release)),
		on("POST /cases/:id/resolve", "resolveCase", analysts,
			"Resolve a case, or propose that to a second person", onCaseWith(c.Resolve)),
		on("POST /cases/:id/reopen", "reopenCase", analysts, "Reopen a resolved case", onCaseWith(c.Reopen)),
		on("POST /cases/:id/comments", "postCaseComment", people, "Comment on a case, or reply", s.postCaseComment,
			fiber.StatusCreated, fiber.StatusOK),
		on("GET /cases/:id/comments", "listCaseComments", people,
			"List a case's comments with their replies, oldest first", s.listCaseComments),
		on("POST /companies/:company/override", "overrideDecision", analysts,
			"Decide a company whether or not it has an open case", s.override),
		on("GET /companies/:company/clearings", "listClearings", anyRole,
			"List the matches that have been cleared for a company", s.listClearings),
		on("POST /clearings/:id/withdraw", "withdrawClearing", analysts,
			"Let a cleared match count again, and reopen its case", s.withdrawClearing),
		on("GET /decisions", "readDecisions", anyRole,
			"Read the decisions in force in which analysts had a part, in order; next is never null", s.readDecisions),
	}
}

type caseBody[T any] struct {
	numberedID
	jsonBody[T]
}

func onCase(act func(context.Context, auth.Identity, int) (*cases.Detail, error)) handler[numberedID, *cases.Detail] {
	return func(ctx context.Context, who auth.Identity, in numberedID) (*cases.Detail, error) {
		return act(ctx, who, in.ID)
	}
}

func onCaseWith[In any](
	act func(context.Context, auth.Identity, int, In) (*cases.Detail, error),
) handler[caseBody[In], *cases.Detail] {
	return func(ctx context.Context, who auth.Identity, in caseBody[In]) (*cases.Detail, error) {
		return act(ctx, who, in.ID, in.Body)
	}
}

type listCasesInput struct {
	cases.Query
	db.Paging
}

func (s *Server) listCases(ctx context.Context, _ auth.Identity, in listCasesInput) (db.Page[cases.Case], error) {
	return s.admin.Cases.List(ctx, in.Query, in.Paging)
}

func (s *Server) getCase(ctx context.Context, _ auth.Identity, in numberedID) (*cases.Detail, error) {
	return s.admin.Cases.Get(ctx, in.ID)
}

type postCaseCommentInput struct {
	caseBody[comments.NewComment]
	IdempotencyKey string `header:"Idempotency-Key" doc:"Makes a repeat of this request give the same comment."`
}

func (s *Server) postCaseComment(
	ctx context.Context, who auth.Identity, in postCaseCommentInput,
) (reply[comments.Comment], error) {
	in.Body.IdempotencyKey = in.IdempotencyKey
	return created(s.admin.Cases.Comment(ctx, who, in.ID, in.Body))
}

type listCaseCommentsInput struct {
	numberedID
	comments.Threads
}

func (s *Server) listCaseComments(
	ctx context.Context, _ auth.Identity, in listCaseCommentsInput,
) (db.Page[comments.Thread], error) {
	return s.admin.Cases.Comments(ctx, in.ID, in.Threads)
}

type overrideInput struct {
	companyKey
	Policy string `query:"policy" doc:"default, unless told."`
	jsonBody[cases.Resolution]
}

func (s *Server) override(ctx context.Context, who auth.Identity, in overrideInput) (*cases.Detail, error) {
	return s.admin.Cases.Override(ctx, who, in.key(), in.Policy, in.Body)
}

func (s *Server) listClearings(ctx context.Context, _ auth.Identity, in companyKey) (db.Page[cases.Clearing], error) {
	all, err := s.admin.Cases.Clearings(ctx, in.key())
	return db.Page[cases.Clearing]{Items: all}, err
}

type withdrawClearingInput struct {
	textID
	jsonBody[cases.Justification]
}

func (s *Server) withdrawClearing(
	ctx context.Context, who auth.Identity, in withdrawClearingInput,
) (*cases.Detail, error) {
	return s.admin.Cases.Withdraw(ctx, who, in.ID, in.Body)
}

func (s *Server) readDecisions(
	ctx context.Context, _ auth.Identity, in eventsInput,
) (page db.Page[history.DecisionEvent], err error) {
	after, err := s.decisionCursor(ctx, in.Cursor)
	if err != nil {
		return page, err
	}
	if page.Items, err = s.queue.ReadDecisions(s.stopping, after, db.Paging{Limit: in.Limit}.Size(), in.Wait); err != nil {
		return page, err
	}
	if len(page.Items) > 0 {
		after = page.Items[len(page.Items)-1].Seq
	}
	page.Next = new(strconv.FormatInt(after, 10))
	return page, nil
}

func (s *Server) decisionCursor(ctx context.Context, text string) (int64, error) {
	if text == "now" {
		return s.history.DecisionsEnd(ctx)
	}
	after, err := strconv.ParseUint(cmp.Or(text, "0"), 10, 63)
	if err != nil {
		return 0, score.Invalid("cursor", `must be "now", or the next of an earlier reply`)
	}
	return int64(after), nil
}
