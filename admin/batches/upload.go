package batches

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/files"
	"github.com/assay-engine/assay/internal/record"
)

const (
	maxNameBytes = 255

	// A part is one transaction, for which the filer and every change wait.
	maxPartRows = 1000
	partBytes   = 1 << 20

	// maxColumns leaves room for the results among a spreadsheet's 16,384.
	maxColumns = 10_000
)

// NewBatch begins an upload.
type NewBatch struct {
	Name   string `json:"name" doc:"Of the file."`
	Policy string `json:"policy,omitempty" doc:"default unless told."`
}

// BatchPart is some rows of a file.
type BatchPart struct {
	First   int            `json:"first" doc:"How many rows come before these. A part that is sent again counts once."`
	Columns []files.Column `json:"columns,omitempty" doc:"Of a table. Without them, each company's fields are its columns."`
	Rows    []NewBatchRow  `json:"rows" doc:"At most 1000."`
}

// NewBatchRow is a company, and how its file had it.
type NewBatchRow struct {
	Line    int            `json:"line,omitzero"`
	Company jsontext.Value `json:"company"`
	Cells   []string       `json:"cells,omitempty" doc:"One for each column."`
}

// Parts gathers the sound rows of a file. It gives each fault as it comes, and goes on.
func Parts(rows iter.Seq2[files.Row, error]) iter.Seq2[BatchPart, error] {
	return func(yield func(BatchPart, error) bool) {
		part, size := BatchPart{}, 0
		for row, err := range rows {
			if err == nil {
				if _, err = score.ParseSubmission(row.JSON); err != nil {
					err = score.DiagnosticsOf(err).At(row.Line)
				}
			}
			if err != nil {
				if !yield(BatchPart{}, err) {
					return
				}
				continue
			}
			part.Columns, part.Rows = row.Columns, append(part.Rows, NewBatchRow{row.Line, row.JSON, row.Cells})
			if size += row.Size(); len(part.Rows) == maxPartRows || size >= partBytes {
				if !yield(part, nil) {
					return
				}
				part, size = BatchPart{First: part.First + len(part.Rows)}, 0
			}
		}
		if part.Rows != nil {
			yield(part, nil)
		}
	}
}

// Create begins an upload. Nothing is scored before [Batches.Start].
func (b *Batches) Create(ctx context.Context, who auth.Identity, request NewBatch) (*Batch, error) {
	if err := who.Require(auth.Client, auth.Analyst); err != nil {
		return nil, err
	}
	if request.Name == "" || len(request.Name) > maxNameBytes {
		return nil, score.Invalid("name", "is required, and may have up to %d bytes", maxNameBytes)
	}
	if err := b.queue.Catalog.Refresh(ctx); err != nil {
		return nil, err
	}
	release, policy := b.queue.Catalog.Current(), cmp.Or(request.Policy, score.DefaultPolicy)
	if err := release.CheckPolicy(policy); err != nil {
		return nil, err
	}
	batch := &Batch{
		ID: record.NewID(0).String(), Name: request.Name, Policy: policy, Status: Uploading,
		CreatedAt: score.Now(), CreatedBy: who.Actor(), Decides: release.Policy(policy) != nil,
	}
	for _, algorithm := range release.AlgorithmsUnder(policy) {
		batch.Algorithms = append(batch.Algorithms, algorithm.Name)
	}
	return batch, b.changeUpload(ctx, func(tx *db.Tx) error {
		if err := DropAbandoned(ctx, tx); err != nil {
			return err
		}
		return batch.put(tx)
	})
}

// changeUpload is in nobody's name: only the start of a batch is the change that its sender asked for.
func (b *Batches) changeUpload(ctx context.Context, change func(*db.Tx) error) error {
	return b.queue.DB.Change(ctx, db.System, change)
}

