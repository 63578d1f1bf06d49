package backtests

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
)

// Status is how far a backtest has come.
type Status string

// The report of a cancelled or failed backtest covers what it had examined by then.
const (
	Waiting    Status = "waiting"
	Processing Status = "processing"
	Processed  Status = "processed"
	Cancelled  Status = "cancelled"
	Failed     Status = "failed"
)

// Finished reports whether the status is final.
func (s Status) Finished() bool { return s != Waiting && s != Processing }

// Backtest compares a change with stored decisions. A shadow is a backtest of the decisions yet to come.
type Backtest struct {
	ID      string            `json:"id"`
	Summary string            `json:"summary" doc:"What the report so far says of decisions, in words."`
	Change  catalog.Changeset `json:"change"`
	Release int               `json:"release" doc:"The one that was live when it began."`

	Name    string `json:"name" doc:"Of a change that is one version; otherwise empty."`
	Version int    `json:"version"`
	Number  int64  `json:"-"` // orders those of one version
	Shadow  bool   `json:"shadow"`
	Status  Status `json:"status"`
	Error   string `json:"error,omitempty"` // why it failed; never company data
	Scope

	CreatedAt  time.Time  `json:"created_at"`
	CreatedBy  string     `json:"created_by"`
	FinishedAt *time.Time `json:"finished_at"`

	// Total is the evaluations in the time range. Once it is processed, each has been either examined or skipped.
	Total         int     `json:"total"`
	Skipped       Skipped `json:"skipped"`
	engine.Report `db:"report"`
	Labels        Labels `json:"labels"`
}

// Scope chooses the evaluations of a backtest. One of all that is stored has only To, which equals its CreatedAt.
type Scope struct {
	From  time.Time `json:"from,omitzero" db:"from_time"` // of creation: from is included and to is not
	To    time.Time `json:"to,omitzero" db:"to_time"`
	Where string    `json:"where,omitempty" db:"where_source,exact"`
}

// Done is how many of the total have been dealt with.
func (b *Backtest) Done() int { return b.Examined + b.Skipped.Total() }

// EndsEarly reports whether a backtest was asked to leave out the newest evaluations. A To in the second before its
// creation means "until now", as a client's clock or a backtest of format 1 gives it.
func (b *Backtest) EndsEarly() bool { return !b.Shadow && b.CreatedAt.Sub(b.To) > time.Second }

// Shortfall says how a backtest falls short of all stored decisions, or a shadow of all those of its time, as in
// "it was cancelled; it took only what its filter matches". It is empty if nothing is missing but evaluations that
// have no decision to compare: the unfinished and the erased. It holds no company data, and so not the filter's text.
func (b *Backtest) Shortfall() string {
	var ways []string
	add := func(applies bool, format string, args ...any) {
		if applies {
			ways = append(ways, fmt.Sprintf(format, args...))
		}
	}
	add(!b.Status.Finished() && !b.To.IsZero(), "it has not finished")
	add(b.Status == Cancelled, "it was cancelled")
	add(b.Status == Failed, "it failed, because %s", b.Error)
	add(!b.From.IsZero(), "it took only evaluations from %s on", b.From.UTC().Format(time.RFC3339))
	add(b.EndsEarly(), "it took only evaluations before %s", b.To.UTC().Format(time.RFC3339))
	add(b.Where != "", "it took only what its filter matches")
	add(b.Skipped.FilterFailed > 0, "its filter failed on %d of the evaluations", b.Skipped.FilterFailed)
	add(b.Skipped.Damaged > 0, "%d of the evaluations could not be read", b.Skipped.Damaged)
	return strings.Join(ways, "; ")
}

// Skipped counts the evaluations that a backtest did not examine, by cause.
type Skipped struct {
	Unfinished   int `json:"unfinished"` // still open, or timed out before any algorithm was selected
	Erased       int `json:"erased"`
	Damaged      int `json:"damaged"`
	FilteredOut  int `json:"filtered_out"`
	FilterFailed int `json:"filter_failed"` // the filter gave an error, as for a field that the company lacks
}

// Total adds up the causes.
func (s Skipped) Total() int {
	return s.Unfinished + s.Erased + s.Damaged + s.FilteredOut + s.FilterFailed
}

func (s *Skipped) merge(other Skipped) {
	s.Unfinished += other.Unfinished
	s.Erased += other.Erased
	s.Damaged += other.Damaged
	s.FilteredOut += other.FilteredOut
	s.FilterFailed += other.FilterFailed
}

// Find gives a backtest or a shadow, or nil if there is none with that id.
func Find(ctx context.Context, q db.Querier, id string) (*Backtest, error) {
	return db.Find[Backtest](ctx, q, "SELECT * FROM backtests WHERE id = $1", id)
}

func get(ctx context.Context, q db.Querier, id string) (*Backtest, error) {
	backtest, err := Find(ctx, q, id)
	if err == nil && backtest == nil {
		return nil, fault.NotFound.Errorf("there is no backtest %q", id)
	}
	return backtest, err
}

// Add stores a backtest as the newest of its version.
func Add(ctx context.Context, tx *db.Tx, backtest *Backtest) error {
	const query = "SELECT max(number) FROM backtests WHERE name = $1 AND version = $2"
	last, err := db.One[int64](ctx, tx, query, backtest.Name, backtest.Version)
	if err != nil {
		return err
	}
	backtest.Number, backtest.Summary = last+1, backtest.summarize()
	return tx.Insert("backtests", backtest)
}

func put(tx *db.Tx, backtest *Backtest) error {
	backtest.Summary = backtest.summarize()
	return tx.Put("backtests", "id", backtest)
}

func finish(tx *db.Tx, backtest *Backtest, status Status) error {
	backtest.Status, backtest.FinishedAt = status, new(tx.Now)
	return put(tx, backtest)
}
