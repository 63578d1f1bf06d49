package history

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
)

// derivedColumns repeat parts of a record, for SQL to read.
const derivedColumns = `company, country, national_id, name, status, complete, trust_score, positive_score,
	negative_score, release, policy, policy_version, decision, cause, changed, set_aside, created_at, finished_at,
	erased_at, results, record`

// derived is all that the database derives from one record.
type derived struct {
	values   []any // of derivedColumns
	terms    []string
	snapshot *score.Company // nil in a tombstone
	current  current        // its company is zero if the record names none
}

// derive takes a damaged record too: it must not stop the filer, and a replay will report it.
func derive(stored record.Record) (d derived) {
	whole, err := stored.Whole()
	if err != nil {
		return derived{values: []any{
			nil, nil, nil, nil, string(stored.Status()), false, nil, nil, nil, nil, nil, nil, nil, nil, nil, false,
			stored.ID.Time(), nil, nil, nil, append([]byte{}, stored.Data...),
		}}
	}
	d.values = make([]any, 4, 28)
	d.current = current{policy: whole.Policy, precedence: stored.Precedence(), score: whole.TrustScore}
	if !whole.Erased() {
		d.current.asOf = whole.FixedTime()
	}
	if subject := whole.Subject; subject != nil {
		d.current.company = record.RefOf(subject.Key())
		d.values = append(d.values[:0], d.current.company[:], countryOf(subject), subject.NationalID, subject.Name)
	}
	var policyVersion *int
	if whole.Decision != "" {
		policyVersion, d.current.decision = &whole.PolicyVersion, &whole.Decision
	}
	d.values = append(d.values, string(whole.Status), whole.Complete, whole.TrustScore, whole.PositiveScore,
		whole.NegativeScore, int64(whole.Release), whole.Policy, policyVersion, d.current.decision, string(whole.Cause),
		whole.Changed, whole.SetAside, whole.CreatedAt, whole.FinishedAt, whole.ErasedAt, resultsOf(whole.Runs), stored.Data)
	d.snapshot, _ = score.ParseCompany(whole.Company)
	d.terms = termsOf(whole, d.snapshot, d.current.company)
	return d
}

// countryOf is the code, also for a snapshot of an earlier release that spells it another way.
func countryOf(subject *score.Subject) string {
	country, _, _ := strings.Cut(string(subject.Key()), ":")
	return country
}

// resultsOf gives each verdict by its first letter, since they would be a tenth of the row.
// The view runs spells them out.
func resultsOf(runs []score.Run) string {
	text := append(make([]byte, 0, 24*len(runs)+2), '{')
	for i := range runs {
		if i > 0 {
			text = append(text, ',')
		}
		text, _ = jsontext.AppendQuote(text, runs[i].Name) // which mends invalid UTF-8 as it reports it
		text = append(text, ':', '"', runs[i].Verdict()[0], '"')
	}
	return string(append(text, '}'))
}

var errRepeated = errors.New("an evaluation has been filed before")

// File writes a batch of the feed with its cursor. The caller is the only filer until the transaction ends.
func File(ctx context.Context, tx *db.Tx, batch *store.Batch) error {
	last, err := db.One[int64](ctx, tx, "SELECT max(seq) FROM evaluation_records")
	if err != nil {
		return err
	}
	rows, indexed := make([][]any, len(batch.Events)), make([]db.Indexed, len(batch.Events))
	var currents []current
	var keyed KeyRows
	fields, err := declaredFields(ctx, tx)
	if err != nil {
		return err
	}
	for i, event := range batch.Events {
		seq, row := last+int64(i)+1, derive(event.Record)
		rows[i] = append(row.values, seq, event.ID[:], int64(event.ID.Shard()), int64(event.At.Time),
			int64(event.At.Sequence))
		indexed[i] = db.Indexed{Seq: seq, Terms: row.terms}
		if row.snapshot != nil && fields != nil {
			keyed.add(event.Record, row.snapshot, fields)
		}
		if row.current.seq = seq; !row.current.company.IsZero() && row.current.precedence != nil {
			currents = append(currents, row.current)
		}
	}
	added, err := tx.InsertRows(
		"INSERT INTO evaluation_records ("+derivedColumns+", seq, id, feed_shard, feed_time, feed_sequence)",
		rows, "ON CONFLICT (id) DO NOTHING")
	if err != nil {
		return err
	}
	if added < len(rows) {
		return errRepeated
	}
	if err := tx.Index(indexed); err != nil {
		return err
	}
	if err := keyed.insert(tx); err != nil {
		return err
	}
	if err := offerCurrents(tx, currents); err != nil {
		return err
	}
	if err := fileReceipts(tx, batch.Receipts); err != nil {
		return err
	}
	return tx.Exec("UPDATE deployment SET cursor = $1", batch.Next)
}

// current is an evaluation that may be its company's current one under its policy.
type current struct {
	company    record.CompanyRef
	policy     string
	precedence []byte
	seq        int64
	score      float64
	decision   *score.Decision
	asOf       time.Time // zero for a tombstone
}

// offerCurrents keeps for each company and policy the evaluation of the greatest precedence,
// in whatever order they finish.
func offerCurrents(tx *db.Tx, offers []current) error {
	slices.SortFunc(offers, func(a, b current) int {
		if order := bytes.Compare(a.company[:], b.company[:]); order != 0 {
			return order
		}
		return cmp.Or(strings.Compare(a.policy, b.policy), bytes.Compare(b.precedence, a.precedence))
	})
	offers = slices.CompactFunc(offers, func(a, b current) bool { return a.company == b.company && a.policy == b.policy })
	rows := make([][]any, len(offers))
	for i := range offers {
		offer := &offers[i]
		rows[i] = []any{offer.company[:], offer.policy, offer.precedence, offer.seq, offer.score, offer.decision, offer.asOf}
	}
	_, err := tx.InsertRows(
		"INSERT INTO current_evaluations (company, policy, precedence, seq, trust_score, decision, as_of)",
		rows, `ON CONFLICT (company, policy) DO UPDATE
		SET precedence = excluded.precedence, seq = excluded.seq, trust_score = excluded.trust_score,
			decision = excluded.decision, as_of = excluded.as_of
		WHERE excluded.precedence > current_evaluations.precedence`)
	return err
}

func fileReceipts(tx *db.Tx, receipts []store.Receipt) error {
	rows := make([][]any, len(receipts))
	for i := range receipts {
		rows[i] = []any{receipts[i].Key[:], receipts[i].Fingerprint[:], receipts[i].Evaluations}
	}
	_, err := tx.InsertRows("INSERT INTO receipts (key, fingerprint, evaluations)", rows, "ON CONFLICT (key) DO NOTHING")
	return err
}
