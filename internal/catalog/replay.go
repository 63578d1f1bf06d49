package catalog

import (
	"context"
	"errors"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
)

// Replay re-runs a stored evaluation under the release that it was decided under.
func (c *Catalog) Replay(ctx context.Context, rec record.Record) (*engine.Replay, error) {
	if !rec.Status().Finished() {
		return nil, fault.Conflict.Errorf("the evaluation has not finished yet")
	}
	evaluation, err := rec.Evaluation()
	if err != nil {
		return nil, err
	}
	release, err := c.BareRelease(ctx, evaluation.Release)
	if err != nil {
		return nil, err
	}
	return release.Replay(evaluation)
}

// Replays is the outcome of replaying one page of all evaluations.
type Replays struct {
	Matched    int        `json:"matched"`
	Skipped    int        `json:"skipped"` // unfinished or erased
	Mismatches []Mismatch `json:"mismatches"`
	Next       *string    `json:"next"`
}

// Mismatch is an evaluation that does not replay as it was stored.
type Mismatch struct {
	ID          string   `json:"id"`
	Differences []string `json:"differences"`
}

// ReplayInto counts the replay of one record. A damaged one is a mismatch, and only an outage is an error.
func (c *Catalog) ReplayInto(ctx context.Context, rec record.Record, replays *Replays) error {
	switch replay, err := c.Replay(ctx, rec); {
	case fault.Conflict.Is(err), errors.Is(err, engine.ErrErased):
		replays.Skipped++
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case store.IsOutage(err):
		return err
	case err != nil:
		replays.Mismatches = append(replays.Mismatches, Mismatch{rec.ID.String(), []string{err.Error()}})
	case !replay.Matches:
		replays.Mismatches = append(replays.Mismatches, Mismatch{rec.ID.String(), replay.Differences})
	default:
		replays.Matched++
	}
	return nil
}
