package store

import (
	"time"

	"github.com/assay-engine/assay/engine"
)

// Review is what has been decided about a version. The version itself never changes, so this is kept apart.
type Review struct {
	Approvals   []Approval `json:"approvals"` // one for each person, oldest first
	FirstLiveAt *time.Time `json:"first_live_at"`
}

// Approval is one reviewer's consent to a version's content.
type Approval struct {
	CreatedBy string    `json:"created_by"`
	CreatedAt time.Time `json:"created_at"`
	SHA256    string    `json:"sha256"`
	Note      string    `json:"note"`

	// Against is the version that was live then, or 0.
	Against  int           `json:"against_version"`
	Backtest *SeenBacktest `json:"backtest"`
}

// SeenBacktest is a backtest as it stood when a reviewer approved.
type SeenBacktest struct {
	ID       string `json:"id"`
	Examined int    `json:"examined"`
	engine.Counts
}

// ReviewRequest asks for a version's approval.
type ReviewRequest struct {
	Name      string    `json:"name"`
	Version   int       `json:"version"`
	CreatedBy string    `json:"created_by"`
	CreatedAt time.Time `json:"created_at"`
	Reviewers []string  `json:"reviewers"` // who has been told; any reviewer may approve
	Note      string    `json:"note"`
}

// Reviews is keyed like [Store.Versions]. A version that was never approved or live has no row.
func (s *Store) Reviews() Table[Review] { return Table[Review]{s, "review"} }

// ReviewRequests is keyed like [Store.Versions], and holds only the requests that are open.
func (s *Store) ReviewRequests() Table[ReviewRequest] {
	return Table[ReviewRequest]{s, "review request"}
}
