package privacy

import (
	"context"

	"github.com/assay-engine/assay/admin/batches"
	"github.com/assay-engine/assay/admin/cases"
	"github.com/assay-engine/assay/admin/labels"
	"github.com/assay-engine/assay/admin/leaderboards"
	"github.com/assay-engine/assay/admin/monitoring"
	"github.com/assay-engine/assay/admin/privacy/mention"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/queue"
)

// eraseAtOnce bounds a transaction, for which the filer and every other change wait.
const eraseAtOnce = 128

// eraseEvaluations stores what erase takes out, and has the labels and the leaderboards follow.
func eraseEvaluations(
	ctx context.Context, q *queue.Queue, tx *db.Tx, ids []record.ID, erase func(*record.Summary) bool,
) error {
	erased, err := q.History.Erase(ctx, tx, ids, erase)
	if err != nil {
		return err
	}
	if err := batches.Forget(ctx, tx, erased); err != nil {
		return err
	}
	if err := labels.Forget(tx, erased); err != nil {
		return err
	}
	if err := cases.Erase(ctx, tx, erased); err != nil {
		return err
	}
	if err := monitoring.Forget(tx, erased); err != nil {
		return err
	}
	if err := leaderboards.KeepVerdicts(ctx, tx, erased); err != nil {
		return err
	}
	companies := make([]record.CompanyRef, len(erased))
	for i := range erased {
		companies[i] = erased[i].Company
	}
	return leaderboards.Rerank(ctx, tx, companies)
}

// guard is what must not be erased. It is read in the transaction that erases, so a hold that has been
// acknowledged is never too late.
type guard struct {
	holds     heldSet
	retention *RetentionStatus
}

func readGuard(ctx context.Context, tx *db.Tx) (g guard, err error) {
	rows, err := db.All[holdRow](ctx, tx, "SELECT id, kind, digests, lookup FROM holds")
	if err != nil {
		return g, err
	}
	g.holds = heldSetOf(rows...)
	g.retention, err = readRetention(ctx, tx)
	return g, err
}

// heldSet recognises the subjects of some holds.
type heldSet struct {
	holds      map[string][]string // their ids, by digest
	anyAsTyped bool                // one of them is of format 1, and hashes a country as it was typed
}

func heldSetOf(rows ...holdRow) heldSet {
	set := heldSet{holds: map[string][]string{}}
	for _, row := range rows {
		set.anyAsTyped = set.anyAsTyped || len(row.Lookup) == 0
		for _, digest := range row.Digests {
			set.holds[digest] = append(set.holds[digest], row.ID)
		}
	}
	return set
}

func digestsOf(subject mention.Subject) (digests []string) {
	for _, identifier := range subject.Identifiers() {
		digests = append(digests, auth.Digest([]byte(kindOf(subject)+":"+subject.Country+":"+identifier)))
	}
	return digests
}

// on gives the holds on a subject. Typed is how a record spelt its country.
func (h heldSet) on(subject mention.Subject, typed ...string) (ids []string) {
	countries := []string{subject.Country}
	if h.anyAsTyped && !subject.Person {
		for _, spelling := range append(typed, score.CountrySpellings(subject.Country)...) {
			if spelling != "" {
				countries = append(countries, score.FoldIdentifier(spelling))
			}
		}
	}
	for _, subject.Country = range countries {
		for _, digest := range digestsOf(subject) {
			ids = append(ids, h.holds[digest]...)
		}
	}
	return ids
}

func (h heldSet) covers(subject mention.Subject) bool { return len(h.on(subject)) > 0 }

// match gives the holds on an evaluation's company and members, each with its subject.
// It reports false if the snapshot is too damaged to tell who the members are.
func (h heldSet) match(whole *record.Summary) (subjects map[string]mention.Subject, read bool) {
	subjects = map[string]mention.Subject{}
	try := func(subject mention.Subject, typed ...string) {
		for _, id := range h.on(subject, typed...) {
			subjects[id] = subject
		}
	}
	if company := whole.Subject; company != nil {
		try(mention.Company(company.Country, company.NationalID), company.Country)
	}
	company, err := score.ParseCompany(whole.Company)
	if err != nil {
		return subjects, whole.Erased()
	}
	if typed := company.Data.Field("original_country").Text(); typed != "" {
		try(mention.Company(company.Country, company.NationalID), typed)
	}
	eachDocument(company.Data, func(document string) { try(mention.Person(document)) })
	return subjects, true
}

// eachDocument takes the members of members too, as the index does.
func eachDocument(of score.Data, visit func(string)) {
	for _, member := range of.Field("members").All() {
		visit(member.Field("document").Text())
		eachDocument(member, visit)
	}
}

// coversEvaluation gives one that cannot be read the benefit of any hold.
func (h heldSet) coversEvaluation(whole *record.Summary) bool {
	if len(h.holds) == 0 {
		return false
	}
	subjects, read := h.match(whole)
	return len(subjects) > 0 || !read
}
