package leaderboards

import (
	"context"
	"maps"
	"slices"

	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/filter"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
)

// rerank is a row of leaderboard_reranks. It goes only once Redis has the outcome, so a crash means doing it again.
type rerank struct {
	Board     string
	ID        record.ID
	Companies []record.CompanyRef
}

// Rerank has every board rank some companies again. An erasure calls it in the change that erases their evaluations.
func Rerank(ctx context.Context, tx *db.Tx, companies []record.CompanyRef) error {
	const companiesAtOnce = 256
	distinct := map[record.CompanyRef]bool{}
	for _, company := range companies {
		if !company.IsZero() {
			distinct[company] = true
		}
	}
	boards, err := db.All[string](ctx, tx, "SELECT id FROM leaderboards")
	if err != nil {
		return err
	}
	for some := range slices.Chunk(slices.Collect(maps.Keys(distinct)), companiesAtOnce) {
		for _, board := range boards {
			if err := tx.Insert("leaderboard_reranks", rerank{board, record.NewID(0), some}); err != nil {
				return err
			}
		}
	}
	return nil
}

// AwaitReranked returns once no board, a deleted one included, holds what was erased before the call.
// It does the work itself, so it depends on no board's job.
func (l *Leaderboards) AwaitReranked(ctx context.Context) error {
	boards, err := Definitions(ctx, l.queue.DB)
	if err != nil {
		return err
	}
	for i := range boards {
		r, err := l.rankerOf(&boards[i])
		if err != nil {
			return err
		}
		if err := r.rerankAll(ctx); err != nil {
			return err
		}
	}
	// These come last, because a board may have been deleted meanwhile, and its reranks with it.
	deleted, err := db.All[string](ctx, l.queue.DB, "SELECT id FROM deleted_leaderboards")
	if err != nil {
		return err
	}
	for _, id := range deleted {
		if err := l.drop(ctx, id); err != nil {
			return err
		}
	}
	return nil
}

// rerankAll leaves out the reranks that come later, so it ends even while erasures go on.
func (r *ranker) rerankAll(ctx context.Context) error {
	last, err := db.One[record.ID](ctx, r.queue.DB,
		"SELECT id FROM leaderboard_reranks WHERE board = $1 ORDER BY id DESC LIMIT 1", r.board.ID)
	for found := true; found && err == nil; {
		found, err = r.rerankNext(ctx, last)
	}
	return err
}

// rerankNext tries the oldest rerank up to an id, and reports whether there was one. Whoever would advance the board
// calls it first, or their writes could turn it away for ever.
//
// Each company gets the entry that its remaining evaluations earn, in one write, so none is ever without. It writes
// even if no entry changes: the new revision turns away whoever read an evaluation before it was erased.
func (r *ranker) rerankNext(ctx context.Context, last record.ID) (found bool, err error) {
	pending, err := db.Find[rerank](ctx, r.queue.DB,
		"SELECT * FROM leaderboard_reranks WHERE board = $1 AND id <= $2 ORDER BY id LIMIT 1", r.board.ID, last)
	if err != nil || pending == nil {
		return false, err
	}
	at, err := r.progress(ctx)
	if err != nil || at.dropped() {
		return false, err
	}
	edit, err := r.reranking(ctx, pending.Companies)
	if err != nil {
		return true, err
	}
	if written, err := r.write(ctx, at, edit); !written {
		return true, err
	}
	return true, r.queue.DB.Write(ctx, func(tx *db.Tx) error {
		return tx.Exec("DELETE FROM leaderboard_reranks WHERE board = $1 AND id = $2", pending.Board, pending.ID)
	})
}

func (r *ranker) reranking(ctx context.Context, companies []record.CompanyRef) (*store.RankingEdit, error) {
	fields := make([]string, len(companies))
	for i, company := range companies {
		fields[i] = fieldOf(company)
	}
	held, err := r.held(ctx, fields)
	if err != nil {
		return nil, err
	}
	strongest, err := r.remaining(ctx, companies)
	if err != nil {
		return nil, err
	}
	edit := &store.RankingEdit{Erases: true}
	for i, field := range fields {
		replace(edit, field, held[i], strongest[field])
	}
	return edit, nil
}

// remaining gives each company's strongest candidate among all that is filed. That may be ahead of the board's cursor,
// which does no harm. Failures are counted only as the feed brings them.
func (r *ranker) remaining(ctx context.Context, companies []record.CompanyRef) (offers, error) {
	current, err := r.queue.History.Current(ctx, r.board.Policy, companies)
	if err != nil {
		return nil, err
	}
	strongest, uncounted := offers{}, new(filter.Failures)
	err = r.offer(ctx, strongest, slices.Collect(maps.Values(current)), uncounted)
	if err != nil || r.board.Keep == KeepLatest {
		return strongest, err
	}
	for company := range current {
		for paging := (db.Paging{Limit: db.MaxPageSize}); ; {
			page, err := r.queue.History.List(ctx, history.Filter{Company: &company, Finished: true}, paging)
			if err != nil {
				return nil, err
			}
			if err := r.offer(ctx, strongest, page.Items, uncounted); err != nil {
				return nil, err
			}
			if page.Next == nil {
				break
			}
			paging.Cursor = *page.Next
		}
	}
	return strongest, nil
}
