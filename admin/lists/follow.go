package lists

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/files"
	"github.com/assay-engine/assay/internal/source"
	"github.com/assay-engine/assay/queue"
)

// ListFollowing is what an admin sets for a list that follows a URL.
type ListFollowing struct {
	source.Download
	Every  string `json:"every,omitempty" doc:"How often to ask: 1h unless told."`
	MaxAge string `json:"max_age,omitempty" doc:"A file that is unchanged for longer is stale: 720h unless told."`

	Encoding  string            `json:"encoding,omitempty"`
	Map       map[string]string `json:"map,omitempty"`
	DateOrder string            `json:"date_order,omitempty"`
	Sheet     string            `json:"sheet,omitempty"`
	Entry     string            `json:"entry,omitempty"`
}

func (s *ListFollowing) validate() error {
	var faults score.Diagnostics
	if err := s.Validate(); err != nil {
		faults = score.DiagnosticsOf(err)
	}
	s.Every, s.MaxAge = cmp.Or(s.Every, "1h"), cmp.Or(s.MaxAge, "720h")
	if every := duration(s.Every); every < time.Second || every > 720*time.Hour {
		faults.Add("every", `must be a duration from "1s" to "720h", such as "1h"`)
	}
	if duration(s.MaxAge) < time.Second {
		faults.Add("max_age", `must be a duration of "1s" or more, such as "720h"`)
	}
	return faults.Err()
}

// duration is 0 for a text that is none.
func duration(text string) time.Duration {
	value, _ := time.ParseDuration(text)
	return value
}

func (s *ListFollowing) options() files.Options {
	return files.Options{Encoding: s.Encoding, Map: s.Map, DateOrder: s.DateOrder, Sheet: s.Sheet, Entry: s.Entry}
}

// ListFollow is a row of the table list_follows: the settings, and how the fetches have gone.
type ListFollow struct {
	Name          string `json:"name"`
	ListFollowing `db:"settings"`
	FollowedAt    time.Time `json:"followed_at"`
	FollowedBy    string    `json:"followed_by"`

	NextAt      time.Time  `json:"next_at"`
	CheckedAt   *time.Time `json:"checked_at,omitempty"`
	SucceededAt *time.Time `json:"succeeded_at,omitempty"`
	ChangedAt   *time.Time `json:"changed_at,omitempty" doc:"When the file last brought other entries."`
	Failures    int        `json:"failures" doc:"In a row."`
	Error       string     `json:"error,omitempty" doc:"Why the last fetch failed."`
	Stale       string     `json:"stale,omitempty" db:"-" doc:"Why the list may be out of date."`

	source.Validators `json:"-"`
	FileSHA256        string `json:"-"`
}

// fetchGrace is how late a fetch may be, as after a restart.
const fetchGrace = 5 * time.Minute

// staleness goes by the clock alone, so it shows even when no worker is alive to fail.
func (f *ListFollow) staleness(now time.Time) string {
	succeeded, changed := cmp.Or(f.SucceededAt, &f.FollowedAt), cmp.Or(f.ChangedAt, &f.FollowedAt)
	every := duration(f.Every)
	switch {
	case now.Sub(*succeeded) > 2*every+fetchGrace:
		return "no fetch has succeeded since " + succeeded.Format(time.RFC3339)
	case now.Sub(*changed) > duration(f.MaxAge):
		return fmt.Sprintf("its file has not changed since %s, so the publisher may have moved it",
			changed.Format(time.RFC3339))
	}
	return ""
}

func findFollow(ctx context.Context, q db.Querier, name string) (*ListFollow, error) {
	follow, err := db.Find[ListFollow](ctx, q, "SELECT * FROM list_follows WHERE name = $1", name)
	if follow != nil {
		follow.Stale = follow.staleness(score.Now())
	}
	return follow, err
}

func notFollowing(name string) error {
	return fault.NotFound.Errorf("the list %q follows no URL", name)
}

// Follow makes a list follow a URL, which is fetched at once. The list need not exist yet.
func (l *Lists) Follow(
	ctx context.Context, who auth.Identity, name string, settings ListFollowing,
) (follow *ListFollow, err error) {
	if err := who.Require(auth.Admin); err != nil {
		return nil, err
	}
	if err := auth.CheckName("name", name); err != nil {
		return nil, err
	}
	if err := settings.validate(); err != nil {
		return nil, err
	}
	err = l.queue.DB.Change(ctx, who.Actor(), func(tx *db.Tx) (err error) {
		if follow, err = findFollow(ctx, tx, name); err != nil {
			return err
		}
		// Setting the same again, as a deployment script does, must not make a stale list look fresh.
		if follow == nil || fmt.Sprintf("%q", follow.ListFollowing) != fmt.Sprintf("%q", settings) {
			follow = &ListFollow{Name: name, ListFollowing: settings, FollowedAt: tx.Now, FollowedBy: tx.Actor}
			tx.Audit("list.follow", name, map[string]string{
				"url": settings.URL, "every": settings.Every, "secret": settings.Auth.Secret,
				"redirect_to": strings.Join(settings.RedirectTo, " "),
			})
		}
		return l.fetchSoon(tx, follow)
	})
	return follow, err
}

// Fetch has a list's URL fetched now, in the background.
func (l *Lists) Fetch(ctx context.Context, who auth.Identity, name string) (follow *ListFollow, err error) {
	if err := who.Require(auth.Admin); err != nil {
		return nil, err
	}
	err = l.queue.DB.Change(ctx, who.Actor(), func(tx *db.Tx) (err error) {
		if follow, err = findFollow(ctx, tx, name); err != nil {
			return err
		}
		if follow == nil {
			return notFollowing(name)
		}
		return l.fetchSoon(tx, follow)
	})
	return follow, err
}

func (l *Lists) fetchSoon(tx *db.Tx, follow *ListFollow) error {
	follow.NextAt = tx.Now
	if err := tx.Put("list_follows", "name", follow); err != nil {
		return err
	}
	return l.queue.StartJob(tx, followKind, follow.Name, struct{}{})
}

// Unfollow stops the fetching. The versions stay.
func (l *Lists) Unfollow(ctx context.Context, who auth.Identity, name string) error {
	if err := who.Require(auth.Admin); err != nil {
		return err
	}
	return l.queue.DB.Change(ctx, who.Actor(), func(tx *db.Tx) error {
		deleted, err := tx.Count("DELETE FROM list_follows WHERE name = $1", name)
		if err != nil {
			return err
		}
		if deleted == 0 {
			return notFollowing(name)
		}
		tx.Audit("list.unfollow", name, nil)
		return queue.CancelJob(tx, followKind, name)
	})
}
