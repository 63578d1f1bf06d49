package store

import (
	"context"
	"errors"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
)

// Events gives up to limit evaluations that finished after a cursor, oldest first, and the cursor after them.
func (s *Store) Events(ctx context.Context, cursor FeedCursor, limit int) ([]record.ID, FeedCursor, error) {
	stretch, err := s.stretch(ctx, cursor, limit, limit)
	return stretch.IDs, stretch.Next, err
}

// Stretch is a part of the feed.
type Stretch struct {
	IDs      []record.ID
	Next     FeedCursor
	CaughtUp bool
}

// NextStretch is [Store.Events] for a follower. It keeps the order only within each shard, and so fetches
// far less that it must throw away.
func (s *Store) NextStretch(ctx context.Context, cursor FeedCursor) (Stretch, error) {
	const limit, perShard = 512, 128
	return s.stretch(ctx, cursor, limit, perShard)
}

func (s *Store) stretch(ctx context.Context, cursor FeedCursor, limit, perShard int) (Stretch, error) {
	replies, err := eachShard(ctx, s, func(pipe redis.Pipeliner, shard record.Shard) *redis.XMessageSliceCmd {
		return pipe.XRangeN(ctx, feedKey(shard), cursor[shard].next(), "+", int64(perShard))
	})
	stretch := Stretch{Next: cursor, CaughtUp: true}
	if err != nil {
		return stretch, err
	}
	type event struct {
		at StreamID
		id record.ID
	}
	var events []event
	for _, reply := range replies {
		for _, message := range reply.Val() {
			events = append(events, event{streamIDOf(message.ID), idOf(message.Values["id"].(string))})
		}
		stretch.CaughtUp = stretch.CaughtUp && len(reply.Val()) < perShard && len(events) <= limit
	}
	slices.SortFunc(events, func(a, b event) int { return a.at.Compare(b.at) })
	for _, event := range events[:min(len(events), limit)] {
		stretch.IDs = append(stretch.IDs, event.id)
		stretch.Next[event.id.Shard()] = event.at
	}
	return stretch, nil
}

// Record reads one evaluation by the id that the API shows.
func (s *Store) Record(ctx context.Context, text string) (record.Record, error) {
	id, err := record.ParseID(text)
	if err != nil {
		return record.Record{}, err
	}
	records, err := s.Records(ctx, []record.ID{id})
	if err != nil {
		return record.Record{}, err
	}
	if len(records) == 0 {
		return record.Record{}, record.NotFound(text)
	}
	return records[0], nil
}

// Evaluation reads and decodes one evaluation.
func (s *Store) Evaluation(ctx context.Context, id string) (*score.Evaluation, error) {
	rec, err := s.Record(ctx, id)
	if err != nil {
		return nil, err
	}
	return rec.Evaluation()
}

func (s *Store) TimelineEnd(context.Context) (record.ID, error) { return record.LastID, nil }
func (s *Store) Erase(context.Context, []record.ID, func(*score.Evaluation)) ([]*score.Evaluation, error) {
	return nil, errors.ErrUnsupported
}
func (s *Store) Unranking(context.Context, record.Shard) (map[record.CompanyRef][]record.ID, error) {
	return nil, errors.ErrUnsupported
}
func (s *Store) Unranked(context.Context, record.Shard, map[record.CompanyRef][]record.ID) error {
	return errors.ErrUnsupported
}
func (s *Store) Scan(context.Context, record.Shard, record.ID, record.ID, int) ([]record.Record, error) {
	return nil, errors.ErrUnsupported
}
func (s *Store) List(context.Context, Filter, db.Paging) (db.Page[record.Record], error) {
	return db.Page[record.Record]{}, errors.ErrUnsupported
}

type Filter struct {
	Company              *record.CompanyRef
	AnyCountry, Finished bool
}
