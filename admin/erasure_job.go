package admin

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/mention"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
)

const erasureKind = "erasure"

// run is an erasure's job. Each stretch starts from what is stored, so a restart is no special case.
func (e Erasures) run(ctx context.Context, job *store.Job) error {
	for {
		work, workErr := e.store.ErasureWork().Find(ctx, job.Subject)
		erasure, err := e.Get(ctx, job.Subject)
		if err = cmp.Or(workErr, err); err != nil {
			return err
		}
		if work == nil {
			return e.finish(ctx, erasure)
		}
		stretch := &eraser{services: e.services, erasure: erasure, work: work, search: mention.NewSearch(work.Subject)}
		if err := stretch.advance(ctx); err != nil {
			return err
		}
		if err := e.queue.Change(ctx, systemActor, func(tx *store.Tx) error { return stretch.save(ctx, tx) }); err != nil {
			return err
		}
	}
}

// finish comes after the subject has been deleted, so that the new files do not hold it either.
func (e Erasures) finish(ctx context.Context, erasure *store.Erasure) (err error) {
	if erasure.Status.Finished() {
		return nil
	}
	if erasure.FilesRewritten, erasure.Notes, err = e.store.RewriteFiles(ctx); err != nil {
		return err
	}
	return e.queue.Change(ctx, systemActor, func(tx *store.Tx) error {
		if stored, err := e.Get(ctx, erasure.ID); err != nil || stored.Status.Finished() {
			return err
		}
		erasure.Status, erasure.Step, erasure.FinishedAt = score.Processed, store.ErasureDone, &tx.Now
		e.store.Erasures().Put(tx, erasure.ID, erasure)
		tx.Audit("erasure.finish", erasure.ID, map[string]string{
			"erased": strconv.Itoa(erasure.Erased), "runs_erased": strconv.Itoa(erasure.RunsErased), "held": strconv.Itoa(erasure.Held.Count),
			"tests_removed": strings.Join(erasure.TestsRemoved, ", "),
		})
		return nil
	})
}

// eraser is one stretch of an erasure, between two checkpoints.
type eraser struct {
	services
	erasure *store.Erasure
	work    *store.ErasureWork
	search  *mention.Search
	tests   []string // the rows of the test files to remove
}

func (e *eraser) advance(ctx context.Context) error {
	e.erasure.Status = score.Processing
	err := e.walk(ctx, &e.work.Walk, func(records []record.Record) (bool, error) {
		e.erasure.Examined += len(records)
		e.erasure.Total = max(e.erasure.Total, e.erasure.Examined)
		if e.erasure.Step == store.LearningNames || e.erasure.Step == store.FindingNamesakes {
			e.learn(records)
			return false, nil
		}
		return e.erase(ctx, records)
	})
	if err != nil || !e.work.Walk.Done() {
		return err
	}
	return e.nextStep(ctx)
}

func (e *eraser) nextStep(ctx context.Context) (err error) {
	next := store.Walk{Before: e.work.Walk.Before}
	switch step := &e.erasure.Step; {
	case *step == store.LearningNames && len(e.work.Subject.Names) > 0:
		*step = store.FindingNamesakes
	case *step == store.LearningNames, *step == store.FindingNamesakes:
		*step = store.Erasing
	case *step == store.Erasing:
		// From here on, neither the links nor the cache can hand the data to a new evaluation.
		if err := e.dropAnswers(ctx); err != nil {
			return err
		}
		*step, next.After = store.CatchingUp, next.Before
		next.Before, err = e.store.TimelineEnd(ctx)
	default:
		*step = store.RewritingFiles
		return cmp.Or(e.dropAnswers(ctx), e.searchTables(ctx))
	}
	total, _, countErr := e.queue.History.Count(ctx, next.After, next.Before)
	e.work.Walk, e.erasure.Examined, e.erasure.Total = next, 0, total
	return cmp.Or(err, countErr)
}

