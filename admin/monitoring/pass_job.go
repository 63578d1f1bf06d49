package monitoring

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/pause"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
	"github.com/assay-engine/assay/queue"
)

// Nobody slips through a pass. Once Redis is pinned to its release, no evaluation can be accepted under an earlier one.
// Those that were are either finished, and so in the book, or open, and then their companies are put off until they
// have finished. A pass brings whom it affects up to the lists that are live, so the order of passes does not matter.

const passKind = "monitoring_passes"

type passJob = queue.Job[struct{}]

type checkpoint struct {
	Stage   stage             `json:"stage"`
	Open    record.ID         `json:"open,omitzero"`    // the open evaluations from here on have been noted
	Company record.CompanyRef `json:"company,omitzero"` // the last that the stage has dealt with
	Made    record.ID         `json:"made,omitzero"`    // the newest evaluation of the last step
}

type stage int

const (
	noteOpen stage = iota
	readBook
	awaitOpen
)

const (
	readAtOnce = 128
	// writeAtOnce bounds the new evaluations of a step, for whose write every other change waits.
	writeAtOnce = 128

	waitPoll     = 100 * time.Millisecond
	failurePause = 10 * time.Second
)

// errWaiting says that a pass can do nothing just now.
var errWaiting = errors.New("the pass waits for evaluations")

// stepPasses advances the most urgent pass that can advance. So one that waits or fails holds up no other.
func (m *Monitoring) stepPasses(ctx context.Context, job *passJob) error {
	passes, err := db.All[Pass](ctx, m.queue.DB, `SELECT * FROM passes WHERE finished_at IS NULL
		ORDER BY CASE WHEN error <> '' THEN 2 WHEN kind IN ($1, $2) THEN 0 ELSE 1 END, id`, ForList, ForReturn)
	if err != nil {
		return err
	}
	if len(passes) == 0 {
		m.update.Store(nil)
		return job.Finish(ctx, nil)
	}
	rest := failurePause
	for _, pass := range passes {
		switch err := m.advance(ctx, job, pass); {
		case errors.Is(err, errWaiting):
			rest = waitPoll
		case errors.Is(err, queue.ErrSuperseded):
			return m.queue.Catalog.Refresh(ctx) // the release may be why
		case err == nil, ctx.Err() != nil, store.IsOutage(err):
			return err
		case pass.Error == "":
			m.queue.Log.Error("a pass through the book fails, and will be tried again", "pass", pass.ID, "error", err)
			pass.Error = "there was an internal error, which is in the server's log; it is being tried again"
			return job.Save(ctx, pass.put)
		}
	}
	return pause.For(ctx, rest)
}

func (m *Monitoring) advance(ctx context.Context, job *passJob, pass Pass) error {
	pass.Status, pass.Error, pass.Decisions = score.Processing, "", slices.Clone(pass.Decisions)
	if made := pass.Checkpoint.Made; !made.IsZero() {
		if err := m.queue.History.CatchUp(ctx); err != nil {
			return err
		}
		switch _, err := m.queue.History.Record(ctx, made.String()); {
		case fault.NotFound.Is(err):
			return job.Save(ctx, pass.startOver)
		case err != nil:
			return err
		}
		pass.Checkpoint.Made = record.ID{}
	}
	switch pass.Checkpoint.Stage {
	case noteOpen:
		return m.noteOpen(ctx, job, &pass)
	case readBook:
		return m.readBook(ctx, job, &pass)
	default:
		return m.awaitOpen(ctx, job, &pass)
	}
}

// startOver follows a restore, or the loss of Redis, that kept a step's checkpoint and not its evaluations.
func (p *Pass) startOver(tx *db.Tx) error {
	p.PassReport, p.Checkpoint = PassReport{}, checkpoint{}
	if err := tx.Exec("DELETE FROM pass_findings WHERE pass = $1", p.ID); err != nil {
		return err
	}
	return p.put(tx)
}

