package privacy

import (
	"context"
	"slices"
	"time"

	"github.com/assay-engine/assay/admin/privacy/mention"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/queue"
)

// Erasures takes a company or a person out of all that is stored.
type Erasures struct {
	queue *queue.Queue
	files purger
}

// NewErasure says whom to erase.
type NewErasure struct {
	Party
	Names       []string    `json:"names,omitempty"`          // besides those that the records give
	Evaluations []record.ID `json:"evaluation_ids,omitempty"` // doubtful ones, to erase as well
	DryRun      bool        `json:"dry_run,omitzero"`         // count what would go, and change nothing
}

// Erasure is the progress and then the result of erasing one subject, whom it does not name.
type Erasure struct {
	ID         string       `json:"id"`
	Kind       string       `json:"kind"` // company or person
	DryRun     bool         `json:"dry_run"`
	Status     score.Status `json:"status"`
	Error      string       `json:"error,omitempty"` // why it failed
	CreatedAt  time.Time    `json:"created_at"`
	CreatedBy  string       `json:"created_by"`
	IndexedAt  *time.Time   `json:"indexed_at"` // when all that the index finds had been erased
	FinishedAt *time.Time   `json:"finished_at"`

	Step     ErasureStep `json:"step"`
	Examined int         `json:"examined"` // evaluations, in this step
	Total    int         `json:"total"`

	Erased     int  `json:"erased"`      // whole evaluations
	RunsErased int  `json:"runs_erased"` // in evaluations that keep the rest
	Held       Kept `json:"held"`
	Retained   Kept `json:"retained"` // inside the minimum retention
	Doubtful   Kept `json:"doubtful"`

	// Mentions names the lists, comments and other rows that still mention the subject.
	Mentions       []string `json:"mentions"`
	TestsRemoved   []string `json:"tests_removed"`
	FilesRewritten bool     `json:"files_rewritten"`
	Notes          []string `json:"notes"` // the copies that are left to the operator
}

// ErasureStep is what an erasure is doing.
type ErasureStep string

// The steps, in their order.
const (
	LearningNames  ErasureStep = "learning_names" // from the evaluations that the index finds
	ErasingIndexed ErasureStep = "erasing_indexed"
	Searching      ErasureStep = "searching" // every evaluation
	Erasing        ErasureStep = "erasing"
	CatchingUp     ErasureStep = "catching_up" // with the evaluations made meanwhile, which may have copied the data
	RewritingFiles ErasureStep = "rewriting_files"
	Done           ErasureStep = "done"
)

// Kept counts evaluations that were not erased, and lists the first of them.
type Kept struct {
	Count       int         `json:"count"`
	Evaluations []record.ID `json:"evaluation_ids"`
}

func (k *Kept) add(id record.ID) {
	if k.Count++; len(k.Evaluations) < db.MaxPageSize {
		k.Evaluations = append(k.Evaluations, id)
	}
}

// Start begins an erasure or its dry run, which goes on in the background.
func (e *Erasures) Start(ctx context.Context, who auth.Identity, request NewErasure) (*Erasure, error) {
	if err := who.Require(auth.Admin); err != nil {
		return nil, err
	}
	subject, err := request.subject(ctx, e.queue.History)
	if err != nil {
		return nil, err
	}
	if err := e.checkAdditions(ctx, request); err != nil {
		return nil, err
	}
	for _, name := range request.Names {
		subject.AddName(name)
	}
	state := erasureState{Subject: subject, Confirmed: request.Evaluations}
	if err := e.checkMinimum(ctx, &state); err != nil {
		return nil, err
	}
	erasure := &Erasure{
		ID: record.NewID(0).String(), Kind: kindOf(subject), DryRun: request.DryRun,
		Status: score.Waiting, Step: LearningNames,
	}
	return erasure, e.queue.DB.Change(ctx, who.Actor(), func(tx *db.Tx) error {
		erasure.CreatedAt, erasure.CreatedBy = tx.Now, tx.Actor
		action := "erasure.start"
		if erasure.DryRun {
			action = "erasure.dry_run"
		}
		tx.Audit(action, erasure.ID, map[string]string{"kind": erasure.Kind})
		if err := erasure.put(tx); err != nil {
			return err
		}
		return e.queue.StartJob(tx, erasureKind, erasure.ID, state)
	})
}

// maxGivenNames leaves a subject room for the names that the records give.
const maxGivenNames = mention.MaxNames / 2

// checkAdditions refuses what the job would pass over, while the admin took it for erased.
func (e *Erasures) checkAdditions(ctx context.Context, request NewErasure) error {
	switch {
	case len(request.Names) > maxGivenNames:
		return score.Invalid("names", "must be at most %d", maxGivenNames)
	case len(request.Evaluations) > db.MaxPageSize:
		return score.Invalid("evaluation_ids", "must be at most %d", db.MaxPageSize)
	}
	records, err := e.queue.History.Heads(ctx, request.Evaluations)
	if err != nil {
		return err
	}
	for i, id := range request.Evaluations {
		if i == len(records) || records[i].ID != id {
			return score.Invalid("evaluation_ids", "there is no evaluation %s", id)
		}
	}
	return nil
}

// checkMinimum refuses a subject with any evaluation inside the minimum retention, since the duty to keep records
// runs from the last dealing. What only the search can find is kept by the [guard].
func (e *Erasures) checkMinimum(ctx context.Context, state *erasureState) error {
	setting, err := readRetention(ctx, e.queue.DB)
	if err != nil || setting.MinimumDays == 0 {
		return err
	}
	if err := e.queue.History.CatchUp(ctx); err != nil {
		return err
	}
	ids, err := e.queue.History.Identified(ctx, state.Subject.Spellings()...)
	if err != nil {
		return err
	}
	ids = append(ids, state.Confirmed...)
	ids = slices.DeleteFunc(ids, func(id record.ID) bool { return !setting.retains(id, time.Now()) })
	slices.SortFunc(ids, func(a, b record.ID) int { return b.Compare(a) })
	judge := newJudge(state)
	for some := range slices.Chunk(ids, eraseAtOnce) {
		records, err := e.queue.History.Records(ctx, some)
		if err != nil {
			return err
		}
		for _, stored := range records {
			if judge.find(stored).Snapshot {
				return fault.Conflict.Errorf("evaluation %s is inside the minimum retention of %d days: ask again after %s",
					stored.ID, setting.MinimumDays, stored.ID.Time().AddDate(0, 0, setting.MinimumDays).Format(time.DateOnly))
			}
		}
	}
	return nil
}

// Get gives an erasure's progress or result.
func (e *Erasures) Get(ctx context.Context, id string) (*Erasure, error) {
	return readErasure(ctx, e.queue.DB, id)
}

// List gives erasures, newest first. It leaves out dry runs, so that nobody takes one for done.
func (e *Erasures) List(ctx context.Context, paging db.Paging) (db.Page[Erasure], error) {
	id := func(erasure *Erasure) string { return erasure.ID }
	return newestFirst(ctx, e.queue.DB, paging, id, "SELECT * FROM erasures WHERE dry_run = 0 AND id < $1")
}

func readErasure(ctx context.Context, q db.Querier, id string) (*Erasure, error) {
	erasure, err := db.Find[Erasure](ctx, q, "SELECT * FROM erasures WHERE id = $1", id)
	if err == nil && erasure == nil {
		return nil, fault.NotFound.Errorf("there is no erasure %q", id)
	}
	return erasure, err
}

func (e *Erasure) put(tx *db.Tx) error { return tx.Put("erasures", "id", e) }
