package server

import (
	"context"

	"github.com/gofiber/fiber/v2"

	"github.com/assay-engine/assay/admin/comments"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
)

func (s *Server) commentRoutes() []route {
	return []route{
		on("POST /admin/algorithms/:name/versions/:version/comments", "postComment", staff,
			"Comment on a version or one of its lines, or reply", s.postComment, fiber.StatusCreated, fiber.StatusOK),
		on("GET /admin/algorithms/:name/versions/:version/comments", "listComments", staff,
			"List comments with their replies, oldest first", s.listComments),
		on("GET /admin/comments/:id", "getComment", people, "Get a comment", s.getComment),
		on("PATCH /admin/comments/:id", "editComment", people, "Edit your comment", s.editComment),
		on("DELETE /admin/comments/:id", "deleteComment", people,
			"Delete your comment with all its replies", onNumbered(s.admin.Comments.Delete)),
		on("PUT /admin/comments/:id/vote", "voteOnComment", people, "Set your vote on a comment", s.vote),
	}
}

type postCommentInput struct {
	versionBody[comments.NewComment]
	IdempotencyKey string `header:"Idempotency-Key" doc:"Makes a repeat of this request give the same comment."`
}

func (s *Server) postComment(
	ctx context.Context, who auth.Identity, in postCommentInput,
) (reply[comments.Comment], error) {
	in.Body.IdempotencyKey = in.IdempotencyKey
	return created(s.admin.Comments.Post(ctx, who, in.Name, in.Version, in.Body))
}

type listCommentsInput struct {
	versionID
	comments.Threads
}

func (s *Server) listComments(
	ctx context.Context, _ auth.Identity, in listCommentsInput,
) (db.Page[comments.Thread], error) {
	return s.admin.Comments.List(ctx, in.Name, in.Version, in.Threads)
}

func (s *Server) getComment(ctx context.Context, who auth.Identity, in numberedID) (*comments.Comment, error) {
	return s.admin.Comments.Read(ctx, who, in.ID)
}

type commentBody[T any] struct {
	numberedID
	jsonBody[T]
}

type commentEdit struct {
	Body string `json:"body"`
}

func (s *Server) editComment(
	ctx context.Context, who auth.Identity, in commentBody[commentEdit],
) (*comments.Comment, error) {
	return s.admin.Comments.Edit(ctx, who, in.ID, in.Body.Body)
}

type commentVote struct {
	Vote *int `json:"vote"`
}

func (s *Server) vote(ctx context.Context, who auth.Identity, in commentBody[commentVote]) (*comments.Comment, error) {
	if in.Body.Vote == nil {
		return nil, score.Invalid("vote", "is required")
	}
	return s.admin.Comments.Vote(ctx, who, in.ID, *in.Body.Vote)
}
