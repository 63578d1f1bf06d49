package history

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
)

// Filter chooses evaluations. Its zero value chooses all.
type Filter struct {
	Company    *record.CompanyRef
	AnyCountry bool   // the company's national id is enough
	Among      *Found // only these companies, if it is not nil
	Country    string // as in a company's key
	Status     score.Status
	Finished   bool
	Complete   *bool
	Results    []Result
	Policy     string // any, if empty
	Decision   score.Decision
	From, To   time.Time // of creation: from is included and to is not
}

// Result demands a [score.Run.Verdict] of an algorithm.
type Result struct{ Algorithm, Verdict string }

// Criteria is the part of a filter that evaluations and companies share, as a user gives it.
type Criteria struct {
	Country  string         `query:"country" doc:"Only this country's, however it is spelt."`
	Complete *bool          `query:"complete" blank:"refused" doc:"Only the finished ones that are complete, or that are not."`
	Results  []string       `query:"result" blank:"refused" doc:"NAME:RESULT, such as watch_list:negative. It may be repeated."`
	Policy   string         `query:"policy" doc:"Only those under this policy. Unless told, evaluations are of any, and companies of default."`
	Decision score.Decision `query:"decision" blank:"refused" doc:"approve, review or decline."`
}

var verdicts = []string{"positive", "negative", "inconclusive", "failed", "timed_out"}

// Filter checks the criteria.
func (c Criteria) Filter() (Filter, error) {
	filter := Filter{
		Country: countryOf(&score.Subject{Country: c.Country}), Complete: c.Complete, Policy: c.Policy, Decision: c.Decision,
	}
	if c.Decision != "" && !slices.Contains(score.Decisions, c.Decision) {
		return filter, score.Invalid("decision", "must be approve, review or decline")
	}
	if c.Country != "" && filter.Country == "" {
		return filter, score.Invalid("country", "must have at least one letter or digit")
	}
	for _, text := range c.Results {
		name, verdict, _ := strings.Cut(text, ":")
		if name == "" || !slices.Contains(verdicts, verdict) {
			return filter, score.Invalid("result", "must be an algorithm's name, a colon, and one of %s",
				strings.Join(verdicts, ", "))
		}
		filter.Results = append(filter.Results, Result{name, verdict})
	}
	return filter, nil
}

// Query is a filter of evaluations as a user gives it. Any part may be empty.
type Query struct {
	NationalID string `query:"national_id" blank:"refused" doc:"Only this company's, whatever the case and punctuation."`
	Criteria
	Status string    `query:"status" doc:"waiting, processing, processed or timed_out."`
	From   time.Time `query:"from" doc:"Created at or after this date or time."`
	To     time.Time `query:"to" doc:"Created before this date or time."`
}

// Filter checks the query.
func (q Query) Filter() (Filter, error) {
	filter, err := q.Criteria.Filter()
	if err != nil {
		return filter, err
	}
	filter.Status, filter.From, filter.To = score.Status(q.Status), q.From, q.To
	statuses := []score.Status{"", score.Waiting, score.Processing, score.Processed, score.TimedOut}
	if !slices.Contains(statuses, filter.Status) {
		return filter, score.Invalid("status", "must be waiting, processing, processed or timed_out")
	}
	if q.NationalID != "" {
		filter.Company, filter.AnyCountry = new(record.RefOf(score.KeyOf(q.Country, q.NationalID))), q.Country == ""
	}
	return filter, nil
}

func (f Filter) wantsOpen() bool {
	return !f.Finished && f.Complete == nil && f.Decision == "" && (f.Status == "" || !f.Status.Finished())
}

func (f Filter) wantsFinished() bool { return f.Status == "" || f.Status.Finished() }

// terms are those that every match has. There may be none.
func (f Filter) terms() (terms db.Terms) {
	if f.Company != nil {
		return db.Terms{{nationalIDTerm(*f.Company)}}
	}
	if f.Among != nil {
		terms = f.Among.terms()
	}
	if f.Country != "" {
		terms = append(terms, []string{countryTerm(f.Country)})
	}
	if f.Status == score.TimedOut {
		terms = append(terms, []string{timedOutTerm})
	}
	if f.Complete != nil && !*f.Complete {
		terms = append(terms, []string{incompleteTerm})
	}
	if f.Policy != "" && f.Policy != score.DefaultPolicy {
		terms = append(terms, []string{policyTerm(f.Policy)})
	}
	if f.Decision.Stricter(score.Approve) {
		terms = append(terms, []string{decisionTerm(f.Decision)})
	}
	for _, result := range f.Results {
		if result.Verdict != string(score.Positive) {
			terms = append(terms, []string{resultTerm(result.Algorithm, result.Verdict)})
		}
	}
	return terms
}

// admits decodes no more than it must. It leaves the times to whoever chose the record.
func (f Filter) admits(stored record.Record) bool {
	if status := stored.Status(); f.Status != "" && f.Status != status || !f.wantsOpen() && !status.Finished() {
		return false
	}
	if !f.namesCompanies() && f.Complete == nil && f.Results == nil && f.Policy == "" && f.Decision == "" {
		return true
	}
	decode := stored.Summary
	if f.Results != nil {
		decode = stored.Whole
	}
	found, err := decode()
	if err != nil || !f.admitsSubject(found.Subject) || f.Complete != nil && *f.Complete != found.Complete {
		return false
	}
	if f.Policy != "" && f.Policy != found.Policy || f.Decision != "" && f.Decision != found.Decision {
		return false
	}
	return !slices.ContainsFunc(f.Results, func(result Result) bool {
		run := found.Run(result.Algorithm)
		return run == nil || run.Verdict() != result.Verdict
	})
}

func (f Filter) namesCompanies() bool { return f.Company != nil || f.Among != nil || f.Country != "" }

func (f Filter) admitsSubject(subject *score.Subject) bool {
	switch {
	case subject == nil:
		return !f.namesCompanies()
	case f.Among != nil && !f.Among.has(record.RefOf(subject.Key())):
		return false
	case f.Country != "" && f.Country != countryOf(subject):
		return false
	case f.Company == nil:
		return true
	}
	company := record.RefOf(subject.Key())
	return company == *f.Company || f.AnyCountry && bytes.Equal(company.NationalID(), f.Company.NationalID())
}
