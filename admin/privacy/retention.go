package privacy

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/assay-engine/assay/admin/batches"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/pause"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/queue"
)

// Retention erases evaluations by age, if an admin has asked for that. Each day it takes up where it left off.
type Retention struct {
	queue *queue.Queue
	files purger
}

const (
	retentionKind    = "retention"
	day              = 24 * time.Hour
	maxRetentionDays = 36_500

	// retentionPoll is how long a job that has been replaced may linger.
	retentionPoll = time.Minute
)

// NewRetention changes the setting. What it leaves out stays as it is.
type NewRetention struct {
	Days        *int `json:"days,omitzero"`         // 0 keeps everything
	MinimumDays *int `json:"minimum_days,omitzero"` // 0 lets an erasure take evaluations of any age
}

// RetentionStatus is the setting, and how far it has been applied.
type RetentionStatus struct {
	Days          int        `json:"days"`           // the age at which evaluations are erased; 0 keeps everything
	MinimumDays   int        `json:"minimum_days"`   // the age below which nothing is erased
	ErasedThrough *time.Time `json:"erased_through"` // all that are older are erased or held
	Erased        int        `json:"erased"`         // since the days were set
	Held          int        `json:"held"`
	Notes         []string   `json:"notes"` // as in an erasure
}

// retains reports whether an evaluation is inside the minimum.
func (r *RetentionStatus) retains(id record.ID, now time.Time) bool {
	return r.MinimumDays > 0 && id.Time().AddDate(0, 0, r.MinimumDays).After(now)
}

type retentionRow struct {
	RetentionStatus
	ID int // always 0
}

func readRetention(ctx context.Context, q db.Querier) (*RetentionStatus, error) {
	row, err := db.One[retentionRow](ctx, q, "SELECT * FROM retention")
	return &row.RetentionStatus, err
}

func (r *RetentionStatus) put(tx *db.Tx) error {
	return tx.Put("retention", "id", retentionRow{RetentionStatus: *r})
}

// Get gives the setting and its progress.
func (r *Retention) Get(ctx context.Context) (*RetentionStatus, error) {
	return readRetention(ctx, r.queue.DB)
}

// Set takes effect at once: nothing more is erased under the old setting.
func (r *Retention) Set(ctx context.Context, who auth.Identity, request NewRetention) (*RetentionStatus, error) {
	if err := who.Require(auth.Admin); err != nil {
		return nil, err
	}
	var after *RetentionStatus
	err := r.queue.DB.Change(ctx, who.Actor(), func(tx *db.Tx) error {
		before, err := readRetention(ctx, tx)
		if err != nil {
			return err
		}
		if after, err = request.apply(*before); err != nil {
			return err
		}
		tx.Audit("retention.set", "policy", map[string]string{
			"days": strconv.Itoa(after.Days), "before": strconv.Itoa(before.Days),
			"minimum_days": strconv.Itoa(after.MinimumDays), "minimum_before": strconv.Itoa(before.MinimumDays),
		})
		if request.Days == nil {
			return after.put(tx)
		}
		after.Erased = 0
		return r.restart(ctx, tx, after)
	})
	return after, err
}

func (n NewRetention) apply(setting RetentionStatus) (*RetentionStatus, error) {
	if n.Days != nil {
		setting.Days = *n.Days
	}
	if n.MinimumDays != nil {
		setting.MinimumDays = *n.MinimumDays
	}
	switch undercut := setting.Days > 0 && setting.Days < setting.MinimumDays; {
	case n == NewRetention{}, setting.Days < 0, setting.Days > maxRetentionDays:
		return nil, score.Invalid("days",
			"is required: the age at which to erase, from 1 to %d, or 0 to keep everything", maxRetentionDays)
	case setting.MinimumDays < 0, setting.MinimumDays > maxRetentionDays:
		return nil, score.Invalid("minimum_days", "must be from 1 to %d, or 0 for no minimum", maxRetentionDays)
	case undercut && n.Days != nil:
		return nil, score.Invalid("days", "must be 0, or at least the minimum retention of %d days", setting.MinimumDays)
	case undercut:
		return nil, score.Invalid("minimum_days",
			"must be at most the %d days after which evaluations are erased: raise days with it", setting.Days)
	}
	return &setting, nil
}

type retentionState struct {
	Span   queue.Span `json:"span"`   // what is left of this round; between rounds, Before is zero
	Erased bool       `json:"erased"` // something, since the files were purged
	Purge  purge      `json:"purge"`
	NextAt time.Time  `json:"next_at"`
}

