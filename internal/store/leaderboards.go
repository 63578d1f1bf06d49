package store

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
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

// Candidate is a complete evaluation, as a board sees it.
type Candidate struct {
	Evaluation ID
	Company    CompanyRef
	Name       string
	Ranked     bool // false if it does not match the board
	Score      float64
}

// tieBytes is how much of a name decides a tie.
const tieBytes = 256

// aboveZero keeps the order of names and frees the zero byte, so that a name sorts before those that it begins.
var aboveZero = strings.NewReplacer("\x00", "\x01\x01", "\x01", "\x01\x02")

// rowOf is a company's name, for the sake of ties, and the evaluation from which all else is read.
func rowOf(name string, evaluation ID) string {
	return aboveZero.Replace(name[:min(len(name), tieBytes)]) + "\x00" + evaluation.raw()
}

func evaluationOfRow(row string) ID { return idOf(row[len(row)-len(ID{}):]) }

// field is as much of the reference as fits the allocator's size class of 16 bytes.
func (r CompanyRef) field() string { return string(r[2:]) }

var (
	rankScript     = script("follower", "rank")
	unrankScript   = script("follower", "unrank")
	findRankScript = script("find_rank")
)

// Rank offers evaluations to a board and stores its progress. It does neither, and gives false, if the board
// has been written to since that progress was read.
func (s *Store) Rank(ctx context.Context, board *Leaderboard, progress Progress, candidates []Candidate) (bool, error) {
	var offers []any
	for _, candidate := range candidates {
		switch {
		case candidate.Ranked:
			offers = append(offers, candidate.Company.field(), rowOf(candidate.Name, candidate.Evaluation), board.signed(candidate.Score))
		case board.Keep == KeepLatest:
			// The ID stays behind, so that an older evaluation that finishes late does not bring the row back.
			offers = append(offers, candidate.Company.field(), candidate.Evaluation.raw(), "")
		}
	}
	in := advancing(board.ID, progress)
	in.key(board.ID.ranksKey(), board.ID.rowsKey())
	in.arg(string(board.Keep), len(offers)/3)
	in.arg(offers...)
	return rankScript.Run(ctx, s.redis, in.keys, in.args...).Bool()
}

// RemoveFromLeaderboards takes a company off every board on which one of these evaluations stands for it.
// Call it after they have been stored as erased: from then on, none of them can put the company back.
func (s *Store) RemoveFromLeaderboards(ctx context.Context, company CompanyRef, erased []ID) error {
	boards, err := s.Leaderboards().All(ctx, "")
	if err != nil {
		return err
	}
	for _, board := range boards {
		var in invocation
		in.key(board.ID.progressKey(), board.ID.ranksKey(), board.ID.rowsKey())
		in.arg(company.field())
		in.ids(erased)
		if err := s.commit(ctx, unrankScript, in).Err(); err != nil {
			return err
		}
	}
	return nil
}

// ids writes a count, and then the IDs.
func (in *invocation) ids(ids []ID) {
	in.arg(len(ids))
	for _, id := range ids {
		in.arg(id.raw())
	}
}

// Place is a row of a board.
type Place struct {
	Rank       int
	Score      float64
	Evaluation ID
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
func (s *Store) PlaceOf(ctx context.Context, board *Leaderboard, company CompanyRef) (*Place, error) {
	found, err := findRankScript.Run(ctx, s.redis, []string{board.ID.ranksKey(), board.ID.rowsKey()}, company.field()).StringSlice()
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
