// Package export writes evaluations (export.go) or companies (companies.go) as a file, one page at a time, so that
// any number takes the same memory. stream.go sends such a file while it is written.
package export

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/files"
	"github.com/assay-engine/assay/internal/filter"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/server/problem"
)

// Broken begins the last line of an export that failed, for whoever misses that its connection was cut.
const Broken = "THE EXPORT IS INCOMPLETE: "

// Export is a checked request.
type Export struct {
	history *history.History
	chosen  history.Filter
	where   *filter.Filter // nil for none
	writer  *files.Writer
}

// New checks a request. A CSV has columns for every algorithm there has been.
func New(
	ctx context.Context, d *db.DB, h *history.History, chosen history.Filter, where, format string,
) (e *Export, err error) {
	e = &Export{history: h, chosen: chosen}
	if where != "" {
		if e.where, err = filter.CompileNew(where, ""); err != nil {
			return nil, err
		}
	}
	if format != files.JSONLines && format != files.CSV {
		return nil, score.Invalid("format", "must be %s or %s", files.JSONLines, files.CSV)
	}
	names, err := catalog.AlgorithmNames(ctx, d)
	if err != nil {
		return nil, err
	}
	decided, err := catalog.AnyPolicy(ctx, d)
	if err != nil {
		return nil, err
	}
	if e.writer, err = files.NewWriter(format, names); err == nil && decided {
		e.writer.ShowDecisions()
	}
	return e, err
}

// Yield is called after each page, with the time that was spent on it.
type Yield = func(context.Context, time.Duration)

// Write gives the evaluations newest first.
func (e *Export) Write(ctx context.Context, out io.Writer, yield Yield) error {
	err := e.writePages(ctx, out, yield)
	if err == nil {
		return nil
	}
	refusal := problem.Of(err)
	if ctx.Err() != nil {
		refusal.Detail = "the server is stopping"
	}
	fmt.Fprintln(out, Broken+refusal.Detail)
	if refusal.Errors != nil {
		return errors.New("its where failed") // the cause may quote a company, which no log may
	}
	return err
}

func (e *Export) writePages(ctx context.Context, out io.Writer, yield Yield) error {
	if _, err := out.Write(e.writer.Header()); err != nil {
		return err
	}
	var line []byte
	return e.each(ctx, yield, func(evaluation *score.Evaluation, company score.Subject) (err error) {
		if line, err = e.writer.Append(line[:0], evaluation, company); err != nil {
			return err
		}
		_, err = out.Write(line)
		return err
	})
}

// WriteSheet is [Export.Write] for a spreadsheet, in a format of [files.NewSheet].
func (e *Export) WriteSheet(ctx context.Context, out io.Writer, format string, yield Yield) error {
	results := e.writer.Results()
	sheet, err := files.NewSheet(out, format, results.WholeColumns())
	if err != nil {
		return err
	}
	defer sheet.Close()
	err = e.each(ctx, yield, func(evaluation *score.Evaluation, company score.Subject) error {
		return sheet.Write(results.WholeCells(evaluation, company))
	})
	if err != nil {
		return err
	}
	return sheet.Finish()
}

func (e *Export) each(ctx context.Context, yield Yield, visit func(*score.Evaluation, score.Subject) error) error {
	read := func(paging db.Paging) (db.Page[record.Record], error) { return e.history.List(ctx, e.chosen, paging) }
	return eachItem(ctx, read, yield, func(rec record.Record) error {
		if matches, err := e.matches(rec); !matches {
			return err
		}
		evaluation, err := rec.Evaluation()
		if err != nil {
			return err
		}
		return visit(evaluation, rec.Subject())
	})
}

func eachItem[T any](
	ctx context.Context, read func(db.Paging) (db.Page[T], error), yield Yield, visit func(T) error,
) error {
	for paging := (db.Paging{Limit: db.MaxPageSize}); ; {
		started := time.Now()
		page, err := read(paging)
		if err != nil {
			return err
		}
		for _, item := range page.Items {
			if err := visit(item); err != nil {
				return err
			}
		}
		if page.Next == nil {
			return nil
		}
		paging.Cursor = *page.Next
		yield(ctx, time.Since(started))
	}
}

// matches fails where the expression does, because a file has no other way to say that it left something out.
func (e *Export) matches(rec record.Record) (bool, error) {
	if e.where == nil {
		return true, nil
	}
	verdict, err := e.where.Apply(rec)
	if verdict.Fault != nil {
		return false, score.Invalid("where", "fails on evaluation %s: %s", rec.ID,
			score.DiagnosticsOf(verdict.Fault)[0].Message)
	}
	return verdict.Matches, err
}
