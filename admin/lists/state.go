package lists

import (
	"context"
	"fmt"

	"github.com/assay-engine/assay/internal/db"
)

// ListState is a list as it stands.
type ListState struct {
	Name     string        `json:"name"`
	Live     *ListVersion  `json:"live,omitempty"`
	Held     []ListVersion `json:"held" doc:"The versions that wait to be confirmed, newest first."`
	Follow   *ListFollow   `json:"follow,omitempty"`
	Warnings []string      `json:"warnings" doc:"What needs a person's attention."`
}

// LiveVersion is 0 if there is none.
func (s *ListState) LiveVersion() int {
	if s.Live == nil {
		return 0
	}
	return s.Live.Version
}

// State describes one list.
func (l *Lists) State(ctx context.Context, name string) (state *ListState, err error) {
	err = l.queue.DB.Snapshot(ctx, func(tx *db.Tx) (err error) {
		state, err = stateOf(ctx, tx, name)
		return err
	})
	return state, err
}

// States describes every list that has a version or follows a URL, in order of name.
func States(ctx context.Context, d *db.DB) (states []*ListState, err error) {
	err = d.Snapshot(ctx, func(tx *db.Tx) error {
		names, err := db.All[string](ctx, tx,
			"SELECT name FROM list_versions UNION SELECT name FROM list_follows ORDER BY name")
		if err != nil {
			return err
		}
		states = make([]*ListState, len(names))
		for i, name := range names {
			if states[i], err = stateOf(ctx, tx, name); err != nil {
				return err
			}
		}
		return nil
	})
	return states, err
}

func stateOf(ctx context.Context, q db.Querier, name string) (*ListState, error) {
	latest, err := latestVersion(ctx, q, name)
	if err != nil {
		return nil, err
	}
	state := &ListState{Name: name}
	if state.Follow, err = findFollow(ctx, q, name); err != nil {
		return nil, err
	}
	if latest == 0 && state.Follow == nil {
		return nil, noList(name)
	}
	live, err := liveVersion(ctx, q, name)
	if err != nil {
		return nil, err
	}
	if live != 0 {
		if state.Live, err = getVersion(ctx, q, name, live); err != nil {
			return nil, err
		}
	}
	state.Held, err = db.All[ListVersion](ctx, q,
		"SELECT * FROM list_versions WHERE name = $1 AND hold IS NOT NULL ORDER BY version DESC", name)
	for i := range state.Held {
		state.Held[i].Status = Held
	}
	state.Warnings = state.warnings()
	return state, err
}

func (s *ListState) warnings() (warnings []string) {
	if len(s.Held) > 0 {
		warnings = append(warnings,
			fmt.Sprintf("version %d waits to be confirmed, because %s", s.Held[0].Version, s.Held[0].Hold.Reason))
	}
	if s.Follow != nil && s.Follow.Error != "" {
		warnings = append(warnings, "the last fetch failed: "+s.Follow.Error)
	}
	if s.Follow != nil && s.Follow.Stale != "" {
		warnings = append(warnings, "it is stale: "+s.Follow.Stale)
	}
	return warnings
}
