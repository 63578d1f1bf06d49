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
	Change func(*score.Evaluation) (bool, error)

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
		records, changed, err := s.changed(ctx, pending, update.Change)
		if err != nil || len(records) == 0 {
			return updated, err
		}
		var jobs []Job
		if update.Jobs != nil {
			jobs = update.Jobs(changed)
		}
		replies, err := s.replace(ctx, records, changed, jobs)
		if err != nil {
			return updated, err
		}
		updated.Jobs, pending = append(updated.Jobs, jobs...), nil
		for i, reply := range replies {
			switch reply {
			case "ok":
				updated.Evaluations = append(updated.Evaluations, changed[i])
			case "changed":
				pending = append(pending, records[i].ID)
			}
		}
	}
	return updated, nil
}

// changed gives the records that change edits, as they were and as they are to be.
func (s *Store) changed(ctx context.Context, ids []ID, change func(*score.Evaluation) (bool, error)) ([]Record, []*score.Evaluation, error) {
	all, err := s.Records(ctx, ids)
	if err != nil {
		return nil, nil, err
	}
	var records []Record
	var changed []*score.Evaluation
	for _, record := range all {
		evaluation, err := record.Evaluation()
		if err != nil {
			return nil, nil, err
		}
		edited, err := change(evaluation)
		if err != nil {
			return nil, nil, err
		}
		if edited {
			records, changed = append(records, record), append(changed, evaluation)
		}
	}
	return records, changed, nil
}

func (s *Store) replace(ctx context.Context, records []Record, changed []*score.Evaluation, jobs []Job) ([]string, error) {
	shard := records[0].ID.Shard()
	var in invocation
	in.key(shard.recordsKey(), shard.openKey(), shard.deadlinesKey(), shard.timedOutKey(), shard.feedKey())
	in.arg(len(records))
	for i, old := range records {
		record, _, err := encode(old.ID, old.revision()+1, changed[i])
		if err != nil {
			return nil, err
		}
		in.arg(old.ID.raw(), old.data[:headerSize], record.data, string(changed[i].Status), record.Status().Finished() && !old.Status().Finished())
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
