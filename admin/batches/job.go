package batches

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/pause"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
	"github.com/assay-engine/assay/queue"
)

const (
	jobKind = "batch"

	// feedTime is how long a step submits, or waits to, before it counts what has finished.
	feedTime = time.Second

	rowsAtOnce = 250
)

// progress is the job's checkpoint. A portion is saved before it is submitted, under a key made of its count,
// so after a crash the same rows are given the same evaluations.
type progress struct {
	Portions int   `json:"portions"`
	Portion  []int `json:"portion"` // the numbers of its rows; empty between portions
}

// scoring is one step of a batch's job.
type scoring struct {
	*queue.Job[progress]
	queue *queue.Queue
	batch *Batch
}

func (b *Batches) step(ctx context.Context, job *queue.Job[progress]) error {
	batch, err := b.Get(ctx, job.Subject)
	if err != nil {
		return err
	}
	s := scoring{job, b.queue, batch}
	more := true
	for until := time.Now().Add(feedTime); more && time.Now().Before(until); {
		if more, err = s.feed(ctx, until); err != nil {
			return err
		}
	}
	open, err := s.collect(ctx)
	switch {
	case err != nil || more:
		return err
	case open:
		return pause.For(ctx, min(10*time.Millisecond+time.Since(batch.CreatedAt)/8, feedTime))
	}
	return s.change(ctx, job.Finish, func(tx *db.Tx, batch *Batch) error {
		if batch.EndedAt = &tx.Now; batch.Status == Processing {
			batch.Status = Processed
		}
		return nil
	})
}

// change reads the batch afresh, because people and erasures change it too.
func (s scoring) change(
	ctx context.Context, save func(context.Context, func(*db.Tx) error) error, change func(*db.Tx, *Batch) error,
) error {
	return save(ctx, func(tx *db.Tx) error {
		batch, err := read(ctx, tx, s.Subject)
		if err != nil {
			return err
		}
		if err := change(tx, batch); err != nil {
			return err
		}
		return batch.putOrRemove(tx)
	})
}

// feed submits one portion, if there is room for it in time, and reports whether any row was waiting.
func (s scoring) feed(ctx context.Context, until time.Time) (more bool, err error) {
	submission, numbers, err := s.waitingRows(ctx)
	if err != nil {
		return false, err
	}
	if len(s.State.Portion) == 0 {
		if len(numbers) == 0 {
			return false, nil
		}
		count, err := s.queue.Portion(ctx, submission)
		if err != nil {
			return false, err
		}
		s.State = progress{s.State.Portions + 1, numbers[:count]}
		if err := s.Save(ctx, nil); err != nil {
			return false, err
		}
	}
	count, key := len(s.State.Portion), store.NewIdempotency(jobKind+" "+s.Subject, strconv.Itoa(s.State.Portions), nil)
	if !slices.Equal(numbers[:min(count, len(numbers))], s.State.Portion) {
		return true, s.abandon(ctx, key)
	}
	submission.Companies, submission.Idempotency = submission.Companies[:count], key
	patience, cancel := context.WithDeadline(ctx, until.Add(feedTime/4))
	defer cancel()
	receipt, err := s.queue.Feed(patience, submission)
	switch {
	case fault.Gone.Is(err):
		return true, s.abandon(ctx, key)
	case err != nil && patience.Err() != nil:
		return true, ctx.Err()
	case err != nil:
		return false, err
	}
	ids := make([]record.ID, count)
	for i, evaluation := range receipt.Evaluations {
		ids[i] = record.IDOf(evaluation)
	}
	return true, s.link(ctx, ids)
}

// waitingRows gives the next rows, and their numbers.
func (s scoring) waitingRows(ctx context.Context) (submission queue.Submission, numbers []int, err error) {
	submission = queue.Submission{Policy: s.batch.Policy, By: s.batch.CreatedBy}
	var rows []storedRow
	size := 0
	err = db.Each(ctx, s.queue.DB, func(row storedRow) bool {
		rows, size = append(rows, row), size+len(row.Company)
		return size < partBytes
	}, `SELECT number, company FROM batch_rows WHERE batch = $1 AND stage = 0 ORDER BY number LIMIT $2`,
		s.Subject, rowsAtOnce)
	if err != nil {
		return submission, nil, err
	}
	for _, row := range rows {
		company, err := score.ParseSubmission(row.Company)
		if err != nil {
			return submission, nil, err
		}
		submission.Companies, numbers = append(submission.Companies, company), append(numbers, row.Number)
	}
	return submission, numbers, nil
}

// abandon ends a portion that cannot be sent as it was saved, as when one of its rows has been erased.
// It may have been accepted before that.
func (s scoring) abandon(ctx context.Context, key *store.Idempotency) error {
	if err := s.queue.History.CatchUp(ctx); err != nil {
		return err
	}
	receipt, err := s.queue.History.Receipt(ctx, key)
	if err != nil {
		return err
	}
	if receipt == nil {
		return s.link(ctx, nil)
	}
	return s.link(ctx, record.Unpack(receipt.Evaluations))
}

