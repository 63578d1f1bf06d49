package store

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/assay-engine/assay/engine/score"
)

// Tx collects the writes of one change to the control shard. Reads go straight to Redis, and do not see them.
type Tx struct {
	Actor string
	Now   time.Time

	writes  invocation
	count   int
	entries []AuditEntry
	jobs    []Job
}

func (tx *Tx) write(command, key string, args ...any) {
	tx.writes.key(key)
	tx.writes.arg(command, len(args))
	tx.writes.arg(args...)
	tx.count++
}

// AddJob stores a job of the control shard with the change.
func (tx *Tx) AddJob(job Job) { tx.jobs = append(tx.jobs, job) }

var changeScript = script("change")

// Change runs decide and stores all that it wrote, or nothing if it fails. Changes are serializable: if another
// came between decide's reads and the write, decide runs again. It gives the jobs that were added.
func (s *Store) Change(ctx context.Context, actor string, decide func(*Tx) error) ([]Job, error) {
	s.changing.Lock()
	defer s.changing.Unlock()
	for {
		revision, err := s.redis.Get(ctx, revisionKey()).Int64()
		if err != nil && !errors.Is(err, redis.Nil) {
			return nil, err
		}
		tx := &Tx{Actor: actor, Now: score.Now()}
		if err := decide(tx); err != nil {
			return nil, err
		}
		if done, err := s.apply(ctx, tx, revision); done || err != nil {
			return tx.jobs, err
		}
	}
}

func (s *Store) apply(ctx context.Context, tx *Tx, revision int64) (bool, error) {
	if err := s.chainAudit(ctx, tx); err != nil {
		return false, err
	}
	if tx.count == 0 && len(tx.jobs) == 0 {
		return true, nil
	}
	var in invocation
	in.key(revisionKey(), changeKey(rand.Text()))
	in.key(tx.writes.keys...)
	in.arg(revision, tx.count)
	in.arg(tx.writes.args...)
	in.jobs(Control, tx.jobs)
	return s.commit(ctx, changeScript, in).Bool()
}