// Add stores the next part.
func (b *Batches) Add(ctx context.Context, who auth.Identity, id string, part BatchPart) (batch *Batch, err error) {
	if err := part.check(); err != nil {
		return nil, err
	}
	rows, fields := make([][]any, len(part.Rows)), part.fields()
	for i, row := range part.Rows {
		rows[i] = []any{id, part.First + i, row.Line, len(row.Company), waiting, []byte(row.Company), row.Cells}
	}
	err = b.changeUpload(ctx, func(tx *db.Tx) (err error) {
		switch batch, err = readOwn(ctx, tx, who, id); {
		case err != nil:
			return err
		case batch.Status != Uploading:
			return fault.Conflict.Errorf("the batch has been started, and takes no more rows")
		case part.First+len(rows) <= batch.Total:
			return nil
		case part.First != batch.Total:
			return score.Invalid("first", "must be %d, the number of rows so far", batch.Total)
		}
		if err := batch.addColumns(part, fields); err != nil {
			return err
		}
		const insert = "INSERT INTO batch_rows (batch, number, line, bytes, stage, company, cells)"
		if _, err := tx.InsertRows(insert, rows, ""); err != nil {
			return err
		}
		batch.Total, batch.Kept = batch.Total+len(rows), batch.Kept+len(rows)
		return batch.put(tx)
	})
	return batch, err
}

func (p BatchPart) check() error {
	switch {
	case p.First < 0:
		return score.Invalid("first", "must not be negative")
	case len(p.Rows) == 0 || len(p.Rows) > maxPartRows:
		return score.Invalid("rows", "must be from 1 to %d", maxPartRows)
	case len(p.Columns) > maxColumns:
		return score.Invalid("columns", "must be at most %d", maxColumns)
	}
	for i, row := range p.Rows {
		if _, err := score.ParseSubmission(row.Company); err != nil {
			return score.Invalid(fmt.Sprintf("rows[%d].company", i), "%v", err)
		}
		if len(row.Cells) != len(p.Columns) {
			return score.Invalid(fmt.Sprintf("rows[%d].cells", i), "must be as many as the %d columns", len(p.Columns))
		}
	}
	return nil
}

// fields gives the columns of a part that is no table, in the order in which they come.
func (p BatchPart) fields() (columns []files.Column) {
	if len(p.Columns) > 0 {
		return nil
	}
	for _, row := range p.Rows {
		names, _, _ := files.SplitObject(row.Company)
		for _, name := range names {
			columns = withColumn(columns, files.Column{Name: name})
		}
	}
	return columns
}

// withColumn stops at a number that nobody reads across. The evaluations keep every field.
func withColumn(columns []files.Column, column files.Column) []files.Column {
	const mostFields = 250
	if len(columns) >= mostFields || slices.Contains(columns, column) {
		return columns
	}
	return append(columns, column)
}

func (b *Batch) addColumns(part BatchPart, fields []files.Column) error {
	for _, field := range fields {
		b.Columns = withColumn(b.Columns, field)
	}
	if len(part.Columns) == 0 {
		return nil
	}
	if b.Total > 0 && !slices.Equal(b.Columns, part.Columns) {
		return score.Invalid("columns", "must be the same in every part")
	}
	b.Columns = part.Columns
	return nil
}

// Discard removes an upload that will not be started.
func (b *Batches) Discard(ctx context.Context, id string) error {
	return b.changeUpload(ctx, func(tx *db.Tx) error {
		batch, err := read(ctx, tx, id)
		if err != nil || batch.Status != Uploading {
			return err
		}
		return remove(tx, id)
	})
}

// Start ends the upload and has the rows scored. Starting a batch again does nothing.
func (b *Batches) Start(ctx context.Context, who auth.Identity, id string) (batch *Batch, err error) {
	err = b.queue.DB.Change(ctx, who.Actor(), func(tx *db.Tx) (err error) {
		if batch, err = readOwn(ctx, tx, who, id); err != nil || batch.Status != Uploading {
			return err
		}
		if batch.Total == 0 {
			return score.Invalid("", "the file holds no company")
		}
		batch.Status = Processing
		if err := batch.put(tx); err != nil {
			return err
		}
		return b.queue.StartJob(tx, jobKind, id, progress{})
	})
	return batch, err
}
