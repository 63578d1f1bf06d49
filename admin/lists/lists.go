// Package lists is the watch lists. Like algorithms they have versions, and a release pins one of each.
// The catalog stores their entries.
//
//   - lists.go has a [ListVersion] and reads it, and entries.go browses, searches and downloads its entries.
//     diff.go compares two versions.
//   - upload.go makes a version of a file, and import.go one of what an earlier release of Assay stored.
//   - activate.go makes a version live, or holds it back for what loss.go finds that it loses.
//     part.go is that as one part of a release.
//   - follow.go has the URL that a list follows, and follow_job.go fetches it.
//   - state.go sums each list up, with what needs a person's attention.
package lists

import (
	"context"
	"strconv"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/listfile"
	"github.com/assay-engine/assay/queue"
)

// Lists is safe for concurrent use.
type Lists struct {
	queue         *queue.Queue
	requireReview bool
	reading       *semaphore.Weighted // a file takes several times its size to read, so they take turns
}

// New sets up the feature. With requireReview, only a second person may confirm a loss.
func New(q *queue.Queue, requireReview bool) *Lists {
	l := &Lists{queue: q, requireReview: requireReview, reading: semaphore.NewWeighted(1)}
	queue.Register(q, queue.Kind[struct{}]{Name: followKind, Step: l.followStep})
	return l
}

// ListStatus is where a version stands.
type ListStatus string

// The statuses of a version.
const (
	Live       ListStatus = "live"
	Held       ListStatus = "held"  // it loses too much, and waits to be confirmed
	Draft      ListStatus = "draft" // it has never been live
	Superseded ListStatus = "superseded"
)

// Statuses is every status.
var Statuses = []ListStatus{Live, Held, Draft, Superseded}

// ListVersion is a row of the table list_versions. Its entries never change, and it is never deleted.
type ListVersion struct {
	Name        string     `json:"name"`
	Version     int        `json:"version"`
	Status      ListStatus `json:"status" db:"-"`
	Entries     int        `json:"entries"`
	Names       int        `json:"names"`
	Identifiers int        `json:"identifiers"`
	ListChanges
	Summary   listfile.Summary `json:"summary" doc:"What was read."`
	SHA256    string           `json:"sha256"` // of the entries as JSON, in the order of the file
	URL       string           `json:"url,omitempty" doc:"Where it was fetched from."`
	CreatedAt time.Time        `json:"created_at"`
	CreatedBy string           `json:"created_by"`

	LiveAt      *time.Time `json:"live_at,omitempty" doc:"When it last went live."`
	ReplacedAt  *time.Time `json:"replaced_at,omitempty"`
	ConfirmedAt *time.Time `json:"confirmed_at,omitempty"`
	ConfirmedBy string     `json:"confirmed_by,omitempty"`
	Hold        *ListHold  `json:"hold,omitempty"`
}

// ListChanges counts the entries that differ from another version's.
type ListChanges struct {
	Against int `json:"against" doc:"The version that added, changed and removed compare with; 0 for none."`
	Added   int `json:"added"`
	Changed int `json:"changed"`
	Removed int `json:"removed"`
}

// ListHold says why a version waits to be confirmed.
type ListHold struct {
	Reason  string    `json:"reason"`
	Against int       `json:"against" doc:"The version that was live."`
	By      string    `json:"by" doc:"Who wanted it live."`
	At      time.Time `json:"at"`
}

func (v *ListVersion) setStatus(live int) {
	switch {
	case v.Version == live:
		v.Status = Live
	case v.Hold != nil:
		v.Status = Held
	case v.LiveAt == nil:
		v.Status = Draft
	default:
		v.Status = Superseded
	}
}

// distinctNames leaves out those that a publisher repeats within an entry.
func (v *ListVersion) distinctNames() int { return v.Names - v.Summary.RepeatedNames }

// liveVersion is 0 if the list has none.
func liveVersion(ctx context.Context, q db.Querier, name string) (int, error) {
	release, err := catalog.CurrentRelease(ctx, q)
	return release.Lists[name], err
}

func latestVersion(ctx context.Context, q db.Querier, name string) (int, error) {
	return db.One[int](ctx, q, "SELECT max(version) FROM list_versions WHERE name = $1", name)
}

func noList(name string) error { return fault.NotFound.Errorf("there is no list %q", name) }

func getVersion(ctx context.Context, q db.Querier, name string, number int) (*ListVersion, error) {
	version, err := db.Find[ListVersion](ctx, q,
		"SELECT * FROM list_versions WHERE name = $1 AND version = $2", name, number)
	if err != nil {
		return nil, err
	}
	if version == nil {
		return nil, fault.NotFound.Errorf("the list %q has no version %d", name, number)
	}
	live, err := liveVersion(ctx, q, name)
	version.setStatus(live)
	return version, err
}

// Version describes one version.
func (l *Lists) Version(ctx context.Context, name string, number int) (*ListVersion, error) {
	return getVersion(ctx, l.queue.DB, name, number)
}

// Live gives the live version of each list, in order of name.
func (l *Lists) Live(ctx context.Context, paging db.Paging) (db.Page[ListVersion], error) {
	release, err := catalog.CurrentRelease(ctx, l.queue.DB)
	if err != nil {
		return db.Page[ListVersion]{}, err
	}
	names, err := db.PageOf(ctx, l.queue.DB, paging, func(name *string) string { return *name },
		"SELECT DISTINCT name FROM list_versions WHERE name > $1 AND live_at IS NOT NULL ORDER BY name", paging.Cursor)
	if err != nil {
		return db.Page[ListVersion]{}, err
	}
	page := db.Page[ListVersion]{Next: names.Next}
	for _, name := range names.Items {
		if number := release.Lists[name]; number != 0 {
			version, err := l.Version(ctx, name, number)
			if err != nil {
				return page, err
			}
			page.Items = append(page.Items, *version)
		}
	}
	return page, nil
}

// Versions gives a list's versions, newest first.
func (l *Lists) Versions(ctx context.Context, name string, paging db.Paging) (db.Page[ListVersion], error) {
	state, err := l.State(ctx, name)
	if err != nil {
		return db.Page[ListVersion]{}, err
	}
	before, err := paging.Before()
	if err != nil {
		return db.Page[ListVersion]{}, err
	}
	page, err := db.PageOf(ctx, l.queue.DB, paging, func(v *ListVersion) string { return strconv.Itoa(v.Version) },
		"SELECT * FROM list_versions WHERE name = $1 AND version < $2 ORDER BY version DESC", name, before)
	for i := range page.Items {
		page.Items[i].setStatus(state.LiveVersion())
	}
	return page, err
}