// noteOpen puts off the companies that are being evaluated under an earlier release.
func (m *Monitoring) noteOpen(ctx context.Context, job *passJob, pass *Pass) error {
	if err := m.queue.Catalog.Refresh(ctx); err != nil {
		return err
	}
	before := cmp.Or(pass.Checkpoint.Open, record.LastID)
	ids, err := m.queue.Store.OpenIDs(ctx, nil, record.ID{}, before, db.MaxPageSize)
	if err != nil {
		return err
	}
	open, err := m.stillOpen(ctx, ids)
	if err != nil {
		return err
	}
	var waits []wait
	for id, summary := range open {
		if summary.Release < pass.Release {
			waits = append(waits, wait{record.RefOf(summary.Subject.Key()), id})
		}
	}
	if len(ids) == db.MaxPageSize {
		pass.Checkpoint.Open = ids[len(ids)-1]
	} else if pass.Total, err = m.countCompanies(ctx); err == nil {
		pass.Checkpoint = checkpoint{Stage: readBook}
	} else {
		return err
	}
	return job.Save(ctx, func(tx *db.Tx) error { return addWaits(tx, pass, waits) })
}

// stillOpen leaves out a damaged record, which will never be a company's current one.
func (m *Monitoring) stillOpen(ctx context.Context, ids []record.ID) (map[record.ID]record.Summary, error) {
	records, err := m.queue.Store.Records(ctx, ids)
	open := map[record.ID]record.Summary{}
	for _, found := range records {
		if summary, damage := found.Summary(); damage == nil && !summary.Status.Finished() {
			open[found.ID] = summary
		}
	}
	return open, err
}

func (m *Monitoring) countCompanies(ctx context.Context) (int, error) {
	if err := m.queue.History.CatchUp(ctx); err != nil {
		return 0, err
	}
	return db.One[int](ctx, m.queue.DB, "SELECT count(*) FROM (SELECT DISTINCT company FROM current_evaluations) book")
}

// wait is a row of pass_waits.
type wait struct {
	Company    record.CompanyRef
	Evaluation record.ID
}

func addWaits(tx *db.Tx, pass *Pass, waits []wait) error {
	rows := make([][]any, len(waits))
	for i, w := range waits {
		rows[i] = []any{pass.ID, w.Company, w.Evaluation}
	}
	_, err := tx.InsertRows("INSERT INTO pass_waits (pass, company, evaluation)", rows, "ON CONFLICT DO NOTHING")
	if err != nil {
		return err
	}
	return pass.put(tx)
}

func (m *Monitoring) readBook(ctx context.Context, job *passJob, pass *Pass) error {
	at := &pass.Checkpoint
	return m.examine(ctx, job, pass, nil, func() (entries []history.BookEntry, more bool, err error) {
		if entries, err = m.queue.History.Book(ctx, at.Company, readAtOnce); len(entries) == 0 {
			*at = checkpoint{Stage: awaitOpen}
			return nil, false, err
		}
		last := entries[len(entries)-1].Company
		putOff, err := db.All[record.CompanyRef](ctx, m.queue.DB,
			"SELECT company FROM pass_waits WHERE pass = $1 AND company > $2 AND company <= $3", pass.ID, at.Company, last)
		at.Company = last
		isPutOff := func(entry history.BookEntry) bool { return slices.Contains(putOff, entry.Company) }
		return slices.DeleteFunc(entries, isPutOff), true, err
	})
}

// awaitOpen goes round the companies that were put off, and examines those whose evaluations have all finished.
func (m *Monitoring) awaitOpen(ctx context.Context, job *passJob, pass *Pass) error {
	var ready []record.CompanyRef
	for after := (record.CompanyRef{}); len(ready) == 0; {
		waits, err := db.All[wait](ctx, m.queue.DB,
			`SELECT company, evaluation FROM pass_waits WHERE pass = $1 AND company IN
			(SELECT company FROM pass_waits WHERE pass = $1 AND company > $2 ORDER BY company LIMIT $3) ORDER BY company`,
			pass.ID, after, readAtOnce)
		switch {
		case err != nil:
			return err
		case len(waits) == 0 && !after.IsZero():
			return errWaiting
		case len(waits) == 0:
			return m.awaitRechecks(ctx, job, pass)
		}
		if ready, err = m.readyOf(ctx, waits); err != nil {
			return err
		}
		after = waits[len(waits)-1].Company
	}
	done := func(tx *db.Tx) error {
		args := db.Args{pass.ID}
		statement := "DELETE FROM pass_waits WHERE pass = $1 AND company IN " + db.List(&args, ready)
		return tx.Exec(statement, args...)
	}
	return m.examine(ctx, job, pass, done, func() ([]history.BookEntry, bool, error) {
		entries, err := m.queue.History.BookOf(ctx, ready)
		return entries, false, err
	})
}

