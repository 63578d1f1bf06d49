package admin

import (
	"cmp"
	"context"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/mention"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
	"github.com/assay-engine/assay/queue"
)

// Erasures takes a company or a person out of all that is stored. The job is in erasure_job.go.
type Erasures struct{ services }

// Party is a company, by country and national id, or a person, by document.
type Party struct {
	Country    string `json:"country,omitempty"`
	NationalID string `json:"national_id,omitempty"`
	Document   string `json:"document,omitempty"`
}

// NewErasure says whom to erase.
type NewErasure struct {
	Party
	Names       []string    `json:"names,omitempty"`          // besides those that the records give
	Evaluations []record.ID `json:"evaluation_ids,omitempty"` // doubtful ones, to erase as well
}

func kindOf(subject mention.Subject) string {
	if subject.Person {
		return "person"
	}
	return "company"
}

// subjectOf checks a party. No message quotes it.
func (s services) subjectOf(ctx context.Context, party Party) (mention.Subject, error) {
	subject := mention.Subject{
		Person: party.Document != "", Country: score.FoldIdentifier(party.Country), Identifier: score.FoldIdentifier(party.NationalID + party.Document),
	}
	switch {
	case subject.Person && party.NationalID+party.Country != "":
		return subject, score.Invalid("document", "names a person, so leave out country and national_id")
	case subject.Identifier == "":
		return subject, score.Invalid("national_id", "is required for a company, or document for a person, with at least one letter or digit")
	case subject.Person:
		return subject, nil
	}
	// Without its country, an erasure would succeed and a hold would stand, both to no effect.
	filter, one := store.Filter{Company: new(record.RefOf(score.KeyOf(party.Country, party.NationalID)))}, db.Paging{Limit: 1}
	here, hereErr := s.store.List(ctx, filter, one)
	filter.AnyCountry = true
	anywhere, err := s.store.List(ctx, filter, one)
	if err = cmp.Or(hereErr, err); err == nil && subject.Country == "" && len(here.Items) < len(anywhere.Items) {
		err = score.Invalid("country", "is required, because this national id was submitted with one")
	}
	return subject, err
}

// Start begins an erasure, which goes on in the background.
func (e Erasures) Start(ctx context.Context, who auth.Identity, request NewErasure) (*store.Erasure, error) {
	if err := who.Require(auth.Admin); err != nil {
		return nil, err
	}
	subject, err := e.subjectOf(ctx, request.Party)
	if err = cmp.Or(err, e.checkAdditions(ctx, request)); err != nil {
		return nil, err
	}
	for _, name := range request.Names {
		subject.AddName(name)
	}
	end, endErr := e.store.TimelineEnd(ctx)
	total, _, err := e.queue.History.Count(ctx, record.ID{}, end)
	if err = cmp.Or(endErr, err); err != nil {
		return nil, err
	}
	erasure := &store.Erasure{ID: record.NewID(0).String(), Kind: kindOf(subject), Status: score.Waiting, Step: store.LearningNames, Total: total}
	return erasure, e.queue.Change(ctx, who.Actor(), func(tx *store.Tx) error {
		erasure.CreatedAt, erasure.CreatedBy = tx.Now, tx.Actor
		e.store.Erasures().Put(tx, erasure.ID, erasure)
		e.store.ErasureWork().Put(tx, erasure.ID, &store.ErasureWork{Subject: subject, Confirmed: request.Evaluations, Walk: store.Walk{Before: end}})
		tx.AddJob(queue.BackgroundJob(erasureKind, erasure.ID))
		tx.Audit("erasure.start", erasure.ID, map[string]string{"kind": erasure.Kind})
		return nil
	})
}

// maxGivenNames leaves a subject room for the names that the records give.
const maxGivenNames = mention.MaxNames / 2

// checkAdditions refuses what the job would pass over, while the admin took it for erased.
func (e Erasures) checkAdditions(ctx context.Context, request NewErasure) error {
	switch {
	case len(request.Names) > maxGivenNames:
		return score.Invalid("names", "must be at most %d", maxGivenNames)
	case len(request.Evaluations) > db.MaxPageSize:
		return score.Invalid("evaluation_ids", "must be at most %d", db.MaxPageSize)
	}
	records, err := e.store.Records(ctx, request.Evaluations)
	if err != nil {
		return err
	}
	for i, id := range request.Evaluations {
		if i == len(records) || records[i].ID != id {
			return score.Invalid("evaluation_ids", "there is no evaluation %s", id)
		}
	}
	return nil
}

// Get gives an erasure's progress or result.
func (e Erasures) Get(ctx context.Context, id string) (*store.Erasure, error) {
	return e.store.Erasures().Get(ctx, id)
}

// List gives erasures, newest first.
func (e Erasures) List(ctx context.Context, paging db.Paging) (db.Page[store.Erasure], error) {
	return e.store.Erasures().Page(ctx, store.Rows{Paging: paging, Backward: true})
}
