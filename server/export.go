package server

import (
	"cmp"
	"context"
	"io"

	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/files"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/server/export"
)

func (s *Server) exportRoutes() []route {
	return []route{
		on("GET /export", "exportEvaluations", anyRole, "Download evaluations as JSON Lines or CSV, newest first",
			s.exportEvaluations),
	}
}

type exportInput struct {
	history.Query
	Where  string `query:"where" blank:"refused" doc:"An expression such as trust_score < 0."`
	Format string `query:"format" doc:"jsonl unless told, or csv."`
}

type exportReply struct {
	stream `media:"application/x-ndjson,text/csv"`
}

func (s *Server) exportEvaluations(ctx context.Context, _ auth.Identity, in exportInput) (exportReply, error) {
	filter, err := in.Filter()
	if err != nil {
		return exportReply{}, err
	}
	format := cmp.Or(in.Format, files.JSONLines)
	file, err := export.New(ctx, s.queue.DB, s.history, filter, in.Where, format)
	return exportReply{
		s.newStream(files.MediaTypes[format], "evaluations."+format, func(ctx context.Context, out io.Writer) error {
			return file.Write(ctx, out, s.queue.Yield)
		})}, err
}
