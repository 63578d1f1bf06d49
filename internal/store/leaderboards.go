package store

import (
	"context"
	"crypto/rand"
	"strconv"
)

// Ranking is what Redis holds of one leaderboard: an entry for each company, those that have a rank in order of
// score, and a checkpoint that says what they were made from. All three are written at once, and lost together.
// The meaning of entries and checkpoints is the caller's.
type Ranking struct {
	store *Store
	board string
}

// Ranking gives the ranking of the board with this id. It is empty until it is written.
func (s *Store) Ranking(board string) Ranking { return Ranking{s, board} }

// Checkpoint gives the last one written, and the revision that the next write must name. Both are empty at first.
func (r Ranking) Checkpoint(ctx context.Context) (checkpoint, revision string, err error) {
	fields, err := r.store.redis.HGetAll(ctx, r.checkpointKey()).Result()
	return fields["checkpoint"], fields["revision"], err
}

// Entries gives each company's entry, or an empty one. There must be at least one company.
func (r Ranking) Entries(ctx context.Context, companies []string) ([]string, error) {
	found, err := r.store.redis.HMGet(ctx, r.entriesKey(), companies...).Result()
	entries := make([]string, len(found))
	for i := range found {
		entries[i], _ = found[i].(string)
	}
	return entries, err
}

// Scores gives each entry's score, or zero if it has no rank. There must be at least one entry.
func (r Ranking) Scores(ctx context.Context, entries []string) ([]float64, error) {
	return r.store.redis.ZMScore(ctx, r.ranksKey(), entries...).Result()
}

// RankingEdit is one write to a ranking.
type RankingEdit struct {
	Checkpoint string
	Revision   string // as read before anything from which the edit is derived
	Erases     bool   // it must survive a failover, because nothing would make it again

	unranked, removed, entered, ranked []any
}

// Unrank takes an entry out of the order, if it is there. It comes before the other changes.
func (e *RankingEdit) Unrank(entry string) { e.unranked = append(e.unranked, entry) }

// Remove forgets a company's entry.
func (e *RankingEdit) Remove(company string) { e.removed = append(e.removed, company) }

// Enter sets a company's entry.
func (e *RankingEdit) Enter(company, entry string) { e.entered = append(e.entered, company, entry) }

// Rank puts an entry in the order.
func (e *RankingEdit) Rank(entry string, score float64) { e.ranked = append(e.ranked, score, entry) }

var (
	rankScript        = script("rank")
	findRankScript    = script("find_rank")
	dropRankingScript = script("drop_ranking")
)

// Write makes an edit, or gives false if the ranking has been written, lost or dropped since the edit's revision.
func (r Ranking) Write(ctx context.Context, edit *RankingEdit) (bool, error) {
	in := invocation{keys: r.keys(), args: []any{edit.Revision, rand.Text(), edit.Checkpoint}}
	for _, args := range [][]any{edit.unranked, edit.removed, edit.entered, edit.ranked} {
		in.arg(len(args))
		in.arg(args...)
	}
	if edit.Erases {
		return r.store.commit(ctx, rankScript, in).Bool()
	}
	return rankScript.Run(ctx, r.store.redis, in.keys, in.args...).Bool()
}

// Drop removes a ranking for good.
func (r Ranking) Drop(ctx context.Context) error {
	return r.store.commit(ctx, dropRankingScript, invocation{keys: r.keys()}).Err()
}

// DroppedRevision is the revision of a ranking that has been dropped, as drop_ranking.lua writes it.
const DroppedRevision = "dropped"

func (r Ranking) keys() []string { return []string{r.checkpointKey(), r.ranksKey(), r.entriesKey()} }

// Place is an entry that has a rank. The highest score comes first, and ties in reverse order of their entries.
type Place struct {
	Rank  int // from 1
	Score float64
	Entry string
}

// Places reads up to count places, after skipping some. The count must be above zero.
func (r Ranking) Places(ctx context.Context, skip, count int) ([]Place, error) {
	found, err := r.store.redis.ZRevRangeWithScores(ctx, r.ranksKey(), int64(skip), int64(skip+count-1)).Result()
	places := make([]Place, len(found))
	for i, ranked := range found {
		places[i] = Place{Rank: skip + i + 1, Score: ranked.Score, Entry: ranked.Member.(string)}
	}
	return places, err
}

// PlaceOf gives nil for a company that has no rank.
func (r Ranking) PlaceOf(ctx context.Context, company string) (*Place, error) {
	found, err := findRankScript.Run(ctx, r.store.redis, []string{r.ranksKey(), r.entriesKey()}, company).StringSlice()
	if err != nil || len(found) == 0 {
		return nil, err
	}
	score, _ := strconv.ParseFloat(found[1], 64)
	above, _ := strconv.Atoi(found[2])
	return &Place{Rank: above + 1, Score: score, Entry: found[0]}, nil
}

// Count counts the companies that have a rank.
func (r Ranking) Count(ctx context.Context) (int, error) {
	count, err := r.store.redis.ZCard(ctx, r.ranksKey()).Result()
	return int(count), err
}
