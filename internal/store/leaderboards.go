package store

import (
	"context"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/assay-engine/assay/internal/record"
)

// Leaderboard is the definition of a board. It never changes.
type Leaderboard struct {
	Name      string    `json:"name"`
	Size      int       `json:"size"`
	Where     string    `json:"where,omitempty"`
	RankBy    string    `json:"rank_by"`
	Order     Order     `json:"order"`
	Keep      Keep      `json:"keep"`
	ID        Follower  `json:"id"`
	CreatedAt time.Time `json:"created_at"`
	CreatedBy string    `json:"created_by"`
}

// Order says which end of the scores ranks first.
type Order string

// By trust_score, these are the most trusted and the riskiest.
const (
	Descending Order = "desc"
	Ascending  Order = "asc"
)

// Keep says which of a company's complete evaluations stands for it.
type Keep string

// Of two equally good evaluations, the newer is the best.
const (
	KeepLatest Keep = "latest"
	KeepBest   Keep = "best"
)

// Leaderboards is keyed by name.
func (s *Store) Leaderboards() Table[Leaderboard] { return Table[Leaderboard]{s, "leaderboard"} }

// signed turns a score into the stored one and back. Every board is read from its highest stored score down,
// which puts ties in reverse order of name either way.
func (b *Leaderboard) signed(score float64) float64 {
	if b.Order == Ascending {
		return 0 - score // never -0
	}
	return score + 0
}

var findRankScript = script("find_rank")

// Place is a row of a board.
type Place struct {
	Rank       int
	Score      float64
	Evaluation record.ID
}

// Places reads up to count rows, after skipping some. The count must be above zero.
func (s *Store) Places(ctx context.Context, board *Leaderboard, skip, count int) ([]Place, error) {
	rows, err := s.redis.ZRevRangeWithScores(ctx, board.ID.ranksKey(), int64(skip), int64(skip+count-1)).Result()
	places := make([]Place, len(rows))
	for i, row := range rows {
		places[i] = board.place(skip+i, row)
	}
	return places, err
}

// PlaceOf gives nil for a company that has no row.
func (s *Store) PlaceOf(ctx context.Context, board *Leaderboard, company record.CompanyRef) (*Place, error) {
	found, err := findRankScript.Run(ctx, s.redis, []string{board.ID.ranksKey(), board.ID.rowsKey()}, fieldOf(company)).StringSlice()
	if err != nil || len(found) == 0 {
		return nil, err
	}
	score, _ := strconv.ParseFloat(found[1], 64)
	above, _ := strconv.Atoi(found[2])
	return new(board.place(above, redis.Z{Member: found[0], Score: score})), nil
}

func (b *Leaderboard) place(above int, row redis.Z) Place {
	return Place{Rank: above + 1, Score: b.signed(row.Score), Evaluation: evaluationOfRow(row.Member.(string))}
}

// CountRanked counts the companies that have a row, within the board's size or below it.
func (s *Store) CountRanked(ctx context.Context, board *Leaderboard) (int, error) {
	count, err := s.redis.ZCard(ctx, board.ID.ranksKey()).Result()
	return int(count), err
}
