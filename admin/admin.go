// Package admin is what authors, reviewers and admins do. It holds their rules, including who may do what,
// and no HTTP: the API and the console both call it. Every change is written together with its audit entry.
//
// [Admin] is the map: each of its fields is one feature, in the file of that name.
//
//   - A feature's background work is in its _job.go file. A job works in stretches, and saves a checkpoint after each.
//   - walk.go takes erasures and retention through the stored evaluations, and unranking.go takes what they erase
//     off the leaderboards.
package admin

import (
	"regexp"

	"github.com/assay-engine/assay/admin/access"
	"github.com/assay-engine/assay/admin/algorithms"
	"github.com/assay-engine/assay/admin/backtests"
	"github.com/assay-engine/assay/admin/comments"
	"github.com/assay-engine/assay/admin/leaderboards"
	"github.com/assay-engine/assay/admin/lists"
	"github.com/assay-engine/assay/admin/notifications"
	"github.com/assay-engine/assay/admin/review"
	"github.com/assay-engine/assay/admin/sources"
	"github.com/assay-engine/assay/admin/status"
	"github.com/assay-engine/assay/admin/webhooks"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/store"
	"github.com/assay-engine/assay/queue"
)

// Admin gathers the features.
type Admin struct {
	// Writing algorithms.
	Algorithms *algorithms.Algorithms

	// Reviewing them, and making them live.
	Backtests     *backtests.Backtests
	Shadows       *backtests.Shadows
	Reviews       *review.Reviews
	Comments      *comments.Comments
	Notifications *notifications.Notifications

	// What they consult, and what is made of their scores.
	Lists        *lists.Lists
	Sources      *sources.Sources
	Leaderboards *leaderboards.Leaderboards
	Webhooks     *webhooks.Webhooks

	// People, and their data.
	access.Access
	Erasures  Erasures
	Holds     Holds
	Retention Retention

	Statistics *status.Statistics
}

// Policy is the operator's choices about who may do what.
type Policy struct {
	// RequireReview forbids even an admin to change which algorithms are live without a second person.
	RequireReview bool
}

// services is what every feature works with.
type services struct {
	store   *store.Store
	catalog *catalog.Catalog
	queue   *queue.Queue
}

// New sets up the features, and gives the queue the handlers of their jobs.
func New(q *queue.Queue, policy Policy) *Admin {
	shared := services{store: q.Store, catalog: q.Catalog, queue: q}
	a := &Admin{
		Algorithms:    algorithms.New(q),
		Backtests:     backtests.New(q),
		Shadows:       backtests.NewShadows(q),
		Reviews:       review.New(q, policy.RequireReview),
		Comments:      comments.New(q),
		Notifications: notifications.New(q),
		Lists:         lists.New(q, policy.RequireReview),
		Sources:       sources.New(q),
		Leaderboards:  leaderboards.New(q),
		Access:        access.New(q),
		Webhooks:      webhooks.New(q),
		Erasures:      Erasures{shared},
		Holds:         Holds{shared},
		Retention:     Retention{shared},
		Statistics:    status.New(q),
	}
	q.Handle(erasureKind, a.Erasures.run)
	q.Handle(retentionKind, a.Retention.run)
	return a
}

// systemActor is for the features that have yet to move to the database.
const systemActor = db.System

var validName = regexp.MustCompile(`^[a-z0-9][a-z0-9._@-]{0,63}$`)

// checkName keeps names safe in URLs and row ids, and keeps two from differing only in case.
func checkName(field, name string) error {
	if !validName.MatchString(name) {
		return score.Invalid(field, "must be 1 to 64 lower-case letters, digits, or . _ @ -, and start with a letter or digit")
	}
	return nil
}
