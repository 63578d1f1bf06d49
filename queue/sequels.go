package queue

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/history/keys"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
)

// Sequel is a new evaluation of the facts of a filed one.
type Sequel struct {
	Of       record.Record
	Previous *score.Evaluation // what that holds
	Company  *score.Company
	By       string

	// Decided is the new evaluation, if recorded answers sufficed. Otherwise workers make it, as a re-check or a retry.
	Decided *score.Evaluation
	Retry   bool

	ID record.ID // once it is accepted
}

// submissionOf is what sequels that are alike will ask of the workers and the sources.
func submissionOf(sequels ...*Sequel) *Submission {
	first := sequels[0]
	submission := &Submission{Policy: first.Previous.Policy, By: first.By, fed: true}
	if first.Retry {
		submission.retryOf = first.Previous
	}
	for _, sequel := range sequels {
		submission.Companies = append(submission.Companies, sequel.Company)
	}
	return submission
}

// PortionOf is [Queue.Portion] for sequels that are not decided. It gives the first, and others that run the same
// algorithms under the same policy.
func (q *Queue) PortionOf(ctx context.Context, release *engine.Release, sequels []*Sequel) ([]*Sequel, error) {
	if len(sequels) == 0 {
		return nil, nil
	}
	first := submissionOf(sequels[0])
	alike := slices.DeleteFunc(slices.Clone(sequels), func(sequel *Sequel) bool {
		other := submissionOf(sequel)
		return other.Policy != first.Policy || slices.ContainsFunc(release.Algorithms, func(a *engine.Algorithm) bool {
			return other.keepsRunOf(a) != first.keepsRunOf(a)
		})
	})
	count, err := q.Portion(ctx, *submissionOf(alike...))
	return alike[:count], err
}

// AcceptSequels stores, all or none, sequels that are decided or one portion of others. It gives [ErrSuperseded] if the
// release is no longer live or an erasure has changed what they copy, and a [fault.Throttled] if there is no room.
//
// Call it in a change. An erasure erases in changes too, and then searches what was accepted meanwhile. So a
// sequel either sees the erasure here, or is seen by it.
func (q *Queue) AcceptSequels(ctx context.Context, tx *db.Tx, release *engine.Release, sequels []*Sequel) (err error) {
	if len(sequels) == 0 {
		return nil
	}
	copied := make([]record.Record, len(sequels))
	for i, sequel := range sequels {
		copied[i] = sequel.Of
	}
	switch intact, err := history.Unrevised(ctx, tx, copied); {
	case err != nil:
		return err
	case !intact:
		return ErrSuperseded
	}
	var unbook func()
	if sequels[0].Decided == nil {
		if unbook, err = q.admit(ctx, submissionOf(sequels...), release); err != nil {
			return err
		}
	}
	started, fields := time.Now(), keys.FieldsOf(release.Algorithms...)
	shard, submission := q.batch.shard(), &store.Submission{Release: release.Number}
	for _, sequel := range sequels {
		sequel.ID = record.NewID(shard)
		whole := record.Summary{
			Evaluation: sequel.evaluation(release), Subject: &sequel.Company.Subject, Facts: sequel.Of.Facts(),
		}
		entry := store.NewEntry(sequel.ID, whole)
		entry.Keys = history.KeysOf(sequel.Company, fields, true)
		submission.Entries = append(submission.Entries, entry)
	}
	err = q.write(context.WithoutCancel(ctx), submission, true).Err
	if q.charge(writing, time.Since(started)); err != nil && unbook != nil {
		unbook()
	}
	if errors.Is(err, store.ErrStaleRelease) {
		return ErrSuperseded
	}
	return err
}

func (s *Sequel) evaluation(release *engine.Release) *score.Evaluation {
	if e := s.Decided; e != nil {
		now := score.Now()
		e.ID, e.CreatedAt, e.SubmittedBy = s.ID.String(), s.ID.Time(), s.By
		e.StartedAt, e.FinishedAt, e.DurationMS = &now, &now, 0
		return e
	}
	cause := score.CauseRecheck
	if s.Retry {
		cause = score.CauseRetry
	}
	e := submissionOf(s).newEvaluation(s.ID, s.Company, release)
	e.Follow(s.Previous, cause)
	return e
}
