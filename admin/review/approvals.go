package review

import (
	"context"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/assay-engine/assay/admin/backtests"
	"github.com/assay-engine/assay/admin/notifications"
	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
)

// Approval is one reviewer's consent to a version's content. It is a row of the table approvals.
type Approval struct {
	Name      string    `json:"-"`
	Version   int       `json:"-"`
	CreatedBy string    `json:"created_by"`
	CreatedAt time.Time `json:"created_at"`
	SHA256    string    `json:"sha256"`
	Note      string    `json:"note"`

	// Against is the version that was live then, or 0.
	Against  int           `json:"against_version"`
	Backtest *SeenBacktest `json:"backtest"`

	// Earlier has the same person's approvals that this one replaced, oldest first.
	Earlier []EarlierApproval `json:"earlier"`

	// Lapsed is whether it no longer lets the version go live, as after a retirement.
	Lapsed bool `json:"lapsed" db:"-"`
}

// EarlierApproval is kept for what it said. It lets nothing go live.
type EarlierApproval struct {
	CreatedAt time.Time     `json:"created_at"`
	Note      string        `json:"note"`
	Against   int           `json:"against_version"`
	Backtest  *SeenBacktest `json:"backtest"`
}

// replace keeps what an approval's predecessor said, unless it says just the same, as a repeated request does.
func (a *Approval) replace(old Approval) {
	a.Earlier = old.Earlier
	if old.Note != a.Note || old.Against != a.Against || !reflect.DeepEqual(old.Backtest, a.Backtest) {
		a.Earlier = append(a.Earlier, EarlierApproval{old.CreatedAt, old.Note, old.Against, old.Backtest})
	}
}

// SeenBacktest is a backtest as it stood when a reviewer approved.
type SeenBacktest struct {
	ID       string            `json:"id"`
	Change   catalog.Changeset `json:"change"`
	Summary  string            `json:"summary"`
	Examined int               `json:"examined"`
	engine.Counts

	Shadow bool `json:"shadow"`
	backtests.Scope

	// Shortfall says how it falls short of a backtest of all stored decisions. It is empty if it does not.
	Shortfall string `json:"shortfall"`
}

// Seen is what an approval keeps of a backtest.
func Seen(backtest *backtests.Backtest) *SeenBacktest {
	return &SeenBacktest{
		ID: backtest.ID, Change: backtest.Change, Summary: backtest.Summary, Examined: backtest.Examined,
		Counts: backtest.Counts, Shadow: backtest.Shadow, Scope: backtest.Scope, Shortfall: backtest.Shortfall(),
	}
}

// NewApproval is what a reviewer saw. Every part is optional.
type NewApproval struct {
	SHA256   string `json:"sha256,omitempty"`
	Backtest string `json:"backtest,omitempty"` // the id of a backtest or shadow of a change with this version
	Note     string `json:"note,omitempty"`
	Expectation
}

// Approve lets authors and reviewers activate a version. It takes the place of any earlier approval by the
// same person, and keeps its note.
func (r *Reviews) Approve(
	ctx context.Context, who auth.Identity, name string, number int, seen NewApproval,
) (approval *Approval, err error) {
	if err := who.Require(auth.Reviewer); err != nil {
		return nil, err
	}
	if err := checkNote(seen.Note); err != nil {
		return nil, err
	}
	err = r.change(ctx, who, name, number, func(tx *db.Tx, c *candidate) error {
		if err := c.mayApprove(who); err != nil {
			return err
		}
		if seen.SHA256 != "" && seen.SHA256 != c.SHA256 {
			return fault.Conflict.Errorf("%s is not the text that you saw: its sha256 is %s", c, c.SHA256)
		}
		backtest, err := c.seenBacktest(ctx, tx, seen.Backtest)
		if err != nil {
			return err
		}
		if err := seen.check(name, c.live); err != nil {
			return err
		}
		approval = &Approval{
			Name: name, Version: number, CreatedBy: tx.Actor, CreatedAt: c.release.NotBefore(tx.Now),
			SHA256: c.SHA256, Note: seen.Note, Against: c.live, Backtest: backtest,
		}
		return c.addApproval(ctx, tx, approval)
	})
	return approval, err
}

func (c *candidate) seenBacktest(ctx context.Context, tx *db.Tx, id string) (*SeenBacktest, error) {
	if id == "" {
		return nil, nil
	}
	backtest, err := backtests.Find(ctx, tx, id)
	switch {
	case err != nil:
		return nil, err
	case backtest == nil || backtest.Change.Versions[c.Name] != c.number():
		return nil, score.Invalid("backtest", "is not a backtest of %s", c)
	case !backtest.Shadow && !backtest.Status.Finished():
		return nil, fault.Conflict.Errorf("the backtest is still running: wait for its report, or cancel it")
	}
	return Seen(backtest), nil
}

func (c *candidate) addApproval(ctx context.Context, tx *db.Tx, approval *Approval) error {
	for _, old := range c.approvals {
		if old.CreatedBy == approval.CreatedBy {
			approval.replace(old)
		}
	}
	if err := tx.Put("approvals", "name, version, created_by", approval); err != nil {
		return err
	}
	if err := c.closeRequest(tx); err != nil {
		return err
	}
	tx.Audit("algorithm.approve", c.Name, approval.auditDetails())

	var waiting []string
	if !slices.Contains(approvers(valid(c.approvals)), tx.Actor) {
		waiting = append(waiting, c.CreatedBy)
	}
	if c.request != nil {
		waiting = append(waiting, c.request.CreatedBy)
	}
	notice := notifications.Notice{Kind: notifications.VersionApproved, Name: c.Name, Version: c.number()}
	return notifications.Notify(ctx, tx, notice, waiting...)
}

// auditDetails leaves out the text of a backtest's filter, which may name a company.
func (a *Approval) auditDetails() map[string]string {
	details := map[string]string{
		"version": strconv.Itoa(a.Version), "sha256": a.SHA256, "against_version": strconv.Itoa(a.Against),
	}
	if seen := a.Backtest; seen != nil {
		details["backtest"] = seen.ID
		details["examined"], details["flipped"] = strconv.Itoa(seen.Examined), strconv.Itoa(seen.Flipped)
		details["decisions_changed"] = strconv.Itoa(seen.DecisionsChanged)
		if seen.Change.Size() > 1 {
			details["change"] = seen.Change.String()
		}
		if seen.Shadow {
			details["shadow"] = "true"
		}
		if seen.Shortfall != "" {
			details["shortfall"] = seen.Shortfall
		}
	}
	return details
}

func approvers(approvals []Approval) (names []string) {
	for _, approval := range approvals {
		names = append(names, approval.CreatedBy)
	}
	return names
}
