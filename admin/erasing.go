package admin

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/pause"
	"github.com/assay-engine/assay/internal/store"
)

// This is what erasures and retention have in common.

// walk gives visit a stretch of a walk, once all its evaluations have finished. The stretch ends early if visit
// has erased something, so that the checkpoint counts it.
func (s services) walk(ctx context.Context, walk *store.Walk, visit func([]store.Record) (erased bool, err error)) error {
	if err := s.awaitFinished(ctx, walk.Before); err != nil {
		return err
	}
	for begun := time.Now(); !walk.Done() && time.Since(begun) < stretchLength; {
		started, shard := time.Now(), walk.Shard
		records, err := s.store.Step(ctx, walk)
		if err != nil {
			return err
		}
		if len(records) == 0 {
			// A worker may have died between erasing and this.
			if err := s.unrank(ctx, shard); err != nil {
				return err
			}
			continue
		}
		erased, err := visit(records)
		if s.queue.Yield(ctx, time.Since(started)); erased || err != nil {
			return err
		}
	}
	return nil
}

// awaitFinished waits at most until the deadline of the evaluations before an ID.
func (s services) awaitFinished(ctx context.Context, before store.ID) error {
	for {
		oldest, err := s.store.OldestOpen(ctx)
		if err != nil || oldest.IsZero() || oldest.After(before.Time()) {
			return err
		}
		if err := pause.For(ctx, 100*time.Millisecond); err != nil {
			return err
		}
	}
}

// eraseEvaluations applies erase to evaluations of one shard, and takes those that lose their company off the leaderboards.
func (s services) eraseEvaluations(ctx context.Context, ids []store.ID, erase func(*score.Evaluation)) ([]*score.Evaluation, error) {
	changed, err := s.store.Erase(ctx, ids, erase)
	if err != nil || len(changed) == 0 {
		return nil, err
	}
	return changed, s.unrank(ctx, ids[0].Shard())
}

func (s services) unrank(ctx context.Context, shard store.Shard) error {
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
func (s services) unrankCompany(ctx context.Context, boards []store.Leaderboard, company store.CompanyRef, erased []store.ID) error {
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
	for paging := (store.Paging{Limit: store.MaxPageSize}); err == nil && len(vacated) > 0; {
		var page store.Page[store.Record]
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
func (s services) offer(ctx context.Context, board *store.Leaderboard, records []store.Record) error {
	ids := make([]store.ID, len(records))
	for i, record := range records {
		ids[i] = record.ID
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