// find gives nothing for most records, and without parsing their JSON. One that cannot be read is doubtful.
func (e *eraser) find(rec record.Record) (mention.Finding, *score.Company) {
	confirmed := slices.Contains(e.work.Confirmed, rec.ID)
	if text, err := rec.JSON(); err == nil && !confirmed && !e.search.Possible(text) {
		return mention.Finding{}, nil
	}
	evaluation, company, err := rec.Open()
	if company == nil {
		return mention.Finding{Doubtful: err != nil}, nil
	}
	found := e.search.In(evaluation, company)
	found.Snapshot = found.Snapshot || confirmed
	return found, company
}

func (e *eraser) learn(records []record.Record) {
	subject := &e.work.Subject
	for _, rec := range records {
		found, _ := e.find(rec)
		subject.Namesake = subject.Namesake || found.Namesake
		for _, name := range found.Names {
			subject.AddName(name)
		}
	}
}

// erase reports whether it changed anything.
func (e *eraser) erase(ctx context.Context, records []record.Record) (bool, error) {
	held, err := e.held(ctx)
	if err != nil {
		return false, err
	}
	var ids []record.ID
	findings := map[record.ID]mention.Finding{}
	for _, rec := range records {
		found, company := e.find(rec)
		switch sure := found.Snapshot || len(found.Runs) > 0; {
		case sure && (held.subject(e.work.Subject) || held.company(company)):
			e.erasure.Held.Add(rec.ID)
			continue
		case sure:
			ids, findings[rec.ID] = append(ids, rec.ID), found
		}
		if found.Doubtful && !found.Snapshot {
			e.erasure.Doubtful.Add(rec.ID)
		}
	}
	changed, err := e.eraseEvaluations(ctx, ids, func(evaluation *score.Evaluation) {
		eraseFound(evaluation, findings[record.IDOf(evaluation)])
	})
	for _, evaluation := range changed {
		if evaluation.Erased() {
			e.erasure.Erased++
		} else {
			e.erasure.RunsErased += len(findings[record.IDOf(evaluation)].Runs)
		}
	}
	return len(changed) > 0, err
}

// eraseFound takes no more than mentions the subject, so that the rest of another company's decision still replays.
func eraseFound(evaluation *score.Evaluation, found mention.Finding) {
	if found.Snapshot {
		evaluation.Erase(score.Now())
		return
	}
	for _, name := range found.Runs {
		evaluation.Run(name).Erase()
	}
}

// searchTables looks through what people have written and uploaded. Only test files are copies of stored data, and can go.
func (e *eraser) searchTables(ctx context.Context) error {
	return e.store.EachRow(ctx, func(table, id string, row []byte) {
		switch _, mentioned := e.search.InJSON(row); {
		case mentioned && len(e.erasure.Mentions) < db.MaxPageSize:
			e.erasure.Mentions = append(e.erasure.Mentions, table+" "+readableRow(id))
		}
	})
}

func (e *eraser) dropAnswers(ctx context.Context) error {
	longest, err := catalog.LongestCall(ctx, e.queue.DB)
	if err != nil {
		return err
	}
	return e.store.DropAnswers(ctx, longest)
}

// readableRow takes the padding out of a row's id.
func readableRow(id string) string {
	parts := strings.Split(id, "/")
	for i, part := range parts[1:] {
		parts[i+1] = cmp.Or(strings.TrimLeft(part, "0"), "0")
	}
	return strings.Join(parts, "/")
}

// save drops the stretch if a worker that was thought dead has saved the same one.
func (e *eraser) save(ctx context.Context, tx *store.Tx) error {
	id := e.erasure.ID
	stored, err := e.store.ErasureWork().Find(ctx, id)
	if err != nil || stored == nil || stored.Saves != e.work.Saves {
		return err
	}
	e.store.Erasures().Put(tx, id, e.erasure)
	if e.erasure.Step == store.RewritingFiles {
		e.store.ErasureWork().Delete(tx, id)
		return nil
	}
	saved := *e.work
	saved.Saves++
	e.store.ErasureWork().Put(tx, id, &saved)
	return nil
}
