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

	// Read, if set, is shown the records that Change is about to be called for.
	Read func([]record.Record)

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
	for pending := update.IDs; len(pending) > 0; {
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

// edit reads records, and gives the open ones that the update changes. A damaged one must not hold up the others.
func (s *Store) edit(ctx context.Context, ids []record.ID, update Update) ([]edit, error) {
	records, err := s.Records(ctx, ids)
	if err != nil {
		return nil, err
	}
	if update.Read != nil {
		update.Read(records)
	}
	edits := make([]edit, 0, len(records))
	for _, id := range ids {
		old := record.Record{ID: id}
		if len(records) > 0 && records[0].ID == id {
			old, records = records[0], records[1:]
		}
		evaluation, company, err := old.Open()
		if err != nil || evaluation.Status.Finished() {
			if update.CloseDamaged { // the script passes over one that has merely finished meanwhile
				edits = append(edits, edit{old: old, new: old.TimedOut()})
			}
			continue
		}
		changed, err := update.Change(evaluation, company)
		if err != nil {
			return nil, err
		}
		if changed {
			edits = append(edits, edit{old, old.Revise(evaluation, &company.Subject), record.RefOf(company.Key()), evaluation})
		}
	}
	return edits, nil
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
