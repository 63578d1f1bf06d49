package store

import (
	"context"
	"strings"

	"github.com/assay-engine/assay/internal/record"
)

// Candidate is a complete evaluation, as a board sees it.
type Candidate struct {
	Evaluation record.ID
	Company    record.CompanyRef
	Name       string
	Ranked     bool // false if it does not match the board
	Score      float64
}

// tieBytes is how much of a name decides a tie.
const tieBytes = 256

// aboveZero keeps the order of names and frees the zero byte, so that a name sorts before those that it begins.
var aboveZero = strings.NewReplacer("\x00", "\x01\x01", "\x01", "\x01\x02")

// rowOf is a company's name, for the sake of ties, and the evaluation from which all else is read.
func rowOf(name string, evaluation record.ID) string {
	return aboveZero.Replace(name[:min(len(name), tieBytes)]) + "\x00" + raw(evaluation)
}

func evaluationOfRow(row string) record.ID { return idOf(row[len(row)-len(record.ID{}):]) }

// field is as much of the reference as fits the allocator's size class of 16 bytes.
func fieldOf(r record.CompanyRef) string { return string(r[2:]) }

var (
	rankScript   = script("follower", "rank")
	unrankScript = script("follower", "unrank")
)

// standing is what a board holds for a company. One that does not match has no score, and its bare ID for a row:
// that stays behind, so that an older evaluation that finishes late does not bring the company back.
type standing struct {
	row    string
	score  float64
	ranked bool
}

// displaces makes the outcome the same in whatever order evaluations are offered.
func (b *Leaderboard) displaces(offered, held standing) bool {
	switch {
	case held.row == "":
		return true
	case b.Keep == KeepBest && offered.score != held.score:
		return offered.score > held.score
	}
	return evaluationOfRow(offered.row).Compare(evaluationOfRow(held.row)) > 0
}

// Rank offers evaluations to a board and stores its progress. It does neither, and gives false, if the board
// has been written to since that progress was read.
func (s *Store) Rank(ctx context.Context, board *Leaderboard, progress Progress, candidates []Candidate) (bool, error) {
	companies, offers := board.offers(candidates)
	held, err := s.standings(ctx, board, companies)
	if err != nil {
		return false, err
	}
	var removed, rows, added []any
	for i, offered := range offers {
		if !board.displaces(offered, held[i]) {
			continue
		}
		rows = append(rows, companies[i], offered.row)
		if held[i].row != "" {
			removed = append(removed, held[i].row)
		}
		if offered.ranked {
			added = append(added, offered.score, offered.row)
		}
	}
	in := advancing(board.ID, progress)
	in.key(board.ID.ranksKey(), board.ID.rowsKey())
	for _, args := range [][]any{removed, rows, added} {
		in.arg(len(args))
		in.arg(args...)
	}
	return rankScript.Run(ctx, s.redis, in.keys, in.args...).Bool()
}

// offers gives each company once, with the strongest of its candidates.
func (b *Leaderboard) offers(candidates []Candidate) (companies []string, offers []standing) {
	places := make(map[record.CompanyRef]int, len(candidates))
	for _, candidate := range candidates {
		offered := standing{row: raw(candidate.Evaluation)}
		if candidate.Ranked {
			offered = standing{rowOf(candidate.Name, candidate.Evaluation), b.signed(candidate.Score), true}
		} else if b.Keep == KeepBest {
			continue
		}
		if i, met := places[candidate.Company]; !met {
			places[candidate.Company] = len(offers)
			companies, offers = append(companies, fieldOf(candidate.Company)), append(offers, offered)
		} else if b.displaces(offered, offers[i]) {
			offers[i] = offered
		}
	}
	return companies, offers
}

// standings reads the scores only where they decide.
func (s *Store) standings(ctx context.Context, board *Leaderboard, companies []string) ([]standing, error) {
	if len(companies) == 0 {
		return nil, nil
	}
	found, err := s.redis.HMGet(ctx, board.ID.rowsKey(), companies...).Result()
	held, rows := make([]standing, len(found)), make([]string, len(found))
	for i := range found {
		rows[i], _ = found[i].(string)
		held[i].row = rows[i]
	}
	if err != nil || board.Keep != KeepBest {
		return held, err
	}
	scores, err := s.redis.ZMScore(ctx, board.ID.ranksKey(), rows...).Result()
	for i := range scores {
		held[i].score = scores[i]
	}
	return held, err
}

// RemoveFromLeaderboards takes a company off every board on which one of these evaluations stands for it.
// Call it after they have been stored as erased: from then on, none of them can put the company back.
func (s *Store) RemoveFromLeaderboards(ctx context.Context, company record.CompanyRef, erased []record.ID) error {
	boards, err := s.Leaderboards().All(ctx, "")
	if err != nil {
		return err
	}
	for _, board := range boards {
		var in invocation
		in.key(board.ID.progressKey(), board.ID.ranksKey(), board.ID.rowsKey())
		in.arg(fieldOf(company))
		in.ids(erased)
		if err := s.commit(ctx, unrankScript, in).Err(); err != nil {
			return err
		}
	}
	return nil
}

// ids writes a count, and then the IDs.
func (in *invocation) ids(ids []record.ID) {
	in.arg(len(ids))
	for _, id := range ids {
		in.arg(raw(id))
	}
}
