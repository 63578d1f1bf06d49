package admin

import (
	"cmp"
	"context"
	"strconv"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
)

// LeaderboardRow is a company's row on a board.
type LeaderboardRow struct {
	Rank int `json:"rank"`
	score.Subject
	Score      float64   `json:"score"`
	Evaluation record.ID `json:"evaluation_id"`
}

// Standings is a board with a page of its rows.
type Standings struct {
	Leaderboard
	UpToDate bool `json:"up_to_date"` // it reflects every evaluation that finished before the request
	db.Page[LeaderboardRow]
}

// Standings reads a board from the top: all of it, unless it is larger than the largest page.
func (l Leaderboards) Standings(ctx context.Context, name string, paging db.Paging) (*Standings, error) {
	skip, err := paging.Offset()
	if err != nil {
		return nil, err
	}
	board, progress, upToDate, err := l.current(ctx, name)
	if err != nil {
		return nil, err
	}
	standings := &Standings{UpToDate: upToDate}
	if standings.Leaderboard, err = l.describe(ctx, board, progress); err != nil || skip >= board.Size {
		return standings, err
	}
	count := min(cmp.Or(paging.Limit, board.Size), db.MaxPageSize, board.Size-skip)
	places, err := l.store.Places(ctx, board, skip, count)
	if err != nil {
		return nil, err
	}
	if skip+count < min(board.Size, standings.Companies) {
		standings.Next = new(strconv.Itoa(skip + count))
	}
	standings.Items, err = l.named(ctx, places)
	return standings, err
}

// CompanyRank is one company's row, which may lie beyond the board's size.
type CompanyRank struct {
	LeaderboardRow
	Ready bool `json:"ready"`
}

// RankOf finds a company on a board.
func (l Leaderboards) RankOf(ctx context.Context, name string, company score.CompanyKey) (*CompanyRank, error) {
	board, progress, _, err := l.current(ctx, name)
	if err != nil {
		return nil, err
	}
	unranked := fault.NotFound.Errorf("the company %s has no rank on the leaderboard %q", company, name)
	if !progress.Ready {
		unranked = fault.NotFound.Errorf("%v, which is still filling", unranked)
	}
	place, err := l.store.PlaceOf(ctx, board, record.RefOf(company))
	if err != nil || place == nil {
		return nil, cmp.Or(err, unranked)
	}
	rows, err := l.named(ctx, []store.Place{*place})
	if err != nil || len(rows) == 0 {
		return nil, cmp.Or(err, unranked)
	}
	return &CompanyRank{LeaderboardRow: rows[0], Ready: progress.Ready}, nil
}

// named reads each place's company from its evaluation. It leaves out any that is being erased.
func (l Leaderboards) named(ctx context.Context, places []store.Place) ([]LeaderboardRow, error) {
	ids, byID := make([]record.ID, len(places)), make(map[record.ID]store.Place, len(places))
	for i, place := range places {
		ids[i], byID[place.Evaluation] = place.Evaluation, place
	}
	records, err := l.store.Records(ctx, ids)
	rows := make([]LeaderboardRow, 0, len(records))
	for _, rec := range records {
		heading, err := rec.Heading()
		subject := heading.Subject
		if err != nil {
			return nil, err
		}
		if place := byID[rec.ID]; subject != nil {
			rows = append(rows, LeaderboardRow{Rank: place.Rank, Subject: *subject, Score: place.Score, Evaluation: rec.ID})
		}
	}
	return rows, err
}
