package privacy

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/assay-engine/assay/admin/privacy/mention"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/queue"
)

// An erasure is two jobs. The first knows the subject, and the second purges the files once the first is deleted.
const (
	erasureKind = "erasure"
	purgeKind   = "erasure_purge"
)

// erasureState is the only place that names the subject.
type erasureState struct {
	Subject   mention.Subject `json:"subject"`
	Confirmed []record.ID     `json:"confirmed"` // to erase whatever the search makes of them

	Stage  stage      `json:"stage"`
	Cursor record.ID  `json:"cursor"` // the last candidate that this stage has read
	Round  queue.Span `json:"round"`  // the evaluations of this round: at first all, and then those made meanwhile
	Span   queue.Span `json:"span"`   // those of them that are left to search
	Again  record.ID  `json:"again"`  // those up to here were searched before a name was known

	Rounds int  `json:"rounds"` // that have ended
	Found  bool `json:"found"`  // this round has erased something
}

// The index, and then the search of each round, gather candidates, which are judged afterwards: only at the end of
// a search is it known whether a name is the subject's alone.
type stage int

const (
	askIndex stage = iota
	learnNames
	eraseIndexed
	awaitRound
	searchRound
	eraseFound
	searchWritten
)

// maxRounds ends the catching up with a subject who keeps being submitted, which an erasure does not bar.
const maxRounds = 4

// erasureStep is the work between two checkpoints.
type erasureStep struct {
	*erasureState
	erasures *Erasures
	queue    *queue.Queue
	job      *queue.Job[erasureState]
	erasure  *Erasure
}

func (e *Erasures) step(ctx context.Context, job *queue.Job[erasureState]) error {
	erasure, err := e.Get(ctx, job.Subject)
	if err != nil {
		return err
	}
	erasure.Status = score.Processing
	s := &erasureStep{erasureState: &job.State, erasures: e, queue: e.queue, job: job, erasure: erasure}
	switch s.Stage {
	case askIndex:
		return s.askIndex(ctx)
	case learnNames, eraseIndexed, eraseFound:
		return s.judgeCandidates(ctx)
	case awaitRound:
		return s.awaitRound(ctx)
	case searchRound:
		return s.search(ctx)
	default:
		return s.end(ctx)
	}
}

// save stores the progress, and the new candidates if there are any.
func (s *erasureStep) save(ctx context.Context, candidates []record.ID) error {
	rows := make([][]any, len(candidates))
	for i, id := range candidates {
		rows[i] = []any{s.erasure.ID, id}
	}
	return s.job.Save(ctx, func(tx *db.Tx) error {
		const insert = "INSERT INTO erasure_candidates (erasure, evaluation)"
		if _, err := tx.InsertRows(insert, rows, "ON CONFLICT DO NOTHING"); err != nil {
			return err
		}
		return s.erasure.put(tx)
	})
}

// enter begins a stage, and shows it as a step with so many evaluations.
func (s *erasureStep) enter(next stage, shown ErasureStep, total int) {
	if s.Rounds > 0 {
		shown = CatchingUp
	}
	s.Stage, s.Cursor = next, record.ID{}
	s.erasure.Step, s.erasure.Examined, s.erasure.Total = shown, 0, total
}

func (s *erasureStep) count(examined int) {
	s.erasure.Examined += examined
	s.erasure.Total = max(s.erasure.Total, s.erasure.Examined)
}

// askIndex waits for no open evaluation. The search does.
func (s *erasureStep) askIndex(ctx context.Context) (err error) {
	if err := s.eraseUnscored(ctx); err != nil {
		return err
	}
	if s.Round.Before, err = s.queue.History.End(ctx); err != nil {
		return err
	}
	if err := s.queue.History.CatchUp(ctx); err != nil {
		return err
	}
	ids, err := s.queue.History.Identified(ctx, s.Subject.Spellings()...)
	if err != nil {
		return err
	}
	if err := s.queue.History.Drain(ctx); err != nil {
		return err
	}
	s.enter(learnNames, LearningNames, len(ids))
	return s.save(ctx, ids)
}

