package upgrade

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
	"github.com/assay-engine/assay/queue"
)

// From here on there is no way back but a backup: the database has been checked, and Redis loses the old keys.

// oldKeys are those of format 1 that format 2 does not use, apart from the records. A job's are made anew.
var oldKeys = regexp.MustCompile(`(?s)^assay:\{(` +
	`\d+\}:(timeline|open|timed_out|companies|names|deadlines|feed|idempotency|last_erase|unranking|links:.*|due|job:.*)|` +
	`control\}:(revision|change:.*|audit|audit_head|table:.*|order:.*|changes:.*|due|job:.*)|` +
	`[A-Z2-7]{26,}\}:.*)$`)

func (u *upgrade) drop(ctx context.Context) error {
	if id, _, err := history.Position(ctx, u.db); err != nil || id != u.id {
		return errors.Join(errors.New("this is not the database that the upgrade has copied to: check --database"), err)
	}
	loader, err := u.db.Loader(ctx)
	if err != nil {
		return err
	}
	if loader != "" {
		if err := u.moveWork(ctx); err != nil {
			return err
		}
	}
	for shard := range record.Shard(record.Shards) {
		if err := u.old.redis.Unlink(ctx, shardKey(shard, "evaluations")).Err(); err != nil {
			return err
		}
	}
	if err := u.store.SetFormat(ctx, strconv.Itoa(store.Format)); err != nil {
		return err
	}
	if _, _, err := u.store.RewriteFiles(ctx); err != nil {
		u.report("Redis's append-only file keeps its size until it is next rewritten: " + err.Error())
	}
	u.report("the upgrade has finished")
	return nil
}

// moveWork gives the evaluations in flight their new keys. Dropping the rest first makes room in a Redis that is full.
func (u *upgrade) moveWork(ctx context.Context) error {
	u.report("dropping the old keys")
	if err := u.unlink(ctx, "assay:*", oldKeys.MatchString); err != nil {
		return err
	}
	// What an earlier try has put back must get its jobs again.
	if err := u.unlink(ctx, "assay:{*}:accepted:*", func(string) bool { return true }); err != nil {
		return err
	}
	h, err := history.Open(ctx, u.store, u.db)
	if err != nil {
		return err
	}
	if err := u.rekeyHolds(ctx, h); err != nil {
		return err
	}
	var open []record.Record
	err = u.old.eachRecord(ctx, func(records []record.Record) error {
		unfiled, err := history.NotFiled(ctx, u.db, records)
		open = append(open, unfiled...)
		return err
	})
	if err != nil {
		return err
	}
	if err := u.store.Resume(ctx, open, queue.JobsToResume); err != nil {
		return err
	}
	u.report(fmt.Sprintf("%d evaluations that were in flight will resume", len(open)))
	if err := u.db.Migrate(ctx, db.SchemaVersion); err != nil {
		return err
	}
	return u.db.EndLoading(ctx)
}

func (u *upgrade) unlink(ctx context.Context, pattern string, unwanted func(key string) bool) error {
	return u.store.EachKey(ctx, pattern, func(keys []string) error {
		pipe := u.old.redis.Pipeline()
		for _, key := range keys {
			if unwanted(key) {
				pipe.Unlink(ctx, key)
			}
		}
		_, err := pipe.Exec(ctx)
		return err
	})
}
