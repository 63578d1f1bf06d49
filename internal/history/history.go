// Package history answers questions about one company over time.
//
//   - [ScoreOf] gives its score now or as of a date, and [Search] finds it by name.
//   - [Between] tells what changed from one of its evaluations to another (changes.go, with values.go for JSON).
package history

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/store"
)

// CompanyScore is a company as one finished evaluation found it.
type CompanyScore struct {
	Key score.CompanyKey `json:"company"` // as the routes under /companies take it
	score.Subject
	Evaluation record.ID     `json:"evaluation_id"`
	Status     score.Status `json:"status"`
	CreatedAt  time.Time    `json:"created_at"`
	FinishedAt time.Time    `json:"finished_at"`
	score.Scores
}

// scoreIn gives nil for an erased evaluation.
func scoreIn(rec record.Record) (*CompanyScore, error) {
	heading, subject, err := rec.Heading()
	if err != nil || subject == nil {
		return nil, err
	}
	return &CompanyScore{
		Key: subject.Key(), Subject: *subject, Evaluation: rec.ID, Status: heading.Status,
		CreatedAt: heading.CreatedAt, FinishedAt: *heading.FinishedAt, Scores: heading.Scores,
	}, nil
}

// Moment is a time as [score.ParseTime] reads it, but for a date, which stands for the end of that day.
type Moment struct{ time.Time }

// UnmarshalText reads a date or a time.
func (m *Moment) UnmarshalText(text []byte) (err error) {
	if m.Time, err = score.ParseTime(string(text)); len(text) == len(time.DateOnly) {
		m.Time = m.AddDate(0, 0, 1).Add(-time.Nanosecond)
	}
	return err
}

// ScoreOf gives the newest evaluation that had finished by a time: what a caller would have been told then.
// The zero time stands for now.
func ScoreOf(ctx context.Context, s *store.Store, company score.CompanyKey, asOf time.Time) (*CompanyScore, error) {
	filter, when := store.Filter{Company: new(record.RefOf(company)), Finished: true}, ""
	if !asOf.IsZero() {
		filter.To, when = asOf.Add(time.Nanosecond), " as of "+asOf.Format(time.RFC3339)
	}
	for paging := (db.Paging{Limit: 4}); ; {
		page, err := s.List(ctx, filter, paging)
		if err != nil {
			return nil, err
		}
		for _, rec := range page.Items {
			switch found, err := scoreIn(rec); {
			case err != nil:
				return nil, err
			case found == nil:
				return nil, engine.ErrErased
			case asOf.IsZero() || !found.FinishedAt.After(asOf):
				return found, nil
			}
		}
		if page.Next == nil {
			return nil, noEvaluation(company, when)
		}
		paging = db.Paging{Cursor: *page.Next}
	}
}

func noEvaluation(company score.CompanyKey, when string) error {
	if nationalID, noCountry := strings.CutPrefix(string(company), ":"); noCountry {
		return fault.NotFound.Errorf("the company %s has no finished evaluation%s; if it has a country, write COUNTRY:%[1]s", nationalID, when)
	}
	return fault.NotFound.Errorf("the company %s has no finished evaluation%s", company, when)
}

// searchDepth is how far a search can be paged.
const searchDepth = 2000

// Search gives the latest score of the companies that have had a name that starts so, in order of that name.
func Search(ctx context.Context, s *store.Store, name string, paging db.Paging) (page db.Page[CompanyScore], err error) {
	skip, err := paging.Offset()
	if err != nil {
		return page, err
	}
	if skip >= searchDepth {
		return page, score.Invalid("name", "matches more than %d companies: give more of it", searchDepth)
	}
	end := skip + paging.Size()
	companies, err := s.CompaniesNamed(ctx, name, end+1)
	if err != nil || len(companies) <= skip {
		return page, err
	}
	if len(companies) > end {
		companies, page.Next = companies[:end], new(strconv.Itoa(end))
	}
	records, err := s.Latest(ctx, companies[skip:])
	for _, rec := range records {
		if found, err := scoreIn(rec); err != nil {
			return page, err
		} else if found != nil {
			page.Items = append(page.Items, *found)
		}
	}
	return page, err
}