func (s *erasureStep) judgeCandidates(ctx context.Context) error {
	ids, err := db.All[record.ID](ctx, s.queue.DB, `SELECT evaluation FROM erasure_candidates
		WHERE erasure = $1 AND evaluation > $2 ORDER BY evaluation LIMIT $3`, s.erasure.ID, s.Cursor, eraseAtOnce)
	if err != nil {
		return err
	}
	if len(ids) == 0 {
		return s.leaveCandidates(ctx)
	}
	records, err := s.queue.History.Records(ctx, ids)
	if err != nil {
		return err
	}
	batches, err := queue.Examine(ctx, s.queue, records, newJudge(s.erasureState).examine)
	if err != nil {
		return err
	}
	s.Cursor = ids[len(ids)-1]
	s.count(len(ids))
	found, _ := s.learn(batches)
	if s.Stage == learnNames || s.Stage == eraseIndexed && s.erasure.DryRun { // the search will count them
		return s.save(ctx, nil)
	}
	return s.job.Save(ctx, func(tx *db.Tx) error { return s.erase(ctx, tx, found) })
}

// learn takes what the findings tell of the subject, and reports whether that includes a new name.
func (s *erasureStep) learn(batches []*findings) (all []finding, newName bool) {
	for _, batch := range batches {
		s.Subject.Namesake = s.Subject.Namesake || batch.namesake
		for _, found := range batch.found {
			for _, name := range found.Names {
				newName = s.Subject.AddName(name) || newName
			}
		}
		all = append(all, batch.found...)
	}
	return all, newName
}

// leaveCandidates goes on to the next stage, once this one has read them all.
func (s *erasureStep) leaveCandidates(ctx context.Context) error {
	switch s.Stage {
	case learnNames:
		if err := s.eraseUnscored(ctx); err != nil {
			return err
		}
		s.enter(eraseIndexed, ErasingIndexed, s.erasure.Total)
		return s.save(ctx, nil)
	case eraseIndexed:
		s.erasure.IndexedAt = new(score.Now())
		s.enter(awaitRound, Searching, 0)
	default:
		if err := s.nextRound(ctx); err != nil {
			return err
		}
	}
	return s.job.Save(ctx, func(tx *db.Tx) error {
		if err := dropCandidates(tx, s.erasure.ID); err != nil {
			return err
		}
		return s.erasure.put(tx)
	})
}

func dropCandidates(tx *db.Tx, erasure string) error {
	return tx.Exec("DELETE FROM erasure_candidates WHERE erasure = $1", erasure)
}

// nextRound takes the evaluations made meanwhile, until a round of them has copied nothing.
func (s *erasureStep) nextRound(ctx context.Context) error {
	if s.erasure.DryRun || s.Rounds > 0 && !s.Found || s.Rounds+1 == maxRounds {
		s.Stage = searchWritten
		return nil
	}
	// From here on, neither the links nor the cache can hand the data to a new evaluation.
	if err := s.erasures.files.dropAnswers(ctx); err != nil {
		return err
	}
	end, err := s.queue.History.End(ctx)
	if err != nil {
		return err
	}
	s.Round, s.Rounds, s.Found = queue.Span{After: s.Round.Before, Before: end}, s.Rounds+1, false
	s.enter(awaitRound, CatchingUp, 0)
	return nil
}

func (s *erasureStep) awaitRound(ctx context.Context) error {
	if err := s.queue.History.AwaitFinished(ctx, s.Round.Before); err != nil {
		return err
	}
	return s.beginSearch(ctx, s.Round)
}

func (s *erasureStep) beginSearch(ctx context.Context, span queue.Span) error {
	total, _, err := s.queue.History.Count(ctx, span.After, span.Before)
	if err != nil {
		return err
	}
	s.Span, s.Again = span, record.ID{}
	s.enter(searchRound, Searching, total)
	return s.save(ctx, nil)
}

func (s *erasureStep) search(ctx context.Context) error {
	if s.Span.Done() {
		return s.endSearch(ctx)
	}
	batches, err := queue.Scan(ctx, s.queue, &s.Span, newJudge(s.erasureState).examine)
	if err != nil {
		return err
	}
	for _, batch := range batches {
		s.count(batch.examined)
	}
	found, newName := s.learn(batches)
	if newName {
		reached := record.IDAt(s.Span.After.Time().Add(time.Millisecond))
		s.Again = slices.MinFunc([]record.ID{reached, s.Round.Before}, record.ID.Compare)
	}
	return s.save(ctx, idsOf(found))
}

