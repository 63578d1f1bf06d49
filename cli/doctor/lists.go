package doctor

import (
	"context"

	"github.com/assay-engine/assay/admin/lists"
	"github.com/assay-engine/assay/internal/db"
)

// ExamineLists finds the watch lists that may be behind their publishers'.
func ExamineLists(ctx context.Context, d *db.DB) ([]Finding, error) {
	states, err := lists.States(ctx, d)
	if err != nil {
		return nil, err
	}
	var found findings
	for _, state := range states {
		for _, warning := range state.Warnings {
			found.add(Warning, "the list %s: %s", state.Name, warning)
		}
		switch {
		case len(state.Warnings) > 0:
		case state.Live == nil:
			found.add(Warning, "the list %s has no live version", state.Name)
		default:
			found.add(OK, "the list %s is at version %d, entries: %d", state.Name, state.Live.Version, state.Live.Entries)
		}
	}
	return found, nil
}
