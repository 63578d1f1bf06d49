package history

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/pause"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
)

// This file serves those who read every evaluation: by time, or in the order in which they finished.

// End sorts after every evaluation accepted so far, whatever the clock of the process that made it.
func (h *History) End(ctx context.Context) (end record.ID, err error) {
	newest, err := h.List(ctx, Filter{}, db.Paging{Limit: 1})
	if len(newest.Items) > 0 {
		end = newest.Items[0].ID
	}
	// The random half of an ID begins with the bits 10, so this follows it and is no ID itself.
	end[8] = 0xff
	return end, err
}

// Count counts the evaluations between two IDs. One that finishes meanwhile may be counted as both open and filed.
func (h *History) Count(ctx context.Context, after, before record.ID) (filed, open int, err error) {
	if open, err = h.store.CountOpen(ctx, after, before); err != nil {
		return 0, 0, err
	}
	if err := h.CatchUp(ctx); err != nil {
		return 0, 0, err
	}
	filed, err = db.One[int](ctx, h.db, "SELECT count(*) FROM evaluation_records WHERE id > $1 AND id < $2", after, before)
	return filed, open, err
}

// AwaitFinished returns once the evaluations before an ID are in the database alone. That is at most their deadline.
func (h *History) AwaitFinished(ctx context.Context, before record.ID) error {
	for {
		open, err := h.store.CountOpen(ctx, record.ID{}, before)
		if err != nil {
			return err
		}
		if open == 0 {
			return h.Drain(ctx)
		}
		if err := pause.For(ctx, 100*time.Millisecond); err != nil {
			return err
		}
	}
}

// Scan reads filed evaluations after one ID and before another, oldest first. Only the end gives none.
func (h *History) Scan(ctx context.Context, after, before record.ID, limit int) ([]record.Record, error) {
	records, _, err := h.readSome(ctx, limit, "WHERE id > $1 AND id < $2 ORDER BY id", after, before)
	return records, err
}

// FeedEnd is the cursor after all that has finished so far.
func (h *History) FeedEnd(ctx context.Context) (store.FeedCursor, error) {
	if err := h.CatchUp(ctx); err != nil {
		return store.FeedCursor{}, err
	}
	return h.FiledEnd(ctx)
}

// FiledEnd is the cursor after all that the database has.
func (h *History) FiledEnd(ctx context.Context) (store.FeedCursor, error) {
	own, err := readDeployment(ctx, h.db)
	return own.Cursor, err
}

// FeedPage is a part of the feed.
type FeedPage struct {
	Records  []record.Record
	Next     store.FeedCursor
	CaughtUp bool // Next has reached all that had been filed
}

type feedRow struct {
	record.Record
	FeedTime, FeedSequence int64
}

// Feed gives up to limit filed evaluations after a cursor, in the order in which they were filed.
// It leaves out the re-checks that were set aside, so that no consumer takes an outage for a decision.
// Within a shard that is the order of the cursor, so one pass from the first unread event serves all shards.
func (h *History) Feed(ctx context.Context, cursor store.FeedCursor, limit int) (page FeedPage, err error) {
	page = FeedPage{Next: cursor}
	own, err := readDeployment(ctx, h.db)
	if page.CaughtUp = cursor.Reached(own.Cursor); err != nil || page.CaughtUp {
		return page, err
	}
	first, err := h.firstAfter(ctx, cursor, own.Cursor)
	if err != nil {
		return page, err
	}
	read, size := 0, 0
	err = db.Each(ctx, h.db, func(row feedRow) bool {
		at, shard := store.StreamID{Time: uint64(row.FeedTime), Sequence: uint64(row.FeedSequence)}, row.ID.Shard()
		if read++; at.Compare(page.Next[shard]) > 0 {
			if page.Next[shard], size = at, size+row.Size(); !row.SetAside() {
				page.Records = append(page.Records, row.Record)
			}
		}
		return size < pageBytes
	}, `SELECT id, record AS data, feed_time, feed_sequence FROM evaluation_records
		WHERE seq >= $1 ORDER BY seq LIMIT $2`, first, limit)
	if page.CaughtUp = err == nil && read < limit && size < pageBytes; page.CaughtUp {
		page.Next = page.Next.Join(own.Cursor) // past any receipts, which have places in the feed and are no events
	}
	return page, err
}

// firstAfter gives the seq of the first event between a cursor and an end. One past the end will not do: it was filed
// meanwhile, perhaps after events of the shards that are not asked here, which the page would then skip.
func (h *History) firstAfter(ctx context.Context, cursor, end store.FeedCursor) (int64, error) {
	var args db.Args
	var firsts []string
	for shard, at := range cursor {
		if at.Compare(end[shard]) < 0 {
			firsts = append(firsts, fmt.Sprintf(`SELECT (SELECT seq FROM evaluation_records
				WHERE feed_shard = %s AND (feed_time, feed_sequence) > (%s, %s) AND (feed_time, feed_sequence) <= (%s, %s)
				ORDER BY feed_time, feed_sequence LIMIT 1) AS seq`,
				args.Add(shard), args.Add(int64(at.Time)), args.Add(int64(at.Sequence)),
				args.Add(int64(end[shard].Time)), args.Add(int64(end[shard].Sequence))))
		}
	}
	query := "SELECT min(seq) FROM (" + strings.Join(firsts, " UNION ALL ") + ") firsts"
	first, err := db.One[int64](ctx, h.db, query, args...)
	return cmp.Or(first, math.MaxInt64), err
}
