package store

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"time"

	"github.com/assay-engine/assay/internal/db"
)

// Release is the numbered, unchanging set of versions that were live together. Release 0 is empty.
type Release struct {
	Number     int            `json:"number"`
	CreatedAt  time.Time      `json:"created_at"`
	CreatedBy  string         `json:"created_by"`
	Algorithms map[string]int `json:"algorithms"`
	Lists      map[string]int `json:"lists"`
}

// Releases holds every release there has been.
func (s *Store) Releases() Table[Release] { return Table[Release]{s, "release"} }

const releasesOwner = "history"

// Release reads a release by its number.
func (s *Store) Release(ctx context.Context, number int) (*Release, error) {
	if number == 0 {
		return &Release{}, nil
	}
	return s.Releases().Get(ctx, RowID(releasesOwner, number))
}

// CurrentRelease is the one that new evaluations use.
func (s *Store) CurrentRelease(ctx context.Context) (*Release, error) {
	release, err := s.Releases().Last(ctx, "")
	if release == nil {
		release = &Release{}
	}
	return release, err
}

// ReleaseAt is the release that was current at a time. It bisects the history.
func (s *Store) ReleaseAt(ctx context.Context, at time.Time) (*Release, error) {
	current, err := s.CurrentRelease(ctx)
	if err != nil {
		return nil, err
	}
	found := &Release{}
	for tooNew := current.Number + 1; found.Number+1 < tooNew; {
		middle, err := s.Release(ctx, (found.Number+tooNew)/2)
		switch {
		case err != nil:
			return nil, err
		case middle.CreatedAt.After(at):
			tooNew = middle.Number
		default:
			found = middle
		}
	}
	return found, nil
}

// AddRelease stores the successor of the current release, as edit leaves it. Call [Store.Pin] once the change is made.
func (s *Store) AddRelease(tx *Tx, current *Release, edit func(*Release)) *Release {
	next := &Release{Number: current.Number + 1, CreatedAt: tx.Now, CreatedBy: tx.Actor, Algorithms: map[string]int{}, Lists: map[string]int{}}
	if next.CreatedAt.Before(current.CreatedAt) {
		next.CreatedAt = current.CreatedAt // another process's clock is ahead, and the history must stay in order
	}
	maps.Copy(next.Algorithms, current.Algorithms)
	maps.Copy(next.Lists, current.Lists)
	edit(next)
	s.Releases().Put(tx, RowID(releasesOwner, next.Number), next)
	return next
}

// Activation is the making live of a version.
type Activation struct {
	Name        string    `json:"name"`
	Version     int       `json:"version"`
	Release     int       `json:"release"`
	Replaced    int       `json:"replaced_version"` // the version that was live until then, or 0
	ActivatedAt time.Time `json:"activated_at"`
	ActivatedBy string    `json:"activated_by"`
	ApprovedBy  []string  `json:"approved_by"` // empty if it went live unreviewed
	Rollback    bool      `json:"rollback"`    // it had been live before
}

// Activations is keyed by the [RowID] of name and release.
func (s *Store) Activations() Table[Activation] { return Table[Activation]{s, "activation"} }

// ActivationIn gives the activation by which one of a release's algorithms came to be live.
func (s *Store) ActivationIn(ctx context.Context, release *Release, name string) (*Activation, error) {
	latest := Rows{Prefix: RowsOf(name), Backward: true, Paging: db.Paging{Limit: 1, Cursor: RowID(name, release.Number+1)}}
	page, err := s.Activations().Page(ctx, latest)
	if err != nil || len(page.Items) == 0 {
		return nil, cmp.Or(err, fmt.Errorf("release %d has %s with no record of its activation", release.Number, name))
	}
	return &page.Items[0], nil
}
