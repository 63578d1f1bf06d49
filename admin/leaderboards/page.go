package leaderboards

import (
	"cmp"
	"context"
	"strconv"
	"time"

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
	Score      float64        `json:"score"`
	Complete   bool           `json:"complete"` // the evaluation's
	Decision   score.Decision `json:"decision"` // likewise
	Evaluation record.ID      `json:"evaluation_id"`
}

// Page is a board with a page of its rows.
type Page struct {
	Leaderboard
	UpToDate bool `json:"up_to_date"` // it reflects every evaluation that finished before the request
	db.Page[LeaderboardRow]
}

// Read gives a board from the top: all of it, unless it is larger than the largest page.
func (l *Leaderboards) Read(ctx context.Context, name string, paging db.Paging) (*Page, error) {
	skip, err := paging.Offset()
	if err != nil {
		return nil, err
	}
	view, err := l.view(ctx, name)
	if err != nil {
		return nil, err
	}
	page := &Page{UpToDate: view.upToDate}
	if page.Leaderboard, err = view.describe(ctx, view.progress); err != nil || skip >= page.Size {
		return page, err
	}
	count := min(cmp.Or(max(paging.Limit, 0), page.Size), db.MaxPageSize, page.Size-skip)
	places, err := view.ranking.Places(ctx, skip, count)
	if err != nil {
		return nil, err
	}
	if skip+count < min(page.Size, page.Companies) {
		page.Next = new(strconv.Itoa(skip + count))
	}
	page.Items, err = view.rows(ctx, places)
	return page, err
}

// CompanyRank is one company's row, which may lie beyond the board's size.
type CompanyRank struct {
	LeaderboardRow
	Ready    bool `json:"ready"`
	UpToDate bool `json:"up_to_date"`
}

// RankOf finds a company on a board.
func (l *Leaderboards) RankOf(ctx context.Context, name string, company score.CompanyKey) (*CompanyRank, error) {
	view, err := l.view(ctx, name)
	if err != nil {
		return nil, err
	}
	place, err := view.ranking.PlaceOf(ctx, fieldOf(record.RefOf(company)))
	if err != nil {
		return nil, err
	}
	if place == nil {
		return nil, view.unranked(company)
	}
	rows, err := view.rows(ctx, []store.Place{*place})
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, view.unranked(company)
	}
	return &CompanyRank{LeaderboardRow: rows[0], Ready: view.progress.Ready, UpToDate: view.upToDate}, nil
}

func (v view) unranked(company score.CompanyKey) error {
	var doubt string
	switch {
	case !v.progress.Ready:
		doubt = ", which is still filling"
	case !v.upToDate:
		doubt = ", which is not up to date"
	}
	return fault.NotFound.Errorf("the company %s has no rank on the leaderboard %q%s", company, v.board.Name, doubt)
}

// rows reads each place's company from its evaluation. It leaves out any that is being erased.
func (r *ranker) rows(ctx context.Context, places []store.Place) ([]LeaderboardRow, error) {
	ids, byID := make([]record.ID, len(places)), make(map[record.ID]store.Place, len(places))
	for i, place := range places {
		ids[i] = entry(place.Entry).evaluation()
		byID[ids[i]] = place
	}
	records, err := r.queue.History.Heads(ctx, ids)
	if err != nil {
		return nil, err
	}
	rows := make([]LeaderboardRow, 0, len(records))
	for _, rec := range records {
		summary, err := rec.Summary()
		if err != nil {
			return nil, err
		}
		if place := byID[rec.ID]; summary.Subject != nil {
			rows = append(rows, LeaderboardRow{
				Rank: place.Rank, Subject: summary.Subject.Normalized(), Score: r.board.signed(place.Score),
				Complete: summary.Complete, Decision: summary.Decision, Evaluation: rec.ID,
			})
		}
	}
	return rows, nil
}

// view is a board as one request finds it.
type view struct {
	*ranker
	progress progress
	upToDate bool // it reflects every evaluation that finished before the request
}

// How long a reader works to bring a board up to date. One that is still filling says so, and is not worth the wait.
const (
	readyPatience   = 2 * time.Second
	fillingPatience = 100 * time.Millisecond
)

// view gives a board once it is up to date, or else says that it is not.
func (l *Leaderboards) view(ctx context.Context, name string) (v view, err error) {
	board, err := find(ctx, l.queue.DB, name)
	if err != nil {
		return v, err
	}
	if v.ranker, err = l.rankerOf(board); err != nil {
		return v, err
	}
	// A store that refuses writes may still serve the rows that it has.
	if err := v.catchUp(ctx); err != nil && !store.IsOutage(err) {
		return v, err
	}
	if !v.upToDate {
		if v.progress, err = v.ranker.progress(ctx); err != nil {
			return v, err
		}
	}
	if v.progress.dropped() {
		return v, notFound(name)
	}
	return v, nil
}

// catchUp does the job's work for a while, which is quicker than waiting for it, and needs no worker.
func (v *view) catchUp(ctx context.Context) error {
	end, err := v.queue.History.FeedEnd(ctx)
	if err != nil {
		return err
	}
	if err := v.compare(ctx, end); err != nil || v.upToDate {
		return err
	}
	patience := fillingPatience
	if v.progress.Ready {
		patience = readyPatience
	}
	patient, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if v.turn.Acquire(patient, 1) != nil {
		return v.compare(ctx, end)
	}
	defer v.turn.Release(1)
	for {
		if err := v.compare(ctx, end); err != nil || v.upToDate || v.progress.dropped() || patient.Err() != nil {
			return err
		}
		if err := v.step(ctx); err != nil {
			return err
		}
	}
}

func (v *view) step(ctx context.Context) error {
	if found, err := v.rerankNext(ctx, record.LastID); found || err != nil {
		return err
	}
	page, err := v.queue.History.Feed(ctx, v.progress.Cursor, db.MaxPageSize)
	if err != nil {
		return err
	}
	return v.advance(ctx, v.progress, page)
}

// compare reads the board's progress again, and sets it against a place in the feed.
func (v *view) compare(ctx context.Context, end store.FeedCursor) (err error) {
	v.progress, err = v.ranker.progress(ctx)
	v.upToDate = err == nil && v.progress.Ready && v.progress.Cursor.Reached(end)
	return err
}