// readyOf takes waits in order of company.
func (m *Monitoring) readyOf(ctx context.Context, waits []wait) ([]record.CompanyRef, error) {
	ids, companies := make([]record.ID, len(waits)), make([]record.CompanyRef, len(waits))
	for i, w := range waits {
		ids[i], companies[i] = w.Evaluation, w.Company
	}
	open, err := m.stillOpen(ctx, ids)
	busy := map[record.CompanyRef]bool{}
	for _, w := range waits {
		if _, isOpen := open[w.Evaluation]; isOpen {
			busy[w.Company] = true
		}
	}
	return slices.DeleteFunc(slices.Compact(companies), func(c record.CompanyRef) bool { return busy[c] }), err
}

// awaitRechecks ends a pass once each re-check that it asked for has been tried. One that failed stays owed.
func (m *Monitoring) awaitRechecks(ctx context.Context, job *passJob, pass *Pass) error {
	owed, err := db.One[bool](ctx, m.queue.DB, "SELECT 1 FROM rechecks WHERE pass = $1 LIMIT 1", pass.ID)
	if err != nil {
		return err
	}
	if owed {
		return errWaiting
	}
	return job.Save(ctx, func(tx *db.Tx) error {
		pass.Status, pass.FinishedAt, pass.Total = score.Processed, &tx.Now, pass.Done()
		pass.audit(tx)
		return pass.put(tx)
	})
}

func (p *Pass) audit(tx *db.Tx) {
	details := map[string]string{}
	for name, count := range map[string]int{
		"pass": p.ID, "release": p.Release, "companies": p.Companies, "affected": p.Affected, "rechecks": p.Rechecks,
		"erased": p.Unchecked.Erased, "never_screened": p.Unchecked.NeverScreened, "damaged": p.Unchecked.Damaged,
		"taken_out": p.Unchecked.TakenOut,
	} {
		details[name] = strconv.Itoa(count)
	}
	if p.Kind == ForList {
		details["version"] = strconv.Itoa(p.Version)
		tx.Audit("list.screen", p.List, details)
	} else if p.Kind != ForBacktest {
		tx.Audit("book.finish", strconv.Itoa(p.ID), details)
	}
}

// examine is one step through some of the book, which next gives in order. It saves the new evaluations, the findings
// and the pass together with what also writes, which may be nil.
func (m *Monitoring) examine(
	ctx context.Context, job *passJob, pass *Pass, also func(*db.Tx) error,
	next func() (entries []history.BookEntry, more bool, err error),
) error {
	e, err := m.newExaminer(ctx, pass)
	if err != nil {
		return err
	}
	if err := m.queue.History.CatchUp(ctx); err != nil {
		return err
	}
	var met []finding
	batches, err := queue.ScanFrom(ctx, m.queue, func() (records []record.Record, more bool, err error) {
		entries, more, err := next()
		if err != nil || len(entries) == 0 {
			return nil, more, err
		}
		out, err := outBetween(ctx, m.queue.DB, entries[0].Company, entries[len(entries)-1].Company)
		for _, entry := range entries {
			found := finding{company: entry.Company, policy: entry.Policy, evaluation: entry.ID}
			if out[entry.Company] {
				found.outcome = TakenOut
			} else {
				records = append(records, entry.Record)
			}
			met = append(met, found)
		}
		return records, more && e.sequels.Load() < writeAtOnce, err
	}, e.examine)
	if err != nil {
		return err
	}
	met = withVerdicts(met, batches)
	return job.Save(ctx, func(tx *db.Tx) error {
		if also != nil {
			if err := also(tx); err != nil {
				return err
			}
		}
		met, err := m.putOffCopies(ctx, tx, pass, met)
		if err != nil {
			return err
		}
		return m.store(ctx, tx, e.live, pass, met)
	})
}