// link gives the portion's rows their evaluations, and ends it.
func (s scoring) link(ctx context.Context, ids []record.ID) error {
	numbers := s.State.Portion
	s.State.Portion = nil
	if len(ids) == 0 {
		return s.Save(ctx, nil)
	}
	// One statement, since compiling one for each row would cost as much as scoring it.
	args, cases := db.Args{s.Subject}, ""
	for i, id := range ids {
		cases += fmt.Sprintf(" WHEN %d THEN %s", numbers[i], args.Add(id))
	}
	statement := "UPDATE batch_rows SET stage = 1, evaluation = CASE number" + cases + " ELSE evaluation END" +
		" WHERE batch = $1 AND number IN " + db.List(&args, numbers)
	return s.Save(ctx, func(tx *db.Tx) error { return tx.Exec(statement, args...) })
}

// collect counts each row that has finished, so one that hangs holds up no other. It reports whether any has not.
func (s scoring) collect(ctx context.Context) (open bool, err error) {
	rows, err := db.All[storedRow](ctx, s.queue.DB,
		"SELECT number, evaluation FROM batch_rows WHERE batch = $1 AND stage = 1 ORDER BY number", s.Subject)
	if err != nil {
		return false, err
	}
	for some := range slices.Chunk(rows, rowsAtOnce) {
		found, err := s.examine(ctx, some)
		if err != nil {
			return false, err
		}
		if open = open || len(found.finished) < len(some); len(found.finished)+len(found.lost) == 0 {
			continue
		}
		// A backup that has a row as done must have its evaluation too.
		if err := s.queue.History.CatchUp(ctx); err != nil {
			return false, err
		}
		err = s.change(ctx, s.Save, func(tx *db.Tx, batch *Batch) error { return found.store(tx, batch) })
		if err != nil {
			return false, err
		}
	}
	return open, nil
}

// outcomes is what has become of some submitted rows, by their numbers.
type outcomes struct {
	finished, erased []int
	lost             []int // with Redis, before they had finished
	evaluations      []*score.Evaluation
}

func (s scoring) examine(ctx context.Context, rows []storedRow) (found outcomes, err error) {
	records, err := recordsOf(ctx, s.queue, rows)
	if err != nil {
		return found, err
	}
	for _, row := range rows {
		stored, exists := records[*row.Evaluation]
		if !exists {
			found.lost = append(found.lost, row.Number)
		}
		if !exists || !stored.Status().Finished() {
			continue
		}
		evaluation, err := stored.Evaluation()
		if err != nil {
			return found, err
		}
		found.finished, found.evaluations = append(found.finished, row.Number), append(found.evaluations, evaluation)
		if evaluation.Erased() { // perhaps before the row knew of it
			found.erased = append(found.erased, row.Number)
		}
	}
	return found, nil
}

func (o outcomes) store(tx *db.Tx, batch *Batch) error {
	for _, evaluation := range o.evaluations {
		batch.count(evaluation)
	}
	if err := batch.blank(tx, o.erased); err != nil {
		return err
	}
	if _, err := batch.update(tx, "stage = 2, company = NULL", "", o.finished); err != nil {
		return err
	}
	// A lost row is submitted again, unless it has been erased.
	_, err := batch.update(tx, "stage = CASE WHEN company IS NULL THEN 2 ELSE 0 END, evaluation = NULL", "", o.lost)
	return err
}

// update sets columns of the rows with some numbers, of those that meet a further condition.
func (b *Batch) update(tx *db.Tx, set, and string, numbers []int) (changed int, err error) {
	for some := range slices.Chunk(numbers, rowsAtOnce) {
		args := db.Args{b.ID}
		statement := "UPDATE batch_rows SET " + set + " WHERE batch = $1 AND number IN " + db.List(&args, some) + and
		count, err := tx.Count(statement, args...)
		if changed += count; err != nil {
			return changed, err
		}
	}
	return changed, nil
}

func (b *Batch) count(evaluation *score.Evaluation) {
	if b.Scored++; !evaluation.Complete {
		b.Incomplete++
	}
	if evaluation.Decision != "" {
		b.Decides = true
		b.Decisions[evaluation.Decision]++
	}
	for _, run := range evaluation.Runs {
		if at, known := slices.BinarySearch(b.Algorithms, run.Name); !known {
			b.Algorithms = slices.Insert(b.Algorithms, at, run.Name)
		}
	}
}

func (b *Batches) fail(ctx context.Context, tx *db.Tx, job *queue.Job[progress], cause error) error {
	batch, err := read(ctx, tx, job.Subject)
	if err != nil {
		return err
	}
	batch.Error, batch.EndedAt = cause.Error(), &tx.Now
	return batch.stop(tx, Failed)
}
