package admin

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/pause"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
	"github.com/assay-engine/assay/queue"
)

// Retention erases evaluations by age, if an admin has asked for that. Each day it takes up where it left off.
type Retention struct{ services }

const (
	retentionKind    = "retention"
	day              = 24 * time.Hour
	maxRetentionDays = 36_500

	// retentionPoll is how long a job that has been replaced may linger.
	retentionPoll = time.Minute
)

// NewRetention is the setting.
type NewRetention struct {
	Days *int `json:"days"` // 0 keeps everything
}

// Get gives the setting and its progress.
func (r Retention) Get(ctx context.Context) (*store.Retention, error) {
	work, err := r.retention(ctx)
	return &work.Retention, err
}

// Set takes effect at once.
func (r Retention) Set(ctx context.Context, who auth.Identity, request NewRetention) (*store.Retention, error) {
	if err := who.Require(auth.Admin); err != nil {
		return nil, err
	}
	if request.Days == nil || *request.Days < 0 || *request.Days > maxRetentionDays {
		return nil, score.Invalid("days", "is required: the age at which to erase, from 1 to %d, or 0 to keep everything", maxRetentionDays)
	}
	setting := store.Retention{Days: *request.Days}
	return &setting, r.queue.Change(ctx, who.Actor(), func(tx *store.Tx) error {
		work, err := r.retention(ctx)
		tx.Audit("retention.set", store.RetentionRow, map[string]string{"days": strconv.Itoa(setting.Days), "before": strconv.Itoa(work.Days)})
		work.Retention = setting
		r.restartRetention(tx, work)
		return err
	})
}

func (s services) retention(ctx context.Context) (*store.RetentionWork, error) {
	work, err := s.store.Retention().Find(ctx, store.RetentionRow)
	return cmp.Or(work, new(store.RetentionWork)), err
}

// restartRetention has a new job begin with the oldest evaluation.
func (s services) restartRetention(tx *store.Tx, work *store.RetentionWork) {
	job := queue.BackgroundJob(retentionKind, "")
	work.Unwritten = work.Unwritten || !work.Walk.Before.IsZero() // a stretch under way may have erased, and will not be saved
	work.Job, work.Walk, work.NextAt, work.Held, work.ErasedThrough = job.ID, store.Walk{}, time.Time{}, 0, nil
	s.store.Retention().Put(tx, store.RetentionRow, work)
	tx.AddJob(job)
}

func (r Retention) run(ctx context.Context, job *store.Job) error {
	for {
		work, err := r.retention(ctx)
		if err != nil || work.Job != job.ID || work.Days == 0 && !work.Unwritten {
			return err
		}
		if rest := time.Until(work.NextAt); rest > 0 {
			err = pause.For(ctx, min(rest, retentionPoll))
		} else {
			err = r.advance(ctx, work)
		}
		if err != nil {
			return err
		}
	}
}

// advance does one stretch and saves it.
func (r Retention) advance(ctx context.Context, work *store.RetentionWork) (err error) {
	start := work.Walk
	switch {
	case work.Walk.Done() || work.Days == 0:
		err = r.endRound(ctx, work)
	case work.Walk.Before.IsZero():
		work.Walk.Before = record.IDAt(time.Now().Add(-time.Duration(work.Days) * day))
	default:
		err = r.walk(ctx, &work.Walk, func(records []record.Record) (bool, error) { return r.erase(ctx, work, records) })
	}
	if err != nil {
		return err
	}
	return r.queue.Change(ctx, systemActor, func(tx *store.Tx) error {
		stored, err := r.retention(ctx)
		if err == nil && stored.Job == work.Job && stored.Walk == start {
			r.store.Retention().Put(tx, store.RetentionRow, work)
		}
		return err
	})
}

func (r Retention) endRound(ctx context.Context, work *store.RetentionWork) (err error) {
	if work.Unwritten {
		_, work.Notes, err = r.store.RewriteFiles(ctx)
	}
	if reached := work.Walk.Before; !reached.IsZero() {
		work.ErasedThrough, work.Walk = new(reached.Time()), store.Walk{After: reached}
	}
	work.Unwritten, work.NextAt = false, score.Now().Add(day)
	return err
}

// erase reads the setting again, so that an admin who takes back a mistake is heard within the batch.
func (r Retention) erase(ctx context.Context, work *store.RetentionWork, records []record.Record) (bool, error) {
	held, heldErr := r.held(ctx)
	current, err := r.retention(ctx)
	if err = cmp.Or(heldErr, err); err != nil || current.Job != work.Job {
		return true, err
	}
	var ids []record.ID
	for _, rec := range records {
		if _, company, _ := rec.Open(); company != nil && held.company(company) {
			work.Held++
		} else if company != nil {
			ids = append(ids, rec.ID)
		}
	}
	changed, err := r.eraseEvaluations(ctx, ids, func(evaluation *score.Evaluation) { evaluation.Erase(score.Now()) })
	// Even if nothing changed: a worker may have erased these and died before its checkpoint.
	work.Erased, work.Unwritten = work.Erased+len(changed), true
	return len(changed) > 0, err
}
