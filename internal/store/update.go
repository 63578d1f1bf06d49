package store

import (
	"context"
	"slices"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/record"
)

// Update changes open evaluations of one shard.
type Update struct {
	IDs []record.ID

	// Known, if set, stands for the first read: it is the records of the IDs as their writer last saw them.
	Known []Opened

	// Read, if set, is shown the records that Change is about to be called for.
	Read func([]Opened)

	// Change edits an evaluation and reports whether to store it. It is called again, on the newer record,
	// if someone else wrote first. That is why a result counts once however many workers produce it.
	Change func(*score.Evaluation, *score.Company) (bool, error)

	// Jobs, if set, gives the jobs that the changed evaluations need. They are stored in the same write.
	Jobs func([]*score.Evaluation) []Job

	// Done is jobs of the shard that the write makes needless, and removes if it stores every change.
	Done []JobRef

	// CloseDamaged times out the records that are missing or cannot be decoded, which are otherwise passed over.
	CloseDamaged bool
}

// Opened is an open record, and what it decodes to.
type Opened struct {
	record.Record
	Evaluation *score.Evaluation
	Company    *score.Company
}

// Updated is what an [Update] stored.
type Updated struct {
	Evaluations []*score.Evaluation
	Jobs        []Job
}

var updateScript = script("update")

// Update applies an update to each of its evaluations that is open. It refuses any change to an open evaluation past
// its deadline but the one that closes it as timed out.
func (s *Store) Update(ctx context.Context, update Update) (Updated, error) {
	var updated Updated
	for pending := update.IDs; len(pending) > 0; update.Known = nil {
		edits, err := s.edit(ctx, pending, update)
		if err != nil || len(edits) == 0 {
			return updated, err
		}
		var jobs []Job
		if update.Jobs != nil {
			jobs = update.Jobs(evaluationsOf(edits))
		}
		replies, err := s.replace(ctx, edits, jobs, update.Done)
		if err != nil {
			return updated, err
		}
		updated.Jobs, pending = append(updated.Jobs, jobs...), nil
		for i, reply := range replies {
			switch reply {
			case "ok":
				updated.Evaluations = append(updated.Evaluations, evaluationsOf(edits[i:i+1])...)
			case "changed":
				pending = append(pending, edits[i].old.ID)
			}
		}
	}
	return updated, nil
}

// edit is a record with what is to replace it.
type edit struct {
	old, new   record.Record
	company    record.CompanyRef
	evaluation *score.Evaluation // nil if the record is damaged
}

func evaluationsOf(edits []edit) []*score.Evaluation {
	evaluations := make([]*score.Evaluation, 0, len(edits))
	for _, edit := range edits {
		if edit.evaluation != nil {
			evaluations = append(evaluations, edit.evaluation)
		}
	}
	return evaluations
}

// edit gives the open records that the update changes. A damaged one must not hold up the others.
func (s *Store) edit(ctx context.Context, ids []record.ID, update Update) (edits []edit, err error) {
	open, rest := update.Known, []record.Record(nil)
	if open == nil {
		if open, rest, err = s.readOpen(ctx, ids); err != nil {
			return nil, err
		}
	}
	if update.Read != nil {
		update.Read(open)
	}
	for _, old := range open {
		changed, err := update.Change(old.Evaluation, old.Company)
		if err != nil {
			return nil, err
		}
		if changed {
			revised := old.Revise(old.Evaluation, &old.Company.Subject)
			edits = append(edits, edit{old.Record, revised, record.RefOf(old.Company.Key()), old.Evaluation})
		}
	}
	for i := 0; update.CloseDamaged && i < len(rest); i++ { // the script passes over one that has merely finished meanwhile
		edits = append(edits, edit{old: rest[i], new: rest[i].TimedOut()})
	}
	return edits, nil
}

// readOpen gives apart the records that are missing, damaged or finished.
func (s *Store) readOpen(ctx context.Context, ids []record.ID) (open []Opened, rest []record.Record, err error) {
	records, err := s.Records(ctx, ids)
	if err != nil {
		return nil, nil, err
	}
	for _, id := range ids {
		stored := record.Record{ID: id}
		if len(records) > 0 && records[0].ID == id {
			stored, records = records[0], records[1:]
		}
		if evaluation, company, err := stored.Open(); err != nil || evaluation.Status.Finished() {
			rest = append(rest, stored)
		} else {
			open = append(open, Opened{stored, evaluation, company})
		}
	}
	return open, rest, nil
}

func (s *Store) replace(ctx context.Context, edits []edit, jobs []Job, done []JobRef) ([]string, error) {
	shard := edits[0].old.ID.Shard()
	var in invocation
	in.key(recordsKey(shard), openKey(shard), openCompaniesKey(shard), deadlinesKey(shard), timeoutsKey(shard),
		feedKey(shard))
	in.arg(len(edits))
	for _, edit := range edits {
		id, company := edit.old.ID, ""
		if edit.evaluation != nil {
			company = openEntry(edit.company, id)
		}
		in.arg(raw(id), edit.old.Header(), edit.new.Data, string(edit.new.Status()), company)
	}
	in.jobs(shard, jobs)
	in.arg(len(done))
	for _, job := range done {
		in.key(job.keys()...)
		in.arg(job.ID)
	}
	return s.commit(ctx, updateScript, in).StringSlice()
}

// AnyOpen reports whether any of the evaluations, which share a shard, has yet to finish.
// It looks from the end and a few at a time, since it is polled, and the last of a large submission finish last.
func (s *Store) AnyOpen(ctx context.Context, ids []record.ID) (bool, error) {
	const atOnce = 256
	for end := len(ids); end > 0; end -= atOnce {
		some := ids[max(0, end-atOnce):end]
		deadlines, err := s.redis.ZMScore(ctx, deadlinesKey(ids[0].Shard()), rawIDs(some)...).Result()
		if err != nil || slices.Max(deadlines) > 0 {
			return err == nil, err
		}
	}
	return false, nil
}
