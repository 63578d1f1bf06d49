// Package admin gathers what authors, reviewers and admins do. Each feature is a package below it, which owns its types,
// its SQL and its rules, including who may do what, and has no HTTP: the API and the console both call it.
// Every change is written together with its audit entry.
package admin

import (
	"github.com/assay-engine/assay/admin/access"
	"github.com/assay-engine/assay/admin/algorithms"
	"github.com/assay-engine/assay/admin/backtests"
	"github.com/assay-engine/assay/admin/batches"
	"github.com/assay-engine/assay/admin/cases"
	"github.com/assay-engine/assay/admin/comments"
	"github.com/assay-engine/assay/admin/dossiers"
	"github.com/assay-engine/assay/admin/labels"
	"github.com/assay-engine/assay/admin/leaderboards"
	"github.com/assay-engine/assay/admin/lists"
	"github.com/assay-engine/assay/admin/monitoring"
	"github.com/assay-engine/assay/admin/notifications"
	"github.com/assay-engine/assay/admin/privacy"
	"github.com/assay-engine/assay/admin/review"
	"github.com/assay-engine/assay/admin/sources"
	"github.com/assay-engine/assay/admin/status"
	"github.com/assay-engine/assay/admin/webhooks"
	"github.com/assay-engine/assay/queue"
)

// Admin is the features of one process.
type Admin struct {
	// Writing algorithms, reviewing them, and making them live.
	Algorithms    *algorithms.Algorithms
	Backtests     *backtests.Backtests
	Shadows       *backtests.Shadows
	Reviews       *review.Reviews
	Comments      *comments.Comments
	Notifications *notifications.Notifications

	// What they consult, and what is made of their scores.
	Lists        *lists.Lists
	Sources      *sources.Sources
	Monitoring   *monitoring.Monitoring
	Leaderboards *leaderboards.Leaderboards
	Dossiers     *dossiers.Dossiers
	Labels       *labels.Labels
	Webhooks     *webhooks.Webhooks

	// What people make of its decisions.
	Cases *cases.Cases

	// Batches is the files of companies that have been submitted.
	Batches *batches.Batches

	// People, and their data.
	access.Access
	Privacy *privacy.Privacy

	Statistics *status.Statistics
}

// Policy is the operator's choices about who may do what.
type Policy struct {
	// RequireReview forbids even an admin to change what is live without a second person.
	RequireReview bool

	SignIn access.Methods
}

// New sets up the features, and teaches the queue their jobs.
func New(q *queue.Queue, policy Policy) *Admin {
	boards := leaderboards.New(q)
	watchLists := lists.New(q, policy.RequireReview)
	a := &Admin{
		Algorithms:    algorithms.New(q),
		Backtests:     backtests.New(q),
		Shadows:       backtests.NewShadows(q),
		Reviews:       review.New(q, watchLists, policy.RequireReview),
		Comments:      comments.New(q),
		Cases:         cases.New(q),
		Notifications: notifications.New(q),
		Lists:         watchLists,
		Sources:       sources.New(q),
		Monitoring:    monitoring.New(q, privacy.SearchingSince),
		Leaderboards:  boards,
		Labels:        labels.New(q),
		Webhooks:      webhooks.New(q),
		Batches:       batches.New(q),
		Access:        access.New(q, policy.SignIn),
		Privacy:       privacy.New(q, boards),
		Statistics:    status.New(q),
	}
	a.Dossiers = &dossiers.Dossiers{Queue: q, Reviews: a.Reviews, Lists: a.Lists, Cases: a.Cases, Labels: a.Labels}
	return a
}
