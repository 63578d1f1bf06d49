package store

import (
	"context"
	"strings"
	"time"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/mention"
	"github.com/assay-engine/assay/internal/record"
)

// Erasure is the progress and then the result of erasing one subject, whom it does not name.
type Erasure struct {
	ID         string       `json:"id"`
	Kind       string       `json:"kind"` // company or person
	Status     score.Status `json:"status"`
	CreatedAt  time.Time    `json:"created_at"`
	CreatedBy  string       `json:"created_by"`
	FinishedAt *time.Time   `json:"finished_at"`

	Step     ErasureStep `json:"step"`
	Examined int         `json:"examined"` // evaluations, in this step
	Total    int         `json:"total"`

	Erased     int  `json:"erased"`      // whole evaluations
	RunsErased int  `json:"runs_erased"` // in evaluations that keep the rest
	Held       Kept `json:"held"`
	Doubtful   Kept `json:"doubtful"`

	// Mentions names the lists, comments and other rows that still mention the subject.
	Mentions       []string `json:"mentions"`
	TestsRemoved   []string `json:"tests_removed"`
	FilesRewritten bool     `json:"files_rewritten"`
	Notes          []string `json:"notes"` // what the operator has to do about Redis's files
}

// ErasureStep is what an erasure is doing.
type ErasureStep string

// The steps, in their order.
const (
	LearningNames    ErasureStep = "learning_names"
	FindingNamesakes ErasureStep = "finding_namesakes"
	Erasing          ErasureStep = "erasing"
	CatchingUp       ErasureStep = "catching_up" // with the evaluations made meanwhile, which may have copied the data
	RewritingFiles   ErasureStep = "rewriting_files"
	ErasureDone      ErasureStep = "done"
)

// Kept counts evaluations that were not erased, and lists the first of them.
type Kept struct {
	Count       int         `json:"count"`
	Evaluations []record.ID `json:"evaluation_ids"`
}

// Add counts one more.
func (k *Kept) Add(id record.ID) {
	if k.Count++; len(k.Evaluations) < db.MaxPageSize {
		k.Evaluations = append(k.Evaluations, id)
	}
}

// ErasureWork is the part of an erasure that names its subject. It is deleted before Redis's files are rewritten.
type ErasureWork struct {
	Subject   mention.Subject `json:"subject"`
	Confirmed []record.ID     `json:"confirmed"` // to erase whatever the search makes of them
	Walk      Walk            `json:"walk"`
	Saves     int             `json:"saves"`
}

// Erasures is keyed by id, which sorts by time.
func (s *Store) Erasures() Table[Erasure] { return Table[Erasure]{s, "erasure"} }

// ErasureWork is keyed like [Store.Erasures].
func (s *Store) ErasureWork() Table[ErasureWork] { return Table[ErasureWork]{s, "erasure work"} }

// Hold keeps a company's or a person's evaluations from being erased.
type Hold struct {
	ID        string    `json:"id"`
	Kind      string    `json:"kind"`
	Reason    string    `json:"reason"`
	CreatedAt time.Time `json:"created_at"`
	CreatedBy string    `json:"created_by"`
}

// Holds is keyed by id.
func (s *Store) Holds() Table[Hold] { return Table[Hold]{s, "hold"} }

// HeldDigests gives the hash of each hold's subject, apart so that no reply shows it.
func (s *Store) HeldDigests() Table[string] { return Table[string]{s, "held digest"} }

// Retention is the age at which evaluations are erased, and how far that has come.
type Retention struct {
	Days          int        `json:"days"`           // 0 keeps everything
	ErasedThrough *time.Time `json:"erased_through"` // all that are older are erased or held
	Erased        int        `json:"erased"`         // since the setting was changed
	Held          int        `json:"held"`
	Notes         []string   `json:"notes"` // as in an erasure
}

// RetentionWork is the setting with its job's checkpoint.
type RetentionWork struct {
	Retention
	Job       string    `json:"job"` // any other has been replaced, and ends
	Walk      Walk      `json:"walk"`
	Unwritten bool      `json:"unwritten"` // something has been erased since the files were rewritten
	NextAt    time.Time `json:"next_at"`
}

// RetentionRow is the only row of [Store.Retention].
const RetentionRow = "policy"

// Retention has no row until it is first set.
func (s *Store) Retention() Table[RetentionWork] { return Table[RetentionWork]{s, "retention"} }

// Walk is a place on the way through the evaluations between two IDs, shard by shard.
type Walk struct {
	After  record.ID    `json:"after"`
	Before record.ID    `json:"before"`
	Shard  record.Shard `json:"shard"`
	Last   record.ID    `json:"last"`
}

// Done reports whether the walk has left the last shard.
func (w Walk) Done() bool { return w.Shard == record.Shards }

// Step reads the next evaluations of a walk that is not done. They share a shard, and there may be none.
func (s *Store) Step(ctx context.Context, walk *Walk) ([]record.Record, error) {
	const count = 256
	if walk.Last.IsZero() {
		walk.Last = walk.After
	}
	records, err := s.Scan(ctx, walk.Shard, walk.Last, walk.Before, count)
	if len(records) > 0 {
		walk.Last = records[len(records)-1].ID
	} else if err == nil {
		walk.Shard, walk.Last = walk.Shard+1, record.ID{}
	}
	return records, err
}

// EachRow gives visit the JSON of every row of every table but those that hold the subjects of erasures.
func (s *Store) EachRow(ctx context.Context, visit func(table, id string, row []byte)) error {
	types, err := s.lastingKeys(ctx, tableKey("*"), func(key string) bool { return key != tableKey(s.ErasureWork().noun) })
	for key, kind := range types {
		err := s.copyKey(ctx, key, kind, func(chunk Chunk) error {
			for _, row := range chunk.Rows {
				visit(strings.TrimPrefix(key, tableKey("")), row[0], []byte(row[1]))
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return err
}

// Name is the table's, as [Store.EachRow] gives it.
func (t Table[T]) Name() string { return t.noun }
