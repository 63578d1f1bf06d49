// Package privacy takes personal data out of the record, and keeps what the law says must stay.
//
//   - An erasure removes one company or person: erasures.go starts it, erasure_job.go takes it through its steps,
//     eraser.go judges and erases evaluations, and written.go searches what people wrote.
//     The package mention says what counts as the subject.
//   - retention.go erases by age, and sets the age below which nothing is erased.
//   - holds.go keeps a company or a person from both. guard.go applies holds and that age as evaluations are erased.
//   - purge.go takes what was erased out of the files of the database and of Redis.
//   - upgrade.go takes over what format 1 stored.
package privacy

import (
	"context"

	"github.com/assay-engine/assay/admin/leaderboards"
	"github.com/assay-engine/assay/admin/privacy/mention"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/queue"
)

// Privacy is the three features.
type Privacy struct {
	Erasures  *Erasures
	Holds     *Holds
	Retention *Retention
}

// New gives the queue their jobs.
func New(q *queue.Queue, boards *leaderboards.Leaderboards) *Privacy {
	files := purger{q, boards}
	erasures, retention := &Erasures{q, files}, &Retention{q, files}
	queue.Register(q, queue.Kind[erasureState]{Name: erasureKind, Step: erasures.step, Fail: erasures.fail})
	queue.Register(q, queue.Kind[purge]{Name: purgeKind, Step: erasures.purgeStep, Fail: erasures.failPurge})
	queue.Register(q, queue.Kind[retentionState]{Name: retentionKind, Step: retention.step, Fail: retention.fail})
	return &Privacy{Erasures: erasures, Holds: &Holds{q, retention}, Retention: retention}
}

// Party is a company, by country and national id, or a person, by document.
type Party struct {
	Country    string `json:"country,omitempty"`
	NationalID string `json:"national_id,omitempty"`
	Document   string `json:"document,omitempty"`
}

func kindOf(subject mention.Subject) string {
	if subject.Person {
		return "person"
	}
	return "company"
}

// subject checks a party. No message quotes its identifier.
func (p Party) subject(ctx context.Context, h *history.History) (mention.Subject, error) {
	subject := mention.Company(p.Country, p.NationalID)
	if p.Document != "" {
		subject = mention.Person(p.Document)
	}
	switch {
	case subject.Person && p.NationalID+p.Country != "":
		return subject, score.Invalid("document", "names a person, so leave out country and national_id")
	case subject.Identifier == "":
		return subject, score.Invalid("national_id",
			"is required for a company, or document for a person, with at least one letter or digit")
	case subject.Person:
		return subject, nil
	}
	return subject, p.checkCountry(ctx, h, subject.Country)
}

// checkCountry refuses a country with which an erasure would succeed and a hold would stand, both to no effect.
func (p Party) checkCountry(ctx context.Context, h *history.History, country string) error {
	if _, known := score.CountryCode(p.Country); known {
		return nil
	}
	filter := history.Filter{Company: new(record.RefOf(score.KeyOf(p.Country, p.NationalID)))}
	here, err := h.List(ctx, filter, db.Paging{Limit: 1})
	if err != nil || len(here.Items) > 0 {
		return err
	}
	if country != "" {
		return score.Invalid("country", "names no country, and no such company is stored: give a code such as GB")
	}
	filter.AnyCountry = true
	anywhere, err := h.List(ctx, filter, db.Paging{Limit: 1})
	if err != nil || len(anywhere.Items) == 0 {
		return err
	}
	return score.Invalid("country", "is required, because this national id was submitted with one")
}

// newestFirst pages a table whose ids sort by time.
func newestFirst[T any](
	ctx context.Context, q db.Querier, paging db.Paging, id func(*T) string, query string,
) (db.Page[T], error) {
	before := record.LastID
	if paging.Cursor != "" && before.UnmarshalText([]byte(paging.Cursor)) != nil {
		return db.Page[T]{}, db.ErrBadCursor
	}
	return db.PageOf(ctx, q, paging, id, query+" ORDER BY id DESC", before.String())
}
