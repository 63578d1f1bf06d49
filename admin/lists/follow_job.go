package lists

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/pause"
	"github.com/assay-engine/assay/internal/store"
	"github.com/assay-engine/assay/queue"
)

const (
	followKind = "list_follow"

	longestWait = 10 * time.Second // after which a job that has been replaced ends
	firstRetry  = time.Minute
)

// followStep waits for the next fetch, or makes it. Its checkpoint is the list's row in list_follows.
func (l *Lists) followStep(ctx context.Context, job *queue.Job[struct{}]) error {
	follow, err := findFollow(ctx, l.queue.DB, job.Subject)
	if err != nil {
		return err
	}
	if follow == nil {
		return job.Finish(ctx, nil)
	}
	if wait := time.Until(follow.NextAt); wait > 0 {
		return pause.For(ctx, min(wait, longestWait))
	}
	// A file that was on its way when its URL was given up must not go live.
	fenced := db.WithPrecondition(ctx, func(tx *db.Tx) error { return job.CheckIn(ctx, tx) })
	err = l.fetch(fenced, follow)
	if ctx.Err() != nil || errors.Is(err, queue.ErrSuperseded) || store.IsOutage(err) {
		return err
	}
	if err != nil {
		l.queue.Log.Warn("a list cannot be fetched", "list", follow.Name, "error", err)
	}
	follow.record(score.Now(), err)
	return job.Save(ctx, func(tx *db.Tx) error { return tx.Put("list_follows", "name", follow) })
}

// fetch takes in each file once. So a rollback, or a draft that was dismissed, stands until the publisher's next.
func (l *Lists) fetch(ctx context.Context, follow *ListFollow) error {
	file, err := l.queue.Sources.Download(ctx, &follow.Download, follow.Validators, MaxFileBytes)
	if err != nil || file.Unchanged {
		return err
	}
	hash := auth.Digest(file.Content)
	if hash != follow.FileSHA256 {
		_, created, err := l.upload(ctx, request{actor: db.System, by: follow.FollowedBy, action: "list.upload"},
			Upload{Name: follow.Name, File: bytes.NewReader(file.Content), Options: follow.options(), url: follow.URL})
		if _, held := errors.AsType[*HeldError](err); held || created {
			follow.ChangedAt = new(score.Now())
		} else if errors.As(err, new(score.Diagnostics)) {
			return fmt.Errorf("the file was refused: %.1000s", file.Hide(err.Error()))
		} else if err != nil {
			return err
		}
	}
	follow.Validators, follow.FileSHA256 = file.Validators, hash
	return nil
}

// record tries again soon after a failure, and then less and less often.
func (f *ListFollow) record(now time.Time, failure error) {
	wait := duration(f.Every)
	if f.CheckedAt = &now; failure == nil {
		f.SucceededAt, f.Failures, f.Error = &now, 0, ""
	} else {
		wait = min(wait, firstRetry<<min(f.Failures, 10))
		f.Failures, f.Error = f.Failures+1, failure.Error()
	}
	f.NextAt = now.Add(wait)
}
