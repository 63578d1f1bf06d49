// Package admin is what authors, reviewers and admins do. It holds their rules, including who may do what,
// and no HTTP: the API and the console both call it. Every change is written together with its audit entry.
//
// [Admin] is the map: each of its fields is one feature, in the file of that name.
//
//   - A feature's background work is in its _job.go file. A job works in stretches, and saves a checkpoint after each.
package admin

import (
	"regexp"

	"github.com/assay-engine/assay/admin/access"
	"github.com/assay-engine/assay/admin/backtests"
	"github.com/assay-engine/assay/admin/comments"
	"github.com/assay-engine/assay/admin/leaderboards"
	"github.com/assay-engine/assay/admin/notifications"
	"github.com/assay-engine/assay/admin/privacy"
	"github.com/assay-engine/assay/admin/status"
	"github.com/assay-engine/assay/admin/webhooks"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/store"
	"github.com/assay-engine/assay/queue"
)

// Admin gathers the features.
type Admin struct {
	// Writing algorithms.
	Algorithms   Algorithms
	Drafts       Drafts
	Explanations Explanations

	// Reviewing them, and making them live.
	Diffs         Diffs
	Backtests     *backtests.Backtests
	Shadows       *backtests.Shadows
	Reviews       Reviews
	Comments      *comments.Comments
	Notifications *notifications.Notifications
	Releases      Releases

	// What they consult, and what is made of their scores.
	Lists        Lists
	Sources      Sources
	Leaderboards *leaderboards.Leaderboards
	Webhooks     *webhooks.Webhooks

	// People, and their data.
	access.Access
	Privacy *privacy.Privacy

	Statistics *status.Statistics
}

// Policy is the operator's choices about who may do what.
type Policy struct {
	// RequireReview forbids even an admin to activate a version that nobody else has approved.
	RequireReview bool
}

// services is what every feature works with.
type services struct {
	store   *store.Store
	catalog *catalog.Catalog
	queue   *queue.Queue
	policy  Policy
}

// New sets up the features, and gives the queue the handlers of their jobs.
func New(q *queue.Queue, policy Policy) *Admin {
	shared := services{store: q.Store, catalog: q.Catalog, queue: q, policy: policy}
	a := &Admin{
		Algorithms:    Algorithms{shared},
		Drafts:        Drafts{shared},
		Explanations:  Explanations{shared},
		Diffs:         Diffs{shared},
		Backtests:     backtests.New(q),
		Shadows:       backtests.NewShadows(q),
		Reviews:       Reviews{shared},
		Comments:      comments.New(q),
		Notifications: notifications.New(q),
		Releases:      Releases{shared},
		Lists:         Lists{shared},
		Sources:       Sources{shared},
		Leaderboards:  leaderboards.New(q),
		Access:        access.New(q),
		Webhooks:      webhooks.New(q),
		Statistics:    status.New(q),
	}
	a.Privacy = privacy.New(q, a.Leaderboards)
	return a
}

// systemActor is for the features that have yet to move to the database.

var validName = regexp.MustCompile(`^[a-z0-9][a-z0-9._@-]{0,63}$`)

// checkName keeps names safe in URLs and row ids, and keeps two from differing only in case.
func checkName(field, name string) error {
	if !validName.MatchString(name) {
		return score.Invalid(field, "must be 1 to 64 lower-case letters, digits, or . _ @ -, and start with a letter or digit")
	}
	return nil
}