// restart has a new job begin with the oldest evaluation. Even with nothing to erase, it may owe the old one's purge.
func (r *Retention) restart(ctx context.Context, tx *db.Tx, setting *RetentionStatus) error {
	old, err := queue.StateOf[retentionState](ctx, tx, retentionKind, "")
	if err != nil {
		return err
	}
	setting.Held, setting.ErasedThrough = 0, nil
	if err := setting.put(tx); err != nil {
		return err
	}
	return r.queue.StartJob(tx, retentionKind, "", retentionState{Erased: old != nil && old.Erased})
}

func (r *Retention) step(ctx context.Context, job *queue.Job[retentionState]) error {
	setting, err := r.Get(ctx)
	if err != nil {
		return err
	}
	switch state := &job.State; {
	case time.Now().Before(state.NextAt):
		return pause.For(ctx, min(time.Until(state.NextAt), retentionPoll))
	case setting.Days > 0 && state.Span.Before.IsZero():
		state.Span.Before = record.IDAt(time.Now().Add(-time.Duration(setting.Days) * day))
		if err := r.queue.History.AwaitFinished(ctx, state.Span.Before); err != nil {
			return err
		}
		return job.Save(ctx, nil)
	case !state.Span.Done():
		return r.expire(ctx, job)
	default:
		return r.endRound(ctx, job, setting.Days == 0)
	}
}

// expire saves after each few evaluations, and a save fails once the setting has changed.
func (r *Retention) expire(ctx context.Context, job *queue.Job[retentionState]) error {
	rest := job.State.Span
	found, err := queue.Scan(ctx, r.queue, &rest, func(_ context.Context, stored record.Record, ids *[]record.ID) error {
		if summary, damage := stored.Summary(); damage != nil || summary.Subject != nil || !summary.Erased() {
			*ids = append(*ids, stored.ID)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, batch := range found {
		for ids := range slices.Chunk(*batch, eraseAtOnce) {
			job.State.Span.After = ids[len(ids)-1]
			began := time.Now()
			if err := job.Save(ctx, func(tx *db.Tx) error { return r.erase(ctx, tx, &job.State, ids) }); err != nil {
				return err
			}
			r.queue.Yield(ctx, time.Since(began))
		}
	}
	job.State.Span = rest
	return job.Save(ctx, nil)
}

// erase takes the company's identity too, also from the tombstones that a member's erasure left.
func (r *Retention) erase(ctx context.Context, tx *db.Tx, state *retentionState, ids []record.ID) error {
	guard, err := readGuard(ctx, tx)
	if err != nil {
		return err
	}
	err = eraseEvaluations(ctx, r.queue, tx, ids, func(whole *record.Summary) bool {
		if guard.holds.coversEvaluation(whole) {
			guard.retention.Held++
			return false
		}
		if !whole.Erased() {
			whole.Erase(tx.Now)
		}
		whole.Subject, state.Erased = nil, true
		guard.retention.Erased++
		return true
	})
	if err != nil {
		return err
	}
	return guard.retention.put(tx)
}

func (r *Retention) endRound(ctx context.Context, job *queue.Job[retentionState], last bool) (err error) {
	state, done, save := &job.State, true, job.Save
	if state.Erased {
		if done, err = r.files.advance(ctx, &state.Purge); err != nil {
			return err
		}
	}
	if done && last {
		save = job.Finish
	}
	return save(ctx, func(tx *db.Tx) error {
		if err := batches.DropAbandoned(ctx, tx); err != nil {
			return err
		}
		setting, err := readRetention(ctx, tx)
		if err != nil {
			return err
		}
		setting.Notes = state.Purge.notes(done)
		if reached := state.Span.Before; done && !last {
			setting.ErasedThrough = new(reached.Time())
			*state = retentionState{Span: queue.Span{After: reached}, NextAt: tx.Now.Add(day)}
		}
		return setting.put(tx)
	})
}

// fail tells why, and tries again in an hour.
func (r *Retention) fail(ctx context.Context, tx *db.Tx, job *queue.Job[retentionState], cause error) error {
	setting, err := readRetention(ctx, tx)
	if err != nil {
		return err
	}
	setting.Held = 0
	setting.Notes = []string{"The retention has stopped, and will try again within an hour: " + cause.Error()}
	if err := setting.put(tx); err != nil {
		return err
	}
	// The job in hand may have got further than what it saved, so the next begins with the oldest evaluation.
	next := retentionState{Erased: job.State.Erased || !job.State.Span.Before.IsZero(), NextAt: tx.Now.Add(time.Hour)}
	return r.queue.StartJob(tx, retentionKind, "", next)
}
