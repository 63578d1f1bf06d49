package admin

import (
	"context"
	"errors"
	"strings"

	"github.com/assay-engine/assay/internal/filter"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
	"github.com/assay-engine/assay/queue"
)

// This is what leaderboards and webhooks have in common. Each is one job, which follows the feed for as long as
// its definition is there, and then clears up.

func followerJob(kind, name string, id store.Follower) store.Job {
	return queue.BackgroundJob(kind, name+"/"+string(id))
}

// errDeleted ends a follower whose definition is gone, or has been replaced by another of the same name.
var errDeleted = errors.New("deleted")

func (s services) handleFollower(kind string, follow func(ctx context.Context, name string, id store.Follower) error) {
	s.queue.Handle(kind, func(ctx context.Context, job *store.Job) error {
		name, id, _ := strings.Cut(job.Subject, "/")
		if err := follow(ctx, name, store.Follower(id)); !errors.Is(err, errDeleted) {
			return err
		}
		return s.store.DropFollower(ctx, store.Follower(id))
	})
}

// FilterErrors tells of the evaluations on which a where or rank_by failed. They count as not matching.
type FilterErrors struct {
	Errors    int          `json:"errors"`
	LastError *FilterError `json:"last_error,omitzero"`
}

// FilterError is one such failure.
type FilterError struct {
	Evaluation record.ID `json:"evaluation_id"`
	Message    string    `json:"message"`
}

// filterErrors makes the last error happen again, because its message may quote the company and so is not stored.
func (s services) filterErrors(ctx context.Context, progress store.Progress, where, rankBy string) (FilterErrors, error) {
	found := FilterErrors{Errors: progress.Errors}
	if progress.Errors == 0 {
		return found, nil
	}
	expressions, err := filter.Compile(where, rankBy)
	if err != nil {
		return found, err
	}
	records, err := s.store.Records(ctx, []record.ID{progress.LastError})
	if err != nil || len(records) == 0 {
		return found, err
	}
	verdict, err := expressions.Apply(records[0])
	if verdict.Fault != nil {
		found.LastError = &FilterError{Evaluation: progress.LastError, Message: verdict.Fault.Error()}
	}
	return found, err
}

// sift gives take the verdict on each evaluation, and counts the faults of those that take reports as its concern.
func (s services) sift(ctx context.Context, ids []record.ID, expressions *filter.Filter, progress *store.Progress, take func(record.ID, filter.Verdict) bool) error {
	records, err := s.store.Records(ctx, ids)
	for _, rec := range records {
		verdict, damage := expressions.Apply(rec)
		if damage != nil {
			// One record must not stop the follower for good.
			s.queue.Log.Error("skipping an evaluation that cannot be read", "evaluation", rec.ID)
		} else if take(rec.ID, verdict) && verdict.Fault != nil {
			progress.Errors, progress.LastError = progress.Errors+1, rec.ID
		}
	}
	return err
}
