package store

import (
	"context"
	"crypto/rand"
	"strconv"

	"github.com/assay-engine/assay/internal/record"
)

// NewFollower makes a follower that has read nothing.
func NewFollower() Follower { return Follower(rand.Text()) }

// Progress is how far a follower has come. It is stored by the same script as what the follower derived on the
// way there, and only if nobody has written since it was read, so each evaluation counts once.
type Progress struct {
	Cursor    FeedCursor
	Ready     bool // it has reached the end of the feed at least once
	Errors    int  // evaluations on which an expression failed
	LastError record.ID

	revision string
}

// Progress reads a follower's progress. Read it before the records from which anything is derived.
func (s *Store) Progress(ctx context.Context, follower Follower) (Progress, error) {
	fields, err := s.redis.HGetAll(ctx, follower.progressKey()).Result()
	progress := Progress{Ready: fields["ready"] == "1", LastError: idOf(fields["last_error"]), revision: fields["revision"]}
	progress.Errors, _ = strconv.Atoi(fields["errors"])
	if cursor, begun := fields["cursor"]; begun {
		err = progress.Cursor.UnmarshalText([]byte(cursor))
	}
	return progress, err
}

// advancing writes what advance takes.
func advancing(follower Follower, progress Progress) (in invocation) {
	in.key(follower.progressKey())
	in.arg(progress.revision, must(progress.Cursor.MarshalText()), progress.Ready, progress.Errors, raw(progress.LastError))
	return in
}

var dropFollowerScript = script("follower", "drop_follower")

// DropFollower removes all that a follower has stored.
func (s *Store) DropFollower(ctx context.Context, follower Follower) error {
	return s.commit(ctx, dropFollowerScript, invocation{keys: append([]string{follower.progressKey()}, follower.dataKeys()...)}).Err()
}

// ids writes a count, and then the IDs.
func (in *invocation) ids(ids []record.ID) {
	in.arg(len(ids))
	for _, id := range ids {
		in.arg(raw(id))
	}
}
