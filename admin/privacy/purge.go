package privacy

import (
	"context"
	"slices"
	"time"

	"github.com/assay-engine/assay/admin/leaderboards"
	"github.com/assay-engine/assay/internal/pause"
	"github.com/assay-engine/assay/queue"
)

// purger takes what has been erased out of the files.
type purger struct {
	queue  *queue.Queue
	boards *leaderboards.Leaderboards
}

// purge is the checkpoint of a purge.
type purge struct {
	DatabaseOnly bool     `json:"database_only"` // nothing was erased, and only the job's own row has to go
	Rewritten    bool     `json:"rewritten"`     // all is done but SQLite's log
	Complete     bool     `json:"complete"`      // every Redis has rewritten its file
	Notes        []string `json:"notes"`
}

const (
	postgresNote = "PostgreSQL keeps the old rows in its files until a vacuum has freed their space and it is reused " +
		"(VACUUM (FULL, ANALYZE) does both at once), and in its write-ahead log, its archives and its standbys"
	readerNote = "SQLite's log holds the data until a reader, such as a backup or a BI tool, ends its transaction: " +
		"this waits for that"
)

func (p purge) notes(done bool) []string {
	if done {
		return p.Notes
	}
	return append(slices.Clone(p.Notes), readerNote)
}

// advance reports whether the purge is done. If not, save the state and call it again.
func (p purger) advance(ctx context.Context, state *purge) (done bool, err error) {
	if !state.Rewritten {
		if err := p.rewrite(ctx, state); err != nil {
			return false, err
		}
		state.Rewritten = true
	} else if err := pause.For(ctx, time.Second); err != nil {
		return false, err
	}
	return p.queue.DB.EmptyLog(ctx)
}

func (p purger) rewrite(ctx context.Context, state *purge) (err error) {
	if state.DatabaseOnly {
		return p.queue.DB.WipePages(ctx)
	}
	if err := p.boards.AwaitReranked(ctx); err != nil {
		return err
	}
	if state.Complete, state.Notes, err = p.queue.Store.RewriteFiles(ctx); err != nil {
		return err
	}
	if p.queue.DB.IsPostgres() {
		state.Notes = append(state.Notes, postgresNote)
	}
	if err := p.queue.DB.PurgeIndex(ctx); err != nil {
		return err
	}
	return p.queue.DB.WipePages(ctx)
}

// dropAnswers empties the cache of what sources said.
func (p purger) dropAnswers(ctx context.Context) error {
	return p.queue.Store.DropAnswers(ctx)
}
