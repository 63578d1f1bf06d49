// Package export writes stored evaluations as a file, one page at a time, so that any number takes the same memory.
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
	csv     *files.Writer  // nil for JSON Lines, which is the stored text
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
	if format == files.JSONLines {
		return e, nil
	}
	if format != files.CSV {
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
	if e.csv, err = files.NewWriter(format, names); err == nil && decided {
		e.csv.ShowDecisions()
	}
	return e, err
}

// Write gives the evaluations newest first. After each page it calls yield with the time that it spent on the page.
func (e *Export) Write(ctx context.Context, out io.Writer, yield func(context.Context, time.Duration)) error {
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

func (e *Export) writePages(ctx context.Context, out io.Writer, yield func(context.Context, time.Duration)) error {
	if e.csv != nil {
		if _, err := out.Write(e.csv.Header()); err != nil {
			return err
		}
	}
	for paging := (db.Paging{Limit: db.MaxPageSize}); ; {
		started := time.Now()
		page, err := e.history.List(ctx, e.chosen, paging)
		if err != nil {
			return err
		}
		if err := e.writeRecords(out, page.Items); err != nil || page.Next == nil {
			return err
		}
		paging.Cursor = *page.Next
		yield(ctx, time.Since(started))
	}
}

func (e *Export) writeRecords(out io.Writer, records []record.Record) (err error) {
	var line []byte
	for _, rec := range records {
		if line, err = e.append(line[:0], rec); err != nil {
			return err
		}
		if _, err := out.Write(line); err != nil {
			return err
		}
	}
	return nil
}

func (e *Export) append(text []byte, rec record.Record) ([]byte, error) {
	if matches, err := e.matches(rec); !matches {
		return text, err
	}
	evaluation, err := rec.Evaluation()
	if err != nil {
		return nil, err
	}
	if e.csv == nil {
		text, err = evaluation.AppendJSON(text)
		return append(text, '\n'), err
	}
	return e.csv.Append(text, evaluation, rec.Subject())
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
