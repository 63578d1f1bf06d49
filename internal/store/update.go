package store

import (
	"context"

	"github.com/assay-engine/assay/engine/score"
)

// Update changes evaluations of one shard.
type Update struct {
	IDs []ID

	// Change edits an evaluation and reports whether to store it. It is called again, on the newer record,
	// if someone else wrote first. That is why a result counts once however many workers produce it.
	// The company is nil if it has been erased.
	Change func(*score.Evaluation, *score.Company) (bool, error)

	// Jobs, if set, gives the jobs that the changed evaluations need. They are stored in the same write.
	Jobs func([]*score.Evaluation) []Job
}

// Updated is what an [Update] stored.
type Updated struct {
	Evaluations []*score.Evaluation
	Jobs        []Job
}

var updateScript = script("update")

// Update applies an update to each of its evaluations that exists. It refuses any change to an open evaluation past
// its deadline but the one that closes it as timed out.
func (s *Store) Update(ctx context.Context, update Update) (Updated, error) {
	var updated Updated
	for pending := update.IDs; len(pending) > 0; {
		edits, err := s.edit(ctx, pending, update.Change)
		if err != nil || len(edits) == 0 {
			return updated, err
		}
		var jobs []Job
		if update.Jobs != nil {
			jobs = update.Jobs(evaluationsOf(edits))
		}
		replies, err := s.replace(ctx, edits, jobs)
		if err != nil {
			return updated, err
		}
		updated.Jobs, pending = append(updated.Jobs, jobs...), nil
		for i, reply := range replies {
			switch reply {
			case "ok":
				updated.Evaluations = append(updated.Evaluations, edits[i].evaluation)
			case "changed":
				pending = append(pending, edits[i].old.ID)
			}
		}
	}
	return updated, nil
}

// edit is a record with what is to replace it.
type edit struct {
	old        Record
	company    *score.Company // of the old one
	evaluation *score.Evaluation
}

func (e edit) record() Record { return encode(e.old.ID, e.old.revision()+1, e.evaluation, e.company) }

func evaluationsOf(edits []edit) []*score.Evaluation {
	evaluations := make([]*score.Evaluation, len(edits))
	for i := range edits {
		evaluations[i] = edits[i].evaluation
	}
	return evaluations
}

// edit reads records, and gives those that change edits.
func (s *Store) edit(ctx context.Context, ids []ID, change func(*score.Evaluation, *score.Company) (bool, error)) ([]edit, error) {
	records, err := s.Records(ctx, ids)
	edits := make([]edit, 0, len(records))
	for _, rec := range records {
		evaluation, company, err := rec.Open()
		edited := false
		if err == nil {
			edited, err = change(evaluation, company)
		}
		if err != nil {
			return nil, err
		}
		if edited {
			edits = append(edits, edit{rec, company, evaluation})
		}
	}
	return edits, err
}

func (s *Store) replace(ctx context.Context, edits []edit, jobs []Job) ([]string, error) {
	shard := edits[0].old.ID.Shard()
	var in invocation
	in.key(shard.recordsKey(), shard.openKey(), shard.deadlinesKey(), shard.timedOutKey(), shard.feedKey())
	in.arg(len(edits))
	for _, edit := range edits {
		in.arg(edit.old.ID.raw(), edit.old.data[:headerSize], edit.record().data, string(edit.evaluation.Status))
		var links []indexEntry
		finishes := edit.evaluation.Status.Finished() && !edit.old.Status().Finished()
		if finishes {
			links = linkEntries(shard, edit.company, RefOf(edit.company.Key()))
		}
		in.finishing(finishes, links)
	}
	in.jobs(shard, jobs)
	return s.commit(ctx, updateScript, in).StringSlice()
}

// AnyOpen reports whether any of the evaluations, which share a shard, has yet to finish.
func (s *Store) AnyOpen(ctx context.Context, ids []ID) (bool, error) {
	deadlines, err := s.redis.ZMScore(ctx, ids[0].Shard().deadlinesKey(), rawIDs(ids)...).Result()
	for _, deadline := range deadlines {
		if deadline != 0 {
			return true, nil
		}
	}
	return false, err
}
