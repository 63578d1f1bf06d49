package batches

import (
	"context"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/files"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/queue"
)

// BatchRow is a row of the file, and what has become of it.
type BatchRow struct {
	Number     int               `json:"number" doc:"Counts from 0. As a cursor, it leads to this row."`
	Line       int               `json:"line"`
	Done       bool              `json:"done" doc:"Nothing more will happen to it."`
	Cells      []string          `json:"cells"`
	Evaluation *score.Evaluation `json:"evaluation" doc:"Null until it is submitted, or if it was erased first."`

	Subject score.Subject `json:"-"`
	company []byte        // nil once erased
}

// Erased reports whether the row has lost its company.
func (r *BatchRow) Erased() bool { return r.company == nil }

// pageBytes ends a page of very large companies early.
const pageBytes = 8 << 20

// Rows gives a batch's rows in the file's order.
func (b *Batches) Rows(ctx context.Context, id string, paging db.Paging) (page db.Page[BatchRow], err error) {
	first, err := paging.Offset()
	if err != nil {
		return page, err
	}
	if _, err := b.Get(ctx, id); err != nil {
		return page, err
	}
	var stored []storedRow
	size := 0
	err = db.Each(ctx, b.queue.DB, func(row storedRow) bool {
		if len(stored) == paging.Size() || size >= pageBytes {
			page.Next = new(strconv.Itoa(row.Number))
			return false
		}
		stored, size = append(stored, row), size+row.Bytes
		return true
	}, "SELECT * FROM batch_rows WHERE batch = $1 AND number >= $2 ORDER BY number LIMIT $3", id, first, paging.Size()+1)
	if err != nil {
		return page, err
	}
	records, err := recordsOf(ctx, b.queue, stored)
	if err != nil {
		return page, err
	}
	return db.MapPage(db.Page[storedRow]{Items: stored, Next: page.Next},
		func(row *storedRow) (BatchRow, error) { return row.with(records) })
}

func recordsOf(ctx context.Context, q *queue.Queue, rows []storedRow) (map[record.ID]record.Record, error) {
	var ids []record.ID
	for _, row := range rows {
		if row.Evaluation != nil {
			ids = append(ids, *row.Evaluation)
		}
	}
	records, err := q.History.Records(ctx, ids)
	byID := make(map[record.ID]record.Record, len(records))
	for _, stored := range records {
		byID[stored.ID] = stored
	}
	return byID, err
}

func (r *storedRow) with(records map[record.ID]record.Record) (row BatchRow, err error) {
	row = BatchRow{Number: r.Number, Line: r.Line, Done: r.Stage == done, company: r.Company}
	if r.Cells != nil {
		row.Cells = *r.Cells
	}
	if r.Evaluation == nil || records[*r.Evaluation].Data == nil {
		if company, err := score.ParseCompany(r.Company); err == nil {
			row.Subject = company.Subject
		}
		return row, nil
	}
	stored := records[*r.Evaluation]
	if row.Evaluation, err = stored.Evaluation(); err != nil {
		return row, err
	}
	row.Subject, row.company = stored.Subject(), row.Evaluation.Company
	if row.Evaluation.Erased() {
		row.Cells, row.company = nil, nil
	}
	return row, nil
}

// ResultsName names the file that [Batches.WriteResults] writes.
func (b *Batch) ResultsName(format string) string {
	name, _, _ := strings.Cut(b.Name, ".")
	return name + "-scored." + format
}

// WriteResults writes the file again, with each row's results after its own columns.
func (b *Batches) WriteResults(ctx context.Context, batch *Batch, format string, out io.Writer) error {
	results := files.Results{Algorithms: batch.Algorithms, Decisions: batch.Decides}
	sheet, err := files.NewSheet(out, format, batch.header(results))
	if err != nil {
		return err
	}
	defer sheet.Close()
	for paging := (db.Paging{Limit: db.MaxPageSize}); ; {
		started := time.Now()
		page, err := b.Rows(ctx, batch.ID, paging)
		if err != nil {
			return err
		}
		for _, row := range page.Items {
			if err := sheet.Write(append(row.own(batch.Columns), row.results(results)...)); err != nil {
				return err
			}
		}
		if page.Next == nil {
			return sheet.Finish()
		}
		paging.Cursor = *page.Next
		b.queue.Yield(ctx, time.Since(started))
	}
}

// header gives way where the file has a column with the name of a result, as a scored file has.
func (b *Batch) header(results files.Results) (names []string) {
	for _, column := range b.Columns {
		names = append(names, column.Name)
	}
	own := slices.Clone(names)
	added := slices.Concat([]string{"status", "trust_score", "complete"}, results.Columns(), []string{"evaluation_id"})
	for _, name := range added {
		for slices.ContainsFunc(own, func(taken string) bool { return strings.EqualFold(taken, name) }) {
			name = "assay_" + name
		}
		names = append(names, name)
	}
	return names
}

func (r *BatchRow) own(columns []files.Column) []files.Cell {
	cells := make([]files.Cell, len(columns))
	if len(r.Cells) == len(columns) {
		for i, column := range columns {
			cells[i] = column.Cell(r.Cells[i])
		}
		return cells
	}
	names, values, _ := files.SplitObject(r.company)
	for i, column := range columns {
		if at := slices.Index(names, column.Name); at >= 0 {
			cells[i] = files.CellOfJSON(values[at])
		}
	}
	return cells
}

// results shows no score before it is final.
func (r *BatchRow) results(results files.Results) []files.Cell {
	e := r.Evaluation
	switch {
	case e == nil && r.Erased():
		return files.Texts("erased")
	case e == nil || !e.Status.Finished():
		return files.Texts("waiting")
	}
	cells := []files.Cell{{Text: string(e.Status)}, files.Number(e.TrustScore), {Text: strconv.FormatBool(e.Complete)}}
	return slices.Concat(cells, results.Cells(e), files.Texts(e.ID))
}
