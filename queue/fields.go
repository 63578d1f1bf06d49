package queue

import (
	"context"
	"slices"
	"time"

	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/history/keys"
	"github.com/assay-engine/assay/internal/pause"
	"github.com/assay-engine/assay/internal/record"
)

// This file fills the index of a newly declared field from history. A version goes live only once its fields are
// filled, so that no count is too low.

const (
	fillKind = "fill_fields"

	// fillPatience is how long an activation waits before it is refused for now.
	fillPatience = 20 * time.Second
)

type fill struct {
	Fields []keys.Field `json:"fields"`
	Span   *Span        `json:"span"` // nil until the first step
}

// Declare has some fields indexed from now on, and those that are new filled from history.
func (q *Queue) Declare(ctx context.Context, tx *db.Tx, fields []keys.Field) error {
	if len(fields) == 0 {
		return nil
	}
	unfilled, err := history.Declare(ctx, tx, fields)
	if err != nil || len(unfilled) == 0 {
		return err
	}
	return q.StartJob(tx, fillKind, string(unfilled[0]), fill{Fields: unfilled})
}

func (q *Queue) fillStep(ctx context.Context, job *Job[fill]) error {
	state := &job.State
	if state.Span == nil {
		end, err := q.History.End(ctx)
		if err != nil {
			return err
		}
		state.Span = &Span{Before: end}
	}
	batches, err := Scan(ctx, q, state.Span, func(_ context.Context, stored record.Record, rows *history.KeyRows) error {
		rows.Add(stored, state.Fields)
		return nil
	})
	if err != nil {
		return err
	}
	// Rows are safe to store twice, so each batch has a short transaction of its own.
	for _, rows := range batches {
		if err := q.DB.Write(ctx, func(tx *db.Tx) error { return rows.Fill(ctx, tx) }); err != nil {
			return err
		}
	}
	if !state.Span.Done() {
		return job.Save(ctx, nil)
	}
	return job.Finish(ctx, func(tx *db.Tx) error { return history.MarkFilled(tx, state.Fields) })
}

// prepareFields starts the indexing of documents, which links can do without meanwhile, and waits for the other fields.
func (q *Queue) prepareFields(ctx context.Context, change catalog.Changeset) error {
	var fields []keys.Field
	for name, version := range change.Versions {
		algorithm, err := q.Catalog.Algorithm(ctx, name, version)
		if err != nil {
			return err
		}
		fields = append(fields, keys.FieldsOf(algorithm)...)
	}
	if err := q.declare(ctx, fields); err != nil {
		return err
	}
	waiting, cancel := context.WithTimeout(ctx, fillPatience)
	defer cancel()
	for _, field := range fields {
		if err := q.AwaitFilled(waiting, field); err != nil {
			if ctx.Err() == nil && waiting.Err() != nil {
				return q.stillFilling(ctx, field)
			}
			return err
		}
	}
	return nil
}

func (q *Queue) declare(ctx context.Context, fields []keys.Field) error {
	if len(fields) == 0 {
		return nil
	}
	return q.DB.Write(ctx, func(tx *db.Tx) error { return q.Declare(ctx, tx, fields) })
}

// declareLive is for versions that went live by an upgrade. Their links are right without it, and slower.
func (q *Queue) declareLive(ctx context.Context) {
	if err := q.declare(ctx, keys.FieldsOf(q.Catalog.Current().Algorithms...)); err != nil && ctx.Err() == nil {
		q.Log.Warn("the fields that live algorithms look up could not be declared", "error", err)
	}
}

// AwaitFilled returns once questions about a declared field get whole answers.
func (q *Queue) AwaitFilled(ctx context.Context, field keys.Field) error {
	for field != keys.Documents {
		if filled, err := q.Links.IsFilled(ctx, field); err != nil || filled {
			return err
		}
		if err := pause.For(ctx, 50*time.Millisecond); err != nil {
			return err
		}
	}
	return nil
}

func (q *Queue) stillFilling(ctx context.Context, field keys.Field) error {
	jobs, err := db.All[Job[fill]](ctx, q.DB, "SELECT state FROM jobs WHERE kind = $1", fillKind)
	if err != nil {
		return err
	}
	progress := "no worker has begun on that yet"
	for _, job := range jobs {
		if slices.Contains(job.State.Fields, field) && job.State.Span != nil {
			progress = "it has reached " + job.State.Span.After.Time().Format(time.DateTime)
		}
	}
	return fault.Conflict.Errorf(
		"history is still being read for the field %s, so answers would be too low: %s; activate it again later",
		field, progress)
}
