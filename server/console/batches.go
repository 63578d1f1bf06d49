package console

import (
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"strings"

	"github.com/assay-engine/assay/admin/batches"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/files"
)

func fileOptions(r *request) files.Options {
	pairs := func(name string) map[string]string {
		pairs := map[string]string{}
		for _, line := range r.lines(name) {
			field, value, _ := strings.Cut(line, "=")
			pairs[strings.TrimSpace(field)] = strings.TrimSpace(value)
		}
		return pairs
	}
	return files.Options{
		Encoding: r.field("encoding"), Map: pairs("map"), Set: pairs("set"), Text: r.lines("text"),
		Decimal: r.form("decimal"), DateOrder: r.form("date_order"),
		Sheet: r.field("sheet"), Entry: r.field("entry"),
	}
}

const (
	shownFaults = 20

	// maxFileBytes bounds a file once it is unpacked, and again as JSON, because it is stored within one request.
	maxFileBytes = 256 << 20
)

func (c *console) submitFile(r *request) error {
	file, err := r.upload()
	if err != nil {
		return err
	}
	defer file.Close()
	options := fileOptions(r)
	options.MaxUnpacked, options.KeepCells = maxFileBytes, true
	if columns := r.field("columns"); columns != "" {
		options.Columns = strings.Split(columns, ",")
	}
	batch, err := c.admin.Batches.Create(r.ctx, r.who, batches.NewBatch{Name: r.uploadName(), Policy: r.form("policy")})
	if err != nil {
		return err
	}
	if err := c.storeFile(r, batch.ID, files.Companies(file, options)); err != nil {
		return errors.Join(err, c.admin.Batches.Discard(r.ctx, batch.ID))
	}
	return r.redirect("/batches/" + batch.ID)
}

// storeFile starts the batch only if every row is sound.
func (c *console) storeFile(r *request, id string, rows iter.Seq2[files.Row, error]) error {
	var faults score.Diagnostics
	size := 0
	for part, fault := range batches.Parts(rows) {
		if fault != nil {
			if faults = append(faults, score.DiagnosticsOf(fault)...); len(faults) >= shownFaults {
				break
			}
		}
		if faults != nil {
			continue
		}
		for _, row := range part.Rows {
			size += len(row.Company)
		}
		if size > maxFileBytes {
			return score.Invalid("", "the companies come to more than %d MiB: split the file", maxFileBytes>>20)
		}
		if _, err := c.admin.Batches.Add(r.ctx, r.who, id, part); err != nil {
			return err
		}
	}
	if faults != nil {
		return faults
	}
	_, err := c.admin.Batches.Start(r.ctx, r.who, id)
	return err
}

func (c *console) batchesPage(r *request) error {
	page, err := c.admin.Batches.List(r.ctx, r.paging())
	if err != nil {
		return err
	}
	return r.page("batches", "Files", page)
}

type batchPage struct {
	*batches.Batch
	Rows db.Page[batchRow]
}

type batchRow struct {
	evaluation // its Evaluation is nil until the row is submitted
	Line       int
	Done       bool
}

// Decided counts the rows with a decision.
func (p batchPage) Decided(decision score.Decision) int { return p.Decisions[decision] }

func (c *console) batchPage(r *request) error {
	batch, err := c.admin.Batches.Get(r.ctx, r.param("id"))
	if err != nil {
		return err
	}
	rows, err := c.admin.Batches.Rows(r.ctx, batch.ID, r.paging())
	if err != nil {
		return err
	}
	page := batchPage{Batch: batch, Rows: db.Page[batchRow]{Next: rows.Next}}
	for _, row := range rows.Items {
		page.Rows.Items = append(page.Rows.Items, batchRow{evaluation{row.Evaluation, row.Subject}, row.Line, row.Done})
	}
	return r.page("batch", batch.Name, page)
}

func (c *console) downloadBatch(r *request) error {
	batch, err := c.admin.Batches.Get(r.ctx, r.param("id"))
	if err != nil {
		return err
	}
	format := cmp.Or(r.query("format"), files.CSV)
	return r.download(format, batch.ResultsName(format), func(ctx context.Context, out io.Writer) error {
		return c.admin.Batches.WriteResults(ctx, batch, format, out)
	})
}

func (c *console) cancelBatch(r *request) error {
	_, err := c.admin.Batches.Cancel(r.ctx, r.who, r.param("id"))
	return r.done(err, "/batches/"+r.param("id"), "Stopped. The rows that were already submitted still finish.")
}

func (c *console) deleteBatch(r *request) error {
	err := c.admin.Batches.Delete(r.ctx, r.who, r.param("id"))
	return r.done(err, "/batches", "Deleted the file. Its evaluations stay.")
}
