package store

import (
	"context"
	"maps"
	"time"

	"golang.org/x/sync/errgroup"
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

// AddRelease stores the successor of the current release, as edit leaves it. Call [Store.Pin] once the change is made.
func (s *Store) AddRelease(tx *Tx, current *Release, edit func(*Release)) *Release {
	next := &Release{Number: current.Number + 1, CreatedAt: tx.Now, CreatedBy: tx.Actor, Algorithms: map[string]int{}, Lists: map[string]int{}}
	maps.Copy(next.Algorithms, current.Algorithms)
	maps.Copy(next.Lists, current.Lists)
	edit(next)
	s.Releases().Put(tx, RowID(releasesOwner, next.Number), next)
	return next
}

var pinScript = script("pin")

// Pin makes every shard refuse submissions made under an earlier release. That is how all processes learn of
// a new one with no extra round trip.
func (s *Store) Pin(ctx context.Context, release int) error {
	var group errgroup.Group
	for shard := range Shard(Shards) {
		group.Go(func() error {
			return s.commit(ctx, pinScript, invocation{keys: []string{shard.pinKey()}, args: []any{release}}).Err()
		})
	}
	return group.Wait()
}
