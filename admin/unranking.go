package admin

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
)

// eraseEvaluations applies erase to evaluations of one shard, and takes those that lose their company off the leaderboards.
func (s services) eraseEvaluations(ctx context.Context, ids []record.ID, erase func(*score.Evaluation)) ([]*score.Evaluation, error) {
	changed, err := s.store.Erase(ctx, ids, erase)
	if err != nil || len(changed) == 0 {
		return nil, err
	}
	return changed, s.unrank(ctx, ids[0].Shard())
}

func (s services) unrank(ctx context.Context, shard record.Shard) error {
	erased, err := s.store.Unranking(ctx, shard)
	if err != nil || len(erased) == 0 {
		return err
	}
	boards, err := s.store.Leaderboards().All(ctx, "")
	if err != nil {
		return err
	}
	var companies errgroup.Group
	companies.SetLimit(32) // side by side, their writes share an fsync
	for company, ids := range erased {
		companies.Go(func() error { return s.unrankCompany(ctx, boards, company, ids) })
	}
	if err := companies.Wait(); err != nil {
		return err
	}
	return s.store.Unranked(ctx, shard, erased)
}

// unrankCompany lets the company's remaining evaluations compete for any row that an erased one leaves.
func (s services) unrankCompany(ctx context.Context, boards []store.Leaderboard, company record.CompanyRef, erased []record.ID) error {
	var vacated []*store.Leaderboard
	for i := range boards {
		place, err := s.store.PlaceOf(ctx, &boards[i], company)
		if err != nil {
			return err
		}
		if place != nil && slices.Contains(erased, place.Evaluation) {
			vacated = append(vacated, &boards[i])
		}
	}
	err := s.store.RemoveFromLeaderboards(ctx, company, erased)
	for paging := (db.Paging{Limit: db.MaxPageSize}); err == nil && len(vacated) > 0; {
		var page db.Page[record.Record]
		page, err = s.store.List(ctx, store.Filter{Company: &company, Finished: true}, paging)
		for _, board := range vacated {
			err = cmp.Or(err, s.offer(ctx, board, page.Items))
		}
		if page.Next == nil {
			break
		}
		paging.Cursor = *page.Next
	}
	return err
}

// offer ranks evaluations that a board has read before, and leaves its progress as it is.
func (s services) offer(ctx context.Context, board *store.Leaderboard, records []record.Record) error {
	ids := make([]record.ID, len(records))
	for i, rec := range records {
		ids[i] = rec.ID
	}
	boards := Leaderboards{s, new(sync.Map)}
	r, err := boards.newRanker(board)
	for stored := len(ids) == 0; !stored && err == nil; {
		if current, err := s.store.Leaderboards().Find(ctx, board.Name); err != nil || current == nil || current.ID != board.ID {
			return err
		}
		progress, progressErr := s.store.Progress(ctx, board.ID)
		candidates, candidatesErr := r.candidates(ctx, ids, new(store.Progress))
		if err = cmp.Or(progressErr, candidatesErr); err == nil {
			stored, err = s.store.Rank(ctx, board, progress, candidates)
		}
	}
	return err
}
