package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/assay-engine/assay/admin/batches"
	"github.com/assay-engine/assay/cli/client"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/files"
	"github.com/assay-engine/assay/internal/pause"
)

type batchCommand struct {
	List    batchListCommand    `cmd:"" help:"List the files that have been submitted, newest first."`
	Results batchResultsCommand `cmd:"" help:"Wait for a file's results, and print or save them."`
	Cancel  batchCancelCommand  `cmd:"" help:"Drop the rows that have not been submitted yet."`
	Delete  batchDeleteCommand  `cmd:"" help:"Delete a stored file. Its evaluations stay."`
}

func batchPath(id string) string { return "/batches/" + url.PathEscape(id) }

type batchListCommand struct{ remote }

func (c *batchListCommand) Run(ctx context.Context) error {
	header := []string{"ID", "FILE", "STATUS", "SCORED", "ROWS", "BY", "AT"}
	return printList(ctx, c.remote, "/batches", header, func(b *batches.Batch) []string {
		return []string{
			b.ID, b.Name, string(b.Status), strconv.Itoa(b.Scored), strconv.Itoa(b.Total), b.CreatedBy, timeText(b.CreatedAt),
		}
	})
}

type batchArgs struct {
	ID string `arg:"" help:"The batch's id."`
	remote
}

func (c *batchArgs) send(ctx context.Context, method, action string) error {
	api, err := c.connect(ctx)
	if err != nil {
		return err
	}
	return api.Send(ctx, method, batchPath(c.ID)+action, nil, nil)
}

type (
	batchCancelCommand struct{ batchArgs }
	batchDeleteCommand struct{ batchArgs }
)

func (c *batchCancelCommand) Run(ctx context.Context) error {
	return c.send(ctx, http.MethodPost, "/cancel")
}
func (c *batchDeleteCommand) Run(ctx context.Context) error {
	return c.send(ctx, http.MethodDelete, "")
}

type batchResultsCommand struct {
	batchArgs
	Format string `enum:"table,jsonl,csv" default:"table" help:"How to print the results: table, jsonl or csv."`
	outputFlag
}

func (c *batchResultsCommand) Run(ctx context.Context) error {
	api, err := c.connect(ctx)
	if err != nil {
		return err
	}
	batch := new(batches.Batch)
	if err := api.Get(ctx, batchPath(c.ID), batch); err != nil {
		return err
	}
	return c.deliver(ctx, api, batch, c.Format)
}

type outputFlag struct {
	Output sheetPath `short:"o" placeholder:"FILE" help:"Print nothing, and save the file's own columns with the results, as .xlsx or .csv."`
}

type sheetPath string

func (p sheetPath) format() string {
	return strings.ToLower(strings.TrimPrefix(filepath.Ext(string(p)), "."))
}

// Validate is called as the flags are read, and so before hours of scoring.
func (p sheetPath) Validate() error {
	if p != "" && files.CheckSheetFormat(p.format()) != nil {
		return errors.New("must end in .xlsx or .csv")
	}
	return nil
}

// deliver waits for a batch's results. If it is interrupted, the server goes on.
func (f outputFlag) deliver(ctx context.Context, api client.Client, batch *batches.Batch, format string) (err error) {
	if f.Output == "" {
		err = printResults(ctx, api, batch, format)
	} else {
		err = saveResults(ctx, api, batch, f.Output)
	}
	switch {
	case err != nil && batch.EndedAt == nil:
		return fmt.Errorf("%w\nFor the results, run: assay batch results %s", err, batch.ID)
	case err != nil || batch.Status == batches.Processed:
		return err
	}
	reason := strings.TrimSuffix(fmt.Sprint(batch.Status, ": ", batch.Error), ": ")
	return fmt.Errorf("only %d of %s were scored, and the batch is %s", batch.Scored, plural(batch.Total, "row"), reason)
}

// awaitBatch reads a batch's progress until more than so many rows are scored, or it has ended.
func awaitBatch(ctx context.Context, api client.Client, batch *batches.Batch, scored int) error {
	request := client.Request{Method: http.MethodGet, Path: batchPath(batch.ID)}
	for delay := 10 * time.Millisecond; batch.Scored <= scored && batch.EndedAt == nil; delay = min(2*delay, time.Second) {
		if err := pause.For(ctx, delay); err != nil {
			return err
		}
		if _, err := api.Persist(ctx, request, batch); err != nil {
			return err
		}
	}
	return nil
}

func printHeader(batch *batches.Batch, format string) (*files.Writer, error) {
	writer, err := files.NewWriter(format, batch.Algorithms)
	if err != nil {
		return nil, err
	}
	if batch.Decides {
		writer.ShowDecisions()
	}
	_, err = os.Stdout.Write(writer.Header())
	return writer, err
}

// printResults prints each row once it and all before it have finished.
func printResults(ctx context.Context, api client.Client, batch *batches.Batch, format string) error {
	writer, err := printHeader(batch, format)
	if err != nil {
		return err
	}
	for cursor := new("0"); cursor != nil; {
		var page db.Page[batches.BatchRow]
		request := client.Request{Method: http.MethodGet, Path: batchPath(batch.ID) + "/rows?limit=500&cursor=" + *cursor}
		if _, err := api.Persist(ctx, request, &page); err != nil {
			return err
		}
		open, err := printRows(writer, page.Items, batch.EndedAt != nil)
		if err != nil {
			return err
		}
		if cursor = page.Next; open != nil {
			cursor = new(strconv.Itoa(open.Number))
			if err := awaitBatch(ctx, api, batch, batch.Scored); err != nil {
				return err
			}
		}
	}
	return awaitBatch(ctx, api, batch, batch.Total)
}

// printRows stops at the first row that is not done, and gives it, unless the batch has ended.
func printRows(writer *files.Writer, rows []batches.BatchRow, ended bool) (open *batches.BatchRow, err error) {
	var text []byte
	for _, row := range rows {
		if !row.Done && !ended {
			open = &row
			break
		}
		if row.Evaluation == nil {
			continue
		}
		var subject score.Subject
		if company, err := score.ParseCompany(row.Evaluation.Company); err == nil { // or it has been erased
			subject = company.Subject
		}
		if text, err = writer.Append(text, row.Evaluation, subject); err != nil {
			return nil, err
		}
	}
	_, err = os.Stdout.Write(text)
	return open, err
}

func saveResults(ctx context.Context, api client.Client, batch *batches.Batch, path sheetPath) error {
	if err := awaitBatch(ctx, api, batch, batch.Total); err != nil {
		return err
	}
	request := client.Request{Method: http.MethodGet, Path: batchPath(batch.ID) + "/results?format=" + path.format()}
	response, err := api.Open(ctx, request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	file, err := os.Create(string(path))
	if err != nil {
		return err
	}
	_, err = io.Copy(file, response.Body)
	if err := errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(file.Name())) // a part would pass for the whole
	}
	return nil
}
