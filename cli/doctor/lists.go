package doctor

import (
	"context"

	"github.com/assay-engine/assay/admin/lists"
	"github.com/assay-engine/assay/internal/db"
)

// lists finds the watch lists that may be behind their publishers'.
func (f *findings) lists(ctx context.Context, d *db.DB) error {
	states, err := lists.States(ctx, d)
	if err != nil {
		return err
	}
	for _, state := range states {
		for _, warning := range state.Warnings {
			f.add(Warning, "the list %s: %s", state.Name, warning)
		}
		switch {
		case len(state.Warnings) > 0:
		case state.Live == nil:
			f.add(Warning, "the list %s has no live version", state.Name)
		default:
			f.add(OK, "the list %s is at version %d, entries: %d", state.Name, state.Live.Version, state.Live.Entries)
		}
	}
	return nil
}
