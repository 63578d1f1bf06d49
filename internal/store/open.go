package store

import (
	"context"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/assay-engine/assay/internal/record"
)

// This file reads the evaluations that have yet to finish.

// openEntry puts the hash of the national id first, so that its evaluations are in order of time in whatever country.
func openEntry(company record.CompanyRef, id record.ID) string {
	return string(company.NationalID()) + raw(id)
}

// OpenIDs gives the newest open evaluations from one ID and before another, newest first.
// Given a company, it gives only those with its national id.
func (s *Store) OpenIDs(
	ctx context.Context, company *record.CompanyRef, from, before record.ID, count int,
) ([]record.ID, error) {
	key, prefix := openKey, ""
	if company != nil {
		key, prefix = openCompaniesKey, string(company.NationalID())
	}
	span := &redis.ZRangeBy{Min: "[" + prefix + raw(from), Max: "(" + prefix + raw(before), Count: int64(count)}
	replies, err := eachShard(ctx, s, func(pipe redis.Pipeliner, shard record.Shard) *redis.StringSliceCmd {
		return pipe.ZRevRangeByLex(ctx, key(shard), span)
	})
	var ids []record.ID
	for _, reply := range replies {
		for _, entry := range reply.Val() {
			ids = append(ids, idOf(entry[len(prefix):]))
		}
	}
	slices.SortFunc(ids, func(a, b record.ID) int { return b.Compare(a) })
	return ids[:min(len(ids), count)], err
}

// CountOpen counts the open evaluations between two IDs.
func (s *Store) CountOpen(ctx context.Context, after, before record.ID) (total int, err error) {
	counts, err := eachShard(ctx, s, func(pipe redis.Pipeliner, shard record.Shard) *redis.IntCmd {
		return pipe.ZLexCount(ctx, openKey(shard), "("+raw(after), "("+raw(before))
	})
	for _, count := range counts {
		total += int(count.Val())
	}
	return total, err
}

// OldestOpen is when the oldest unfinished evaluation was accepted. It is zero if there is none.
func (s *Store) OldestOpen(ctx context.Context) (oldest time.Time, err error) {
	firsts, err := eachShard(ctx, s, func(pipe redis.Pipeliner, shard record.Shard) *redis.StringSliceCmd {
		return pipe.ZRange(ctx, openKey(shard), 0, 0)
	})
	for _, first := range firsts {
		for _, raw := range first.Val() {
			if accepted := idOf(raw).Time(); oldest.IsZero() || accepted.Before(oldest) {
				oldest = accepted
			}
		}
	}
	return oldest, err
}
