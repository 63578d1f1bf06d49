package monitoring

import (
	"context"
	"maps"
	"strconv"
	"time"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
)

// PassKind is why the book is gone through.
type PassKind string

// The kinds of pass.
const (
	ForList     PassKind = "list"     // a version of a list went live
	ForReturn   PassKind = "return"   // companies were put back, and may have missed some
	ForBacktest PassKind = "backtest" // what ForRelease would do; it stores no evaluation
	ForRelease  PassKind = "release"  // the live scripts are applied
	ForRetry    PassKind = "retry"    // what an outage left incomplete is retried
)

// PassKinds is every kind.
var PassKinds = []PassKind{ForList, ForReturn, ForBacktest, ForRelease, ForRetry}

// Pass is one pass through the book, with its report so far. It is never given up.
type Pass struct {
	ID      int          `json:"id"`
	Kind    PassKind     `json:"kind"`
	List    string       `json:"list,omitempty"`
	Version int          `json:"version,omitzero"`
	Release int          `json:"release"` // the one that was live at its start
	Status  score.Status `json:"status"`
	Error   string       `json:"error,omitempty"` // why it is stuck for now

	CreatedAt  time.Time  `json:"created_at"`
	CreatedBy  string     `json:"created_by"`
	FinishedAt *time.Time `json:"finished_at"`

	PassReport `db:"report"`
	Checkpoint checkpoint `json:"-"`
}

func (p *Pass) put(tx *db.Tx) error { return tx.Put("passes", "id", p) }

// start adds a pass under the release that is live in this change.
func (m *Monitoring) start(ctx context.Context, tx *db.Tx, pass *Pass) error {
	live, err := catalog.CurrentRelease(ctx, tx)
	if err != nil {
		return err
	}
	last, err := db.One[int](ctx, tx, "SELECT max(id) FROM passes")
	if err != nil {
		return err
	}
	pass.ID, pass.Release, pass.Status = last+1, live.Number, score.Waiting
	pass.CreatedAt, pass.CreatedBy = tx.Now, tx.Actor
	if err := pass.put(tx); err != nil {
		return err
	}
	return m.queue.StartJob(tx, passKind, "", struct{}{})
}

// startOnce gives the pass of a kind that is under way for the live release, if there is one, or else starts it.
func (m *Monitoring) startOnce(
	ctx context.Context, who auth.Identity, kind PassKind, allow func(*db.Tx) error,
) (pass *Pass, err error) {
	err = m.queue.DB.Change(ctx, who.Actor(), func(tx *db.Tx) (err error) {
		if err := allow(tx); err != nil {
			return err
		}
		pass, err = db.Find[Pass](ctx, tx, `SELECT * FROM passes
			WHERE finished_at IS NULL AND kind = $1 AND release = (SELECT max(number) FROM releases)`, kind)
		if err != nil || pass != nil {
			return err
		}
		pass = &Pass{Kind: kind}
		if err := m.start(ctx, tx, pass); err != nil {
			return err
		}
		tx.Audit("book."+string(kind), strconv.Itoa(pass.ID), map[string]string{"release": strconv.Itoa(pass.Release)})
		return nil
	})
	return pass, err
}

// Backtest finds what the live scripts would make of the book, and changes nothing.
func (m *Monitoring) Backtest(ctx context.Context, who auth.Identity) (*Pass, error) {
	if err := who.Require(auth.Author, auth.Reviewer); err != nil {
		return nil, err
	}
	return m.startOnce(ctx, who, ForBacktest, func(*db.Tx) error { return nil })
}

// Application names the backtest that an admin has seen.
type Application struct {
	Backtest int `json:"backtest" doc:"The id of a finished backtest of the book, with the scripts that are live."`
}

// Apply has the live scripts decide the book.
func (m *Monitoring) Apply(ctx context.Context, who auth.Identity, in Application) (*Pass, error) {
	if err := who.Require(auth.Admin); err != nil {
		return nil, err
	}
	return m.startOnce(ctx, who, ForRelease, func(tx *db.Tx) error {
		seen, err := db.Find[Pass](ctx, tx, "SELECT * FROM passes WHERE id = $1 AND kind = $2", in.Backtest, ForBacktest)
		switch {
		case err != nil:
			return err
		case seen == nil:
			return score.Invalid("backtest", "must be the id of a backtest of the book")
		case !seen.Status.Finished():
			return fault.Conflict.Errorf("backtest %d has not finished", seen.ID)
		}
		current, err := hasLiveScripts(ctx, tx, seen.Release)
		if err == nil && !current {
			return fault.Conflict.Errorf("other scripts have gone live since backtest %d: backtest the book again", seen.ID)
		}
		return err
	})
}

func hasLiveScripts(ctx context.Context, q db.Querier, release int) (bool, error) {
	then, err := catalog.GetRelease(ctx, q, release)
	if err != nil {
		return false, err
	}
	live, err := catalog.CurrentRelease(ctx, q)
	return err == nil && maps.Equal(then.Algorithms, live.Algorithms), err
}

// Retry retries every current evaluation that an outage left incomplete, and ends the wait of re-checks that failed.
func (m *Monitoring) Retry(ctx context.Context, who auth.Identity) (*Pass, error) {
	if err := who.Require(auth.Admin); err != nil {
		return nil, err
	}
	return m.startOnce(ctx, who, ForRetry, func(tx *db.Tx) error {
		if err := tx.Exec("UPDATE rechecks SET due = $1 WHERE due > $1", tx.Now); err != nil {
			return err
		}
		return m.wakeRechecks(tx)
	})
}

// Pass gives one by its id.
func (m *Monitoring) Pass(ctx context.Context, id int) (*Pass, error) {
	pass, err := db.Find[Pass](ctx, m.queue.DB, "SELECT * FROM passes WHERE id = $1", id)
	if err == nil && pass == nil {
		return nil, fault.NotFound.Errorf("there is no pass %d", id)
	}
	return pass, err
}

// Passes gives them newest first.
func (m *Monitoring) Passes(ctx context.Context, paging db.Paging) (db.Page[Pass], error) {
	before, err := paging.Before()
	if err != nil {
		return db.Page[Pass]{}, err
	}
	return db.PageOf(ctx, m.queue.DB, paging, func(pass *Pass) string { return strconv.Itoa(pass.ID) },
		"SELECT * FROM passes WHERE id < $1 ORDER BY id DESC", before)
}

// Screening gives the pass of a version of a list: the latest, if it has gone live more than once.
func (m *Monitoring) Screening(ctx context.Context, list string, version int) (*Pass, error) {
	pass, err := db.Find[Pass](ctx, m.queue.DB,
		"SELECT * FROM passes WHERE list = $1 AND version = $2 AND kind = $3 ORDER BY id DESC LIMIT 1",
		list, version, ForList)
	if err == nil && pass == nil {
		return nil, fault.NotFound.Errorf(
			"version %d of the list %.64q has no screening: a version has one from the moment it goes live", version, list)
	}
	return pass, err
}
