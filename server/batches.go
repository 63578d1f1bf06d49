package server

import (
	"cmp"
	"context"
	"io"

	"github.com/gofiber/fiber/v2"

	"github.com/assay-engine/assay/admin/batches"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/files"
)

func (s *Server) batchRoutes() []route {
	return []route{
		on("POST /batches", "createBatch", clients, "Begin the upload of a file of companies",
			creating(s.admin.Batches.Create), fiber.StatusCreated),
		on("POST /batches/:id/rows", "addBatchRows", clients, "Upload the next rows of a file", s.addBatchRows),
		on("POST /batches/:id/start", "startBatch", clients, "End the upload, and score the rows in the background",
			s.startBatch, fiber.StatusAccepted),
		on("GET /batches", "listBatches", anyRole, "List submitted files, newest first", listing(s.admin.Batches.List)),
		on("GET /batches/:id", "getBatch", anyRole, "Get the progress of a file", byID(s.admin.Batches.Get)),
		on("GET /batches/:id/rows", "listBatchRows", anyRole, "List a file's rows with their evaluations", s.batchRows),
		on("GET /batches/:id/results", "downloadBatch", anyRole, "Download a file with its results", s.downloadBatch),
		on("POST /batches/:id/cancel", "cancelBatch", clients, "Drop the rows that are not yet submitted", s.cancelBatch),
		on("DELETE /batches/:id", "deleteBatch", clients, "Delete a stored file, and keep its evaluations", s.deleteBatch),
	}
}

type addBatchRowsInput struct {
	textID
	jsonBody[batches.BatchPart]
}

func (s *Server) addBatchRows(ctx context.Context, who auth.Identity, in addBatchRowsInput) (*batches.Batch, error) {
	return s.admin.Batches.Add(ctx, who, in.ID, in.Body)
}

func (s *Server) startBatch(ctx context.Context, who auth.Identity, in textID) (*batches.Batch, error) {
	return s.admin.Batches.Start(ctx, who, in.ID)
}

func (s *Server) cancelBatch(ctx context.Context, who auth.Identity, in textID) (*batches.Batch, error) {
	return s.admin.Batches.Cancel(ctx, who, in.ID)
}

func (s *Server) deleteBatch(ctx context.Context, who auth.Identity, in textID) (none, error) {
	return none{}, s.admin.Batches.Delete(ctx, who, in.ID)
}

type batchRowsInput struct {
	textID
	db.Paging
}

func (s *Server) batchRows(ctx context.Context, _ auth.Identity, in batchRowsInput) (db.Page[batches.BatchRow], error) {
	return s.admin.Batches.Rows(ctx, in.ID, in.Paging)
}

type downloadBatchInput struct {
	textID
	Format string `query:"format" doc:"csv unless told, or xlsx."`
}

type sheetReply struct {
	stream `media:"text/csv,application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"`
}

func (s *Server) downloadBatch(ctx context.Context, _ auth.Identity, in downloadBatchInput) (sheetReply, error) {
	format := cmp.Or(in.Format, files.CSV)
	if err := files.CheckSheetFormat(format); err != nil {
		return sheetReply{}, err
	}
	batch, err := s.admin.Batches.Get(ctx, in.ID)
	if err != nil {
		return sheetReply{}, err
	}
	write := func(ctx context.Context, out io.Writer) error {
		return s.admin.Batches.WriteResults(ctx, batch, format, out)
	}
	return sheetReply{s.newStream(files.MediaTypes[format], batch.ResultsName(format), write)}, nil
}
