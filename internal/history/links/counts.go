package links

import (
	"context"
	"slices"
	"time"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/history/keys"
	"github.com/assay-engine/assay/internal/record"
)

const (
	// MaxCount is where counting stops.
	MaxCount = 10_000

	// tallySize leaves room for the submissions that are in the window of one asker and not of the next.
	tallySize = MaxCount + 1000

	// lateness is how far past its own time an evaluation looks. One that was accepted before it may have a later time,
	// because IDs are made before the write and by the clocks of several machines.
	lateness = time.Minute
)

// Count is the others with the same value in a field.
type Count struct {
	Submissions int  `json:"submissions"`
	Companies   int  `json:"companies"`          // those of the submissions, less the asker's own
	Truncated   bool `json:"truncated,omitzero"` // there are at least so many
}

// tally is the submissions with one key in a span of time, in order.
type tally struct {
	from, before record.ID
	submissions  []record.Keyed
}

func (t *tally) between(from, before record.ID) []record.Keyed {
	at := func(id record.ID) int {
		i, _ := slices.BinarySearchFunc(t.submissions, id, func(k record.Keyed, id record.ID) int { return k.ID.Compare(id) })
		return i
	}
	return t.submissions[at(from):at(before)]
}

// answers reports whether the tally has all of a span, or more of it than is counted.
func (t *tally) answers(from, before record.ID) bool {
	if t == nil || t.from.Compare(from) > 0 {
		return false
	}
	whole := len(t.submissions) < tallySize && t.before.Compare(before) >= 0
	return whole || len(t.between(from, before)) > MaxCount+1
}

func spanOf(asker *Asker, window time.Duration) (from, before record.ID) {
	return record.IDAt(asker.Now.Add(-window)), record.IDAt(asker.Now.Add(lateness))
}

// Count counts the other submissions in a window that ends at the asker's time, with any of its values in a field.
func (v *View) Count(ctx context.Context, asker *Asker, field keys.Field, window string) (*Count, error) {
	length, err := score.ParseWindow(window)
	if err != nil {
		return nil, Refusal{err}
	}
	values := v.expected.keysOf(field, asker.Company)
	if err := v.readTallies(ctx, asker, field, values, length); err != nil {
		return nil, err
	}
	count, own := &Count{}, record.RefOf(asker.Key())
	submissions, companies := map[record.ID]bool{}, map[record.CompanyRef]bool{own: true}
	for _, value := range values {
		for _, other := range v.tallies[value].between(spanOf(asker, length)) {
			if !v.counts(asker, other.ID) {
				continue
			}
			if len(submissions) == MaxCount {
				count.Truncated = true
				break
			}
			submissions[other.ID], companies[other.Company] = true, true
		}
	}
	count.Submissions, count.Companies = len(submissions), len(companies)-1
	return count, nil
}

func (v *View) counts(asker *Asker, other record.ID) bool {
	if other == asker.ID || other == asker.Facts {
		return false
	}
	return !v.past || other.Compare(asker.ID) < 0 || other.IsBeside(asker.ID)
}

// readTallies reads for all the expected evaluations at once, and then for the asker alone if that was not enough.
func (v *View) readTallies(
	ctx context.Context, asker *Asker, field keys.Field, values []record.Key, window time.Duration,
) error {
	from, before := spanOf(asker, window)
	unanswered := func() []record.Key {
		return slices.DeleteFunc(slices.Clone(values), func(key record.Key) bool {
			return v.tallies[key].answers(from, before)
		})
	}
	// A neighbour that is being scored was not expected, and would find the same keys read every time.
	_, isExpected := v.expected.keys[fieldOf{field, asker.Company}]
	if isExpected && len(v.expected.askers) > 1 && len(unanswered()) > 0 {
		var wanted []record.Key
		first, last := from, before
		for _, other := range v.expected.askers {
			otherFrom, otherBefore := spanOf(other, window)
			first = slices.MinFunc([]record.ID{first, otherFrom}, record.ID.Compare)
			last = slices.MaxFunc([]record.ID{last, otherBefore}, record.ID.Compare)
			for _, key := range v.expected.keysOf(field, other.Company) {
				if known := v.tallies[key]; known == nil || known.from.Compare(otherFrom) > 0 {
					wanted = append(wanted, key)
				}
			}
		}
		if err := v.tally(ctx, field, wanted, first, last); err != nil {
			return err
		}
	}
	return v.tally(ctx, field, unanswered(), from, before)
}

func (v *View) tally(ctx context.Context, field keys.Field, wanted []record.Key, from, before record.ID) error {
	if len(wanted) == 0 {
		return nil
	}
	slices.SortFunc(wanted, record.Key.Compare)
	wanted = slices.Compact(wanted)
	found, err := v.registry.submissions(ctx, field, wanted, from, before, tallySize)
	if err != nil {
		return err
	}
	for _, key := range wanted {
		v.tallies[key] = &tally{from: from, before: before}
	}
	slices.SortFunc(found, func(a, b record.Keyed) int { return a.ID.Compare(b.ID) })
	for _, each := range found {
		t := v.tallies[each.Key]
		if last := len(t.submissions) - 1; last < 0 || t.submissions[last].ID != each.ID { // it may be in both stores
			t.submissions = append(t.submissions, each)
		}
	}
	return nil
}
