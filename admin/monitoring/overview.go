package monitoring

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/record"
)

// Overview is how the book stands.
type Overview struct {
	Companies int `json:"companies"` // that are monitored
	TakenOut  int `json:"taken_out"`
	Overdue   int `json:"overdue"`

	RecheckAfterDays map[string]int `json:"recheck_after_days"` // by policy
	Lists            []Pass         `json:"lists"`              // the screening of each live version
}

// Overview counts the book.
func (m *Monitoring) Overview(ctx context.Context) (_ *Overview, err error) {
	if err := m.queue.Catalog.Refresh(ctx); err != nil {
		return nil, err
	}
	live, o := m.queue.Catalog.Current(), &Overview{RecheckAfterDays: map[string]int{}}
	if o.Companies, err = m.countCompanies(ctx); err != nil {
		return nil, err
	}
	o.TakenOut, err = db.One[int](ctx, m.queue.DB, "SELECT count(*) FROM absences WHERE put_back_at IS NULL")
	if err != nil {
		return nil, err
	}
	o.Companies -= o.TakenOut
	if o.Overdue, err = m.countOverdue(ctx); err != nil {
		return nil, err
	}
	for _, policy := range live.Policies {
		if policy.RecheckAfterDays > 0 {
			o.RecheckAfterDays[policy.Name] = policy.RecheckAfterDays
		}
	}
	for _, name := range slices.Sorted(maps.Keys(live.Lists)) {
		switch pass, err := m.Screening(ctx, name, live.Lists[name].Version); {
		case err == nil:
			o.Lists = append(o.Lists, *pass)
		case !fault.NotFound.Is(err): // as for a version that went live before the upgrade
			return nil, err
		}
	}
	return o, nil
}

func (m *Monitoring) countOverdue(ctx context.Context) (int, error) {
	var args db.Args
	query := "SELECT count(*) FROM (" + overdueIn(m.queue.Catalog.Current(), &args) + ") o"
	return db.One[int](ctx, m.queue.DB, query, args...)
}

// BookEvent is an evaluation in which monitoring found something new.
type BookEvent struct {
	Named
	Cause            score.Cause    `json:"cause"`
	At               time.Time      `json:"at"`
	Previous         string         `json:"previous_evaluation_id"`
	PreviousDecision score.Decision `json:"previous_decision"`
}

// Changes gives them newest first.
func (m *Monitoring) Changes(ctx context.Context, paging db.Paging) (db.Page[BookEvent], error) {
	page, err := m.queue.History.Changed(ctx, paging)
	if err != nil {
		return db.Page[BookEvent]{}, err
	}
	return db.MapPage(page, func(stored *record.Record) (BookEvent, error) {
		event := BookEvent{Named: namedBy(*stored), At: stored.ID.Time()}
		if summary, damage := stored.Summary(); damage == nil {
			event.Cause, event.Previous, event.PreviousDecision = summary.Cause, summary.Previous, summary.PreviousDecision
		}
		return event, nil
	})
}
