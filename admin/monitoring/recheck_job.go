package monitoring

import (
	"context"
	"slices"
	"time"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/pause"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/queue"
)

// Re-checks go a batch at a time, and the next waits until the last has finished. So a slow source slows them down,
// and never finds them piled up in front of live traffic.

const recheckKind = "monitoring_rechecks"

const (
	recheckAtOnce = 200

	// A book that came in on one day falls due on one day, so it is taken at a steady pace: over four million a day.
	agedAtOnce, agedEvery = 50, time.Second
	// searchEvery is how often the book is searched for what has come of age, once nothing has.
	searchEvery = time.Hour
	// outagePause comes after a whole batch has failed. Every attempt pays the sources that are still up.
	outagePause = time.Minute

	firstDelay, longestDelay = 10 * time.Second, 7 * day
)

// recheckState is the search for companies that have come of age.
type recheckState struct {
	After  record.CompanyRef `json:"after,omitzero"`
	NextAt time.Time         `json:"next_at,omitzero"`
}

type recheckJob = queue.Job[recheckState]

// wakeRechecks replaces the job, whose state may be lost: the rows say what is owed and what is under way.
func (m *Monitoring) wakeRechecks(tx *db.Tx) error {
	return m.queue.StartJob(tx, recheckKind, "", recheckState{})
}

func (m *Monitoring) stepRechecks(ctx context.Context, job *recheckJob) error {
	if err := m.queue.Catalog.Refresh(ctx); err != nil {
		return err
	}
	live, now := m.queue.Catalog.Current(), time.Now()
	underWay, err := db.All[recheck](ctx, m.queue.DB, "SELECT * FROM rechecks WHERE due IS NULL")
	if err != nil {
		return err
	}
	if len(underWay) > 0 {
		return m.settle(ctx, job, underWay)
	}
	first, err := db.All[recheck](ctx, m.queue.DB, "SELECT * FROM rechecks ORDER BY due LIMIT $1", recheckAtOnce)
	if err != nil {
		return err
	}
	wake := now.Add(time.Minute) // a job that has been replaced lingers until then
	if i := slices.IndexFunc(first, func(r recheck) bool { return r.Due.After(now) }); i >= 0 {
		wake, first = slices.MinFunc([]time.Time{wake, first[i].Due}, time.Time.Compare), first[:i]
		if i == 0 && agedIn(live, now, new(db.Args)) == "" {
			return pause.For(ctx, time.Until(wake))
		}
	}
	switch {
	case len(first) > 0:
		return m.attempt(ctx, job, live, first)
	case agedIn(live, now, new(db.Args)) == "":
		return job.Finish(ctx, nil)
	case !job.State.NextAt.After(now):
		return m.oweAged(ctx, job, live)
	}
	return pause.For(ctx, min(time.Until(wake), time.Until(job.State.NextAt)))
}

// oweAged takes the next few companies that have come of age.
func (m *Monitoring) oweAged(ctx context.Context, job *recheckJob, live *engine.Release) error {
	if err := m.queue.History.CatchUp(ctx); err != nil {
		return err
	}
	args := db.Args{job.State.After, agedAtOnce}
	aged := agedIn(live, time.Now(), &args)
	query := "SELECT company, policy FROM current_evaluations c WHERE company >= $1 AND " + aged +
		` AND NOT EXISTS (SELECT 1 FROM rechecks r WHERE r.company = c.company AND r.policy = c.policy)
		ORDER BY company, policy LIMIT $2`
	places, err := db.All[place](ctx, m.queue.DB, query, args...)
	if err != nil {
		return err
	}
	owed := make([]recheck, len(places))
	for i, p := range places {
		owed[i] = recheck{Company: p.Company, Policy: p.Policy, Reason: ReasonAge, Actor: db.System}
	}
	current, err := m.currentOf(ctx, companiesOf(owed))
	if err != nil {
		return err
	}
	for i, p := range places {
		if summary, damage := current[p].Summary(); damage == nil {
			owed[i].Asker, _ = record.ParseID(summary.Asker())
		}
	}
	return job.Save(ctx, func(tx *db.Tx) error {
		if job.State = (recheckState{NextAt: tx.Now.Add(searchEvery)}); len(places) == agedAtOnce {
			job.State = recheckState{After: places[len(places)-1].Company, NextAt: tx.Now.Add(agedEvery)}
		}
		return owe(tx, owed)
	})
}

func companiesOf(owed []recheck) []record.CompanyRef {
	companies := make([]record.CompanyRef, len(owed))
	for i := range owed {
		companies[i] = owed[i].Company
	}
	return slices.Compact(companies)
}

