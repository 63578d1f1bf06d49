package history

import (
	"context"
	"crypto/rand"
	"errors"

	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/store"
)

// deployment is the database's half of the pair.
type deployment struct {
	ID     string
	Paired bool
	Cursor store.FeedCursor
}

func readDeployment(ctx context.Context, q db.Querier) (deployment, error) {
	return db.One[deployment](ctx, q, "SELECT * FROM deployment")
}

var (
	errForeignRedis = fault.Outage("this Redis and this database belong to different deployments: " +
		"check --redis and --database")
	errEmptyRedis = fault.Outage("this database has been used with a Redis, and this Redis is empty: " +
		"check --redis or, if that Redis is lost, run assay pair")
	errEmptyDatabase = fault.Outage("this Redis has been used with a database, and this database is empty: " +
		"check --database or, if that database is lost, restore a backup")
	errOldDatabase = fault.Outage("this database lacks evaluations that Redis has handed over, so it is an older copy: " +
		"bring back the newer one, or empty Redis and run assay pair to go on without them")
)

// check takes a pairing that was read before the deployment, or under the filer's lock.
func (d deployment) check(redis store.Pairing) error {
	switch {
	case d.ID == "":
		return errEmptyDatabase
	case redis.Deployment == "":
		return errEmptyRedis
	case redis.Deployment != d.ID:
		return errForeignRedis
	case !d.Cursor.Reached(redis.Dropped):
		return errOldDatabase
	}
	return nil
}

// CheckPair gives the reason why [Open] would refuse two stores that have been in use, and changes nothing.
func CheckPair(ctx context.Context, s *store.Store, d *db.DB) error {
	redis, err := s.Pairing(ctx)
	if err != nil {
		return err
	}
	own, err := readDeployment(ctx, d)
	if err != nil {
		return err
	}
	return own.check(redis)
}

// introduce gives the database its id before Redis, and notes when both have it, so that a crash between the two
// is not taken for a lost Redis.
func (h *History) introduce(ctx context.Context) error {
	err := h.db.Write(ctx, func(tx *db.Tx) error {
		own, redis, err := h.lockPair(ctx, tx)
		if err != nil || own.ID != "" || redis.Deployment != "" {
			return err
		}
		return tx.Insert("deployment", deployment{ID: rand.Text()})
	})
	if err != nil {
		return err
	}
	return h.db.Write(ctx, func(tx *db.Tx) error {
		own, redis, err := h.lockPair(ctx, tx)
		if err != nil {
			return err
		}
		if own.ID == "" || own.Paired {
			return own.check(redis)
		}
		if err := h.store.Pair(ctx, own.ID, own.Cursor); err != nil {
			return err
		}
		if redis, err = h.store.Pairing(ctx); err != nil {
			return err
		}
		if err := own.check(redis); err != nil {
			return err
		}
		return tx.Exec("UPDATE deployment SET paired = 1")
	})
}

// lockPair makes this transaction the only one that files or erases.
func (h *History) lockPair(ctx context.Context, tx *db.Tx) (own deployment, redis store.Pairing, err error) {
	if err := tx.Lock(historyLock); err != nil {
		return own, redis, err
	}
	if own, err = readDeployment(ctx, tx); err != nil {
		return own, redis, err
	}
	redis, err = h.store.Pairing(ctx)
	return own, redis, err
}

// Pair lets a database go on with an empty Redis, once its own is lost. The deployment gets a new id,
// so the old Redis is refused if it comes back.
func Pair(ctx context.Context, s *store.Store, d *db.DB) error {
	redis, err := s.Pairing(ctx)
	if err != nil {
		return err
	}
	if redis.Deployment != "" { // what it has accepted since it lost the rest is kept, and filed
		return errors.New("this Redis is in use, and only an empty one can be paired")
	}
	err = d.Change(ctx, db.System, func(tx *db.Tx) error {
		if err := tx.Lock(historyLock); err != nil {
			return err
		}
		tx.Audit("redis.pair", "deployment", nil)
		return tx.Exec("UPDATE deployment SET id = $1, paired = 0", rand.Text())
	})
	if err != nil {
		return err
	}
	_, err = Open(ctx, s, d)
	return err
}
