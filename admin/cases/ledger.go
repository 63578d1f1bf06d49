package cases

import (
	"context"
	"maps"
	"slices"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/record"
)

// subject is what has at most one open case, and one decision in force.
type subject struct {
	company record.CompanyRef
	policy  string
}

// ledger is the cases within one change. It writes at the end, so a page of the feed costs a few statements.
type ledger struct {
	ctx context.Context
	tx  *db.Tx

	// These have the subjects that have been loaded.
	open     map[subject]*Row
	standing map[subject]*standing

	lastID    int
	changed   map[int]*Row
	restood   map[subject]bool
	events    []Event
	decisions []history.Decision
}

func write(ctx context.Context, tx *db.Tx, decide func(*ledger) error) (err error) {
	l := &ledger{
		ctx: ctx, tx: tx, open: map[subject]*Row{}, standing: map[subject]*standing{},
		changed: map[int]*Row{}, restood: map[subject]bool{},
	}
	if l.lastID, err = db.One[int](ctx, tx, "SELECT max(id) FROM cases"); err != nil {
		return err
	}
	if err := decide(l); err != nil {
		return err
	}
	return l.flush()
}

// load reads the open cases and standing decisions of some companies. Call it before changing any of them.
func (l *ledger) load(companies ...record.CompanyRef) error {
	// The || keeps SQLite from reading every open case by its status.
	rows, err := db.AllIn[Row](l.ctx, l.tx, "SELECT * FROM cases WHERE status || '' = 'open' AND company IN", companies)
	if err != nil {
		return err
	}
	for i := range rows {
		l.open[rows[i].subject()] = &rows[i]
	}
	stood, err := db.AllIn[standing](l.ctx, l.tx, "SELECT * FROM standing_decisions WHERE company IN", companies)
	for i := range stood {
		l.standing[subject{stood[i].Company, stood[i].Policy}] = &stood[i]
	}
	return err
}

// get reads a case whose company has not been erased, and loads that company.
func (l *ledger) get(id int) (*Row, error) {
	row, err := get(l.ctx, l.tx, id)
	if err != nil {
		return nil, err
	}
	if row.Company == nil {
		return nil, row.errErased()
	}
	if err := l.load(*row.Company); err != nil || row.Status != Open {
		return row, err
	}
	return l.open[row.subject()], nil
}

// current reads a company's current evaluation, which a case may not have caught up with.
func (l *ledger) current(about subject) (*evaluation, error) {
	stored, err := history.CurrentIn(l.ctx, l.tx, about.company, about.policy)
	if err != nil || stored == nil {
		return nil, err
	}
	return decode(*stored)
}

func (l *ledger) openCase(about subject, e *evaluation, cause Cause) *Row {
	l.lastID++
	row := &Row{ID: l.lastID, Company: &about.company, Policy: about.policy, Status: Open, Cause: cause, OpenedAt: l.tx.Now}
	row.follow(e)
	l.open[about] = row
	l.note(row, Event{Kind: WasOpened, Decision: e.Decision})
	return row
}

func (l *ledger) close(row *Row, event Event) {
	l.note(row, event)
	row.close(event.Decision, l.events[len(l.events)-1].Actor, l.tx.Now)
	delete(l.open, row.subject())
}

// note adds an event, and has the case stored as it is at the end of the change.
func (l *ledger) note(row *Row, event Event) {
	row.LastEvent++
	event.Case, event.Number, event.At, event.Evaluation = row.ID, row.LastEvent, l.tx.Now, row.Evaluation
	if event.Actor == "" {
		event.Actor = l.tx.Actor
	}
	l.events, l.changed[row.ID] = append(l.events, event), row
}

// stand sets a standing decision, or with nil ends it.
func (l *ledger) stand(about subject, decided *standing) {
	l.standing[about], l.restood[about] = decided, true
}

func (l *ledger) putInForce(e *evaluation, caseID int, decision score.Decision, by string) {
	l.decisions = append(l.decisions, history.Decision{
		Evaluation: e.id, Case: caseID, Decision: decision, DecidedBy: by, Carried: l.tx.Actor == db.System,
	})
}

// putStricterInForce is what holds while a case is open on a company that an analyst has decided.
func (l *ledger) putStricterInForce(e *evaluation, row *Row, decided *standing) {
	if e.Decision.Stricter(decided.Decision) {
		l.putInForce(e, row.ID, e.Decision, history.ByPolicy)
	} else {
		l.putInForce(e, row.ID, decided.Decision, decided.DecidedBy)
	}
}

// flush writes cases in order, so that one is closed before its successor is open.
func (l *ledger) flush() error {
	var rows []Row
	for _, id := range slices.Sorted(maps.Keys(l.changed)) {
		rows = append(rows, *l.changed[id])
	}
	if err := db.PutAll(l.tx, "cases", "id", rows); err != nil {
		return err
	}
	if err := db.PutAll(l.tx, "case_events", "case_id, number", l.events); err != nil {
		return err
	}
	var stood []standing
	for about := range l.restood {
		if decided := l.standing[about]; decided != nil {
			stood = append(stood, *decided)
			continue
		}
		err := l.tx.Exec("DELETE FROM standing_decisions WHERE company = $1 AND policy = $2", about.company, about.policy)
		if err != nil {
			return err
		}
	}
	if err := db.PutAll(l.tx, "standing_decisions", "company, policy", stood); err != nil {
		return err
	}
	return history.AddDecisions(l.ctx, l.tx, l.decisions)
}
