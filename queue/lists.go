package queue

import (
	"context"
	"slices"
	"time"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/pause"
)

// A new release makes each process's submissions wait until it has loaded the release's lists.
// So every process is first asked to load a large version, and it goes live once they have.

const (
	preparationPatience = time.Minute
	preparationPoll     = 100 * time.Millisecond
)

// preparation is a row of list_preparations.
type preparation struct {
	Process, Name string
	Version       int
	AskedAt       time.Time
}

// PrepareList returns once every live process has loaded a stored version of a list, or has had a minute to.
// Call it before the change that makes the version live.
func (q *Queue) PrepareList(ctx context.Context, name string, version int) error {
	if quick, err := q.Catalog.Stage(ctx, name, version); err != nil || quick {
		return err
	}
	others, err := q.otherProcesses(ctx)
	if err != nil || len(others) == 0 {
		return err
	}
	asked := score.Now()
	err = q.DB.Write(ctx, func(tx *db.Tx) error {
		for _, id := range others {
			err := tx.Put("list_preparations", "process, name, version", preparation{id, name, version, asked})
			if err != nil {
				return err
			}
		}
		// Those of processes that died.
		return tx.Exec("DELETE FROM list_preparations WHERE asked_at < $1", asked.Add(-time.Hour))
	})
	if err != nil {
		return err
	}
	for time.Since(asked) < preparationPatience {
		if ready, err := q.isPrepared(ctx, name, version); err != nil || ready {
			return err
		}
		if err := pause.For(ctx, preparationPoll); err != nil {
			return err
		}
	}
	q.Log.Warn("a list goes live before every process has loaded it", "list", name, "version", version)
	return nil
}

func (q *Queue) isPrepared(ctx context.Context, name string, version int) (bool, error) {
	unready, err := db.All[string](ctx, q.DB,
		"SELECT process FROM list_preparations WHERE name = $1 AND version = $2", name, version)
	if err != nil {
		return false, err
	}
	alive, err := q.otherProcesses(ctx)
	return !slices.ContainsFunc(alive, func(id string) bool { return slices.Contains(unready, id) }), err
}

func (q *Queue) otherProcesses(ctx context.Context) (ids []string, err error) {
	q.reporter.mu.Lock()
	own := q.reporter.process.ID
	q.reporter.mu.Unlock()
	processes, err := q.Store.Processes(ctx)
	for _, process := range processes {
		if process.ID != own {
			ids = append(ids, process.ID)
		}
	}
	return ids, err
}

// keepListsReady loads what this process is asked to. An outage is logged by the stores' watches.
func (q *Queue) keepListsReady(ctx context.Context, process string, sweeps bool) {
	for pause.For(ctx, reportInterval) == nil {
		asked, _ := db.All[preparation](ctx, q.DB, "SELECT * FROM list_preparations WHERE process = $1", process)
		for _, p := range asked {
			if _, err := q.Catalog.Stage(ctx, p.Name, p.Version); err != nil && ctx.Err() == nil {
				q.Log.Warn("a list cannot be loaded", "list", p.Name, "version", p.Version, "error", err)
			}
			_ = q.DB.Write(ctx, func(tx *db.Tx) error {
				return tx.Exec("DELETE FROM list_preparations WHERE process = $1 AND name = $2 AND version = $3",
					process, p.Name, p.Version)
			})
		}
		if !sweeps { // or a quiet process would have dropped a staged version by its next submission
			_ = q.Catalog.Refresh(ctx)
		}
	}
}