// endSearch goes back only for a name that the index did not lead to, such as one that a source gave.
func (s *erasureStep) endSearch(ctx context.Context) error {
	if !s.Again.IsZero() {
		return s.beginSearch(ctx, queue.Span{After: s.Round.After, Before: s.Again})
	}
	total, err := db.One[int](ctx, s.queue.DB, "SELECT count(*) FROM erasure_candidates WHERE erasure = $1", s.erasure.ID)
	if err != nil {
		return err
	}
	s.enter(eraseFound, Erasing, total)
	return s.save(ctx, nil)
}

// end deletes the job, and with it the subject.
func (s *erasureStep) end(ctx context.Context) error {
	found, err := searchTables(ctx, s.queue.DB, mention.NewSearch(s.Subject))
	if err != nil {
		return err
	}
	return s.job.Finish(ctx, func(tx *db.Tx) error {
		if err := s.removeTests(ctx, tx, found); err != nil {
			return err
		}
		if s.erasure.Step = RewritingFiles; s.erasure.DryRun {
			s.erasure.finish(tx)
		}
		if err := s.erasure.put(tx); err != nil {
			return err
		}
		return s.queue.StartJob(tx, purgeKind, s.erasure.ID, purge{DatabaseOnly: s.erasure.DryRun})
	})
}

// purgeStep also follows a dry run or a failure, which have ended already, for they too have written the subject down.
func (e *Erasures) purgeStep(ctx context.Context, job *queue.Job[purge]) error {
	if !job.State.DatabaseOnly && !job.State.Rewritten {
		if err := e.files.dropAnswers(ctx); err != nil {
			return err
		}
	}
	done, err := e.files.advance(ctx, &job.State)
	if err != nil {
		return err
	}
	save := job.Save
	if done {
		save = job.Finish
	}
	return save(ctx, func(tx *db.Tx) error {
		erasure, err := readErasure(ctx, tx, job.Subject)
		if err != nil || erasure.DryRun {
			return err
		}
		erasure.FilesRewritten, erasure.Notes = done && job.State.Complete, job.State.notes(done)
		if done && !erasure.Status.Finished() {
			erasure.finish(tx)
		}
		return erasure.put(tx)
	})
}

func (e *Erasure) finish(tx *db.Tx) {
	e.Status, e.Step, e.FinishedAt = score.Processed, Done, &tx.Now
	e.audit(tx, "erasure.finish")
}

func (e *Erasure) audit(tx *db.Tx, action string) {
	if e.DryRun {
		return
	}
	tx.Audit(action, e.ID, map[string]string{
		"erased": strconv.Itoa(e.Erased), "runs_erased": strconv.Itoa(e.RunsErased), "held": strconv.Itoa(e.Held.Count),
		"retained": strconv.Itoa(e.Retained.Count), "tests_removed": strings.Join(e.TestsRemoved, ", "),
	})
}

// fail is stored as the job is deleted, and with it the subject.
func (e *Erasures) fail(ctx context.Context, tx *db.Tx, job *queue.Job[erasureState], cause error) error {
	reason := cause.Error()
	if _, mentioned := mention.NewSearch(job.State.Subject).InValue(reason); mentioned {
		reason = "the error would name the subject"
	}
	erasure, err := markFailed(ctx, tx, job.Subject, reason)
	if err != nil {
		return err
	}
	if err := dropCandidates(tx, erasure.ID); err != nil {
		return err
	}
	return e.queue.StartJob(tx, purgeKind, erasure.ID, purge{DatabaseOnly: erasure.DryRun})
}

func (e *Erasures) failPurge(ctx context.Context, tx *db.Tx, job *queue.Job[purge], cause error) error {
	_, err := markFailed(ctx, tx, job.Subject, cause.Error())
	return err
}

// markFailed leaves the step at which it happened.
func markFailed(ctx context.Context, tx *db.Tx, id, reason string) (*Erasure, error) {
	erasure, err := readErasure(ctx, tx, id)
	if err != nil || erasure.Status.Finished() {
		return erasure, err
	}
	erasure.Status, erasure.FinishedAt = score.Failed, &tx.Now
	erasure.Error = fmt.Sprintf("it stopped at the step %s, so the subject may still be stored: %s", erasure.Step, reason)
	erasure.audit(tx, "erasure.fail")
	return erasure, erasure.put(tx)
}
