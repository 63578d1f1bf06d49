package backup

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
)

// unfinished stands in Redis in place of the format's number until the restore is whole, and so keeps every process out.
const unfinished = "a restore into this Redis has not finished: if it was interrupted, empty Redis and restore again"

// clockSkew is how far the clocks of two processes may differ.
const clockSkew = time.Hour

// Claim takes an empty Redis and an empty database for a restore.
func Claim(ctx context.Context, s *store.Store, d *db.DB, schema int) error {
	format, err := s.StoredFormat(ctx)
	if err != nil {
		return err
	}
	if format == unfinished {
		return errors.New(unfinished)
	}
	empty, err := s.IsEmpty(ctx)
	if err != nil {
		return err
	}
	if !empty {
		return errors.New("this Redis is not empty, and a restore overwrites nothing: use an empty one, or a new --data-dir")
	}
	if err := d.BeginLoading(ctx, "restore", schema); err != nil {
		return err
	}
	return s.SetFormat(ctx, unfinished)
}

// Restore fills an empty Redis and an empty database. Jobs gives those that open evaluations of one shard need.
func Restore(
	ctx context.Context, file *File, s *store.Store, d *db.DB, jobs func([]*score.Evaluation) []store.Job,
) (Contents, error) {
	if err := Claim(ctx, s, d, file.schema); err != nil {
		return Contents{}, err
	}
	r := restore{store: s, db: d, jobs: jobs}
	err := Each(file, func(next part) error { return r.load(ctx, next) })
	if err == nil {
		err = r.finish(ctx)
	}
	if err != nil {
		return Contents{}, fmt.Errorf("the restore stopped, so empty Redis and restore again: %w", err)
	}
	return r.summary.Contents, nil
}

type restore struct {
	store   *store.Store
	db      *db.DB
	jobs    func([]*score.Evaluation) []store.Job
	open    []record.Record
	summary summary
}

func (r *restore) load(ctx context.Context, next part) error {
	if r.open = append(r.open, next.Open...); next.Summary != nil {
		r.summary = *next.Summary
	}
	if next.Rows == nil {
		return nil
	}
	return r.db.Write(ctx, func(tx *db.Tx) error { return tx.Load(*next.Rows) })
}

func (r *restore) finish(ctx context.Context) error {
	if err := r.db.Migrate(ctx, db.SchemaVersion); err != nil {
		return err
	}
	if err := history.Reindex(ctx, r.db); err != nil {
		return err
	}
	if err := r.db.Write(ctx, func(tx *db.Tx) error { return r.adopt(ctx, tx) }); err != nil {
		return err
	}
	if _, err := history.Open(ctx, r.store, r.db); err != nil {
		return err
	}
	if err := r.store.Resume(ctx, r.open, r.jobs); err != nil {
		return err
	}
	if err := r.store.SetCounters(ctx, r.summary.Counters); err != nil {
		return err
	}
	if err := r.db.EndLoading(ctx); err != nil {
		return err
	}
	return r.store.SetFormat(ctx, strconv.Itoa(store.Format))
}

// adopt makes the copy a deployment of its own, so that it can never be served with the original's Redis.
func (r *restore) adopt(ctx context.Context, tx *db.Tx) error {
	found, err := ContentsOf(ctx, tx, len(r.open))
	if err != nil {
		return err
	}
	if found != r.summary.Contents {
		return fmt.Errorf("it holds %d evaluations of %d", found.Evaluations, r.summary.Evaluations)
	}
	if err := history.DropBrokenReceipts(ctx, tx, r.summary.Began.Add(-clockSkew), r.open); err != nil {
		return err
	}
	return history.Adopt(ctx, tx, rand.Text())
}