// attempt submits what is still owed of some rows.
func (m *Monitoring) attempt(ctx context.Context, job *recheckJob, live *engine.Release, due []recheck) error {
	began := time.Now()
	sequels, err := m.sequelsFor(ctx, due)
	if err != nil {
		return err
	}
	impossible := func(sequel *queue.Sequel) bool {
		return sequel == nil || sequel.Company == nil || lacksPolicyOf(live, sequel.Previous)
	}
	portion, err := m.queue.PortionOf(ctx, live, slices.DeleteFunc(slices.Clone(sequels), impossible))
	if err != nil {
		return err
	}
	m.queue.Yield(ctx, time.Since(began))
	err = job.Save(ctx, func(tx *db.Tx) error {
		mustWait, err := m.mustWait(ctx, tx)
		if err != nil {
			return err
		}
		err = m.queue.AcceptSequels(ctx, tx, live, slices.DeleteFunc(portion, mustWait))
		for i := 0; err == nil && i < len(due); i++ {
			switch r, sequel := &due[i], sequels[i]; {
			case sequel == nil:
				err = r.drop(tx)
			case impossible(sequel): // it stays owed, so that it shows
				r.Attempts++
				err = r.putOff(tx)
			case mustWait(sequel):
				err = tx.Exec("UPDATE rechecks SET due = $3 WHERE company = $1 AND policy = $2",
					r.Company, r.Policy, tx.Now.Add(time.Second))
			case !sequel.ID.IsZero():
				err = r.noteAttempt(tx, sequel.ID)
			}
		}
		return err
	})
	if fault.Throttled.Is(err) {
		return pause.For(ctx, time.Second)
	}
	return err
}

func (r *recheck) noteAttempt(tx *db.Tx, attempt record.ID) error {
	return tx.Exec(`UPDATE rechecks SET due = NULL, attempts = attempts + 1, attempt = $3
		WHERE company = $1 AND policy = $2`, r.Company, r.Policy, attempt)
}

// putOff waits four times as long after each failure.
func (r *recheck) putOff(tx *db.Tx) error {
	delay := min(firstDelay<<(2*min(r.Attempts-1, 10)), longestDelay)
	return tx.Exec("UPDATE rechecks SET due = $3, pass = 0, attempts = $4 WHERE company = $1 AND policy = $2",
		r.Company, r.Policy, tx.Now.Add(delay), r.Attempts)
}

// sequelsFor gives nil for a row that is owed no longer, and no company for one whose record is damaged.
func (m *Monitoring) sequelsFor(ctx context.Context, rows []recheck) ([]*queue.Sequel, error) {
	if err := m.queue.History.CatchUp(ctx); err != nil {
		return nil, err
	}
	companies := companiesOf(rows)
	current, err := m.currentOf(ctx, companies)
	if err != nil {
		return nil, err
	}
	out, err := outAmong(ctx, m.queue.DB, companies)
	if err != nil {
		return nil, err
	}
	sequels := make([]*queue.Sequel, len(rows))
	for i, r := range rows {
		stored, known := current[place{r.Company, r.Policy}]
		switch previous, company, damage := stored.Open(); {
		case !known, out[r.Company]:
		case damage != nil:
			sequels[i] = new(queue.Sequel)
		case company != nil && previous.Asker() == r.Asker.String():
			sequels[i] = &queue.Sequel{
				Of: stored, Previous: previous, Company: company.Normalized(), By: r.Actor, Retry: r.Reason == ReasonRetry,
			}
		}
	}
	return sequels, nil
}

// settle waits for the attempts under way, and owes again those that came out incomplete.
func (m *Monitoring) settle(ctx context.Context, job *recheckJob, underWay []recheck) error {
	ids := make([]record.ID, len(underWay))
	for i := range underWay {
		ids[i] = underWay[i].Attempt
	}
	for {
		open, err := m.stillOpen(ctx, ids)
		if err != nil {
			return err
		}
		if len(open) == 0 {
			break
		}
		if err := pause.For(ctx, waitPoll); err != nil {
			return err
		}
		if err := job.Check(ctx); err != nil {
			return err
		}
	}
	sequels, err := m.sequelsFor(ctx, underWay)
	if err != nil {
		return err
	}
	return job.Save(ctx, func(tx *db.Tx) error {
		if !slices.Contains(sequels, nil) && !job.State.After.IsZero() {
			job.State.NextAt = tx.Now.Add(outagePause)
		}
		for i, r := range underWay {
			settle := r.putOff
			if sequels[i] == nil {
				settle = r.drop
			}
			if err := settle(tx); err != nil {
				return err
			}
		}
		return nil
	})
}
