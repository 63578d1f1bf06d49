package leaderboards

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/semaphore"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/filter"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
	"github.com/assay-engine/assay/queue"
)

// ranker writes one board's rows. Any number may do so at once, in any process: each reads the board's progress before
// it reads an evaluation, and its write is turned away if another has come between.
type ranker struct {
	queue   *queue.Queue
	board   *Definition
	filter  *filter.Filter
	ranking store.Ranking
	turn    *semaphore.Weighted // held by the reader who is catching up, so that this process does the work once
}

func (l *Leaderboards) rankerOf(board *Definition) (*ranker, error) {
	if known, ok := l.rankers.Load(board.Name); ok && known.(*ranker).board.ID == board.ID {
		return known.(*ranker), nil
	}
	expressions, err := filter.Compile(board.Where, board.RankBy)
	if err != nil {
		return nil, err
	}
	r := &ranker{l.queue, board, expressions, l.queue.Store.Ranking(board.ID), semaphore.NewWeighted(1)}
	l.rankers.Store(board.Name, r)
	return r, nil
}

// progress is the checkpoint that is stored with a board's rows. Without rows it is the beginning of the feed.
type progress struct {
	Began    time.Time        `json:"began"` // when the board began to fill
	Cursor   store.FeedCursor `json:"cursor"`
	Ready    bool             `json:"ready"` // it has reached the end of the feed at least once
	Failures filter.Failures  `json:"failures"`

	revision string
}

func (r *ranker) progress(ctx context.Context) (progress, error) {
	checkpoint, revision, err := r.ranking.Checkpoint(ctx)
	at := progress{Began: score.Now(), revision: revision}
	if err != nil || checkpoint == "" {
		return at, err
	}
	err = json.Unmarshal([]byte(checkpoint), &at)
	return at, err
}

func (p progress) dropped() bool { return p.revision == store.DroppedRevision }

// advance ranks the page of the feed that follows a progress. It does nothing if someone else has written first.
func (r *ranker) advance(ctx context.Context, at progress, page history.FeedPage) error {
	if at.Ready && len(page.Records) == 0 && page.Next == at.Cursor {
		return nil
	}
	at.Cursor, at.Ready = page.Next, at.Ready || page.CaughtUp
	strongest := make(offers, len(page.Records))
	if err := r.offer(ctx, strongest, page.Records, &at.Failures); err != nil {
		return err
	}
	companies := slices.Collect(maps.Keys(strongest))
	held, err := r.held(ctx, companies)
	if err != nil {
		return err
	}
	edit := new(store.RankingEdit)
	for i, company := range companies {
		if offered := strongest[company]; r.board.displaces(offered, held[i]) {
			replace(edit, company, held[i], offered)
		}
	}
	_, err = r.write(ctx, at, edit)
	return err
}

// offers holds each company's strongest candidate, by its field.
type offers map[string]candidate

// offer judges evaluations, and adds them to the offers.
func (r *ranker) offer(ctx context.Context, to offers, records []record.Record, failures *filter.Failures) error {
	var nameless []record.Record
	for _, rec := range records {
		verdict, err := r.filter.Apply(rec)
		if err != nil {
			// One record must not stop the board for good.
			r.queue.Log.Error("a leaderboard skips an evaluation that cannot be read", "evaluation", rec.ID)
			continue
		}
		if verdict.Policy != r.board.Policy {
			continue
		}
		if verdict.Subject == nil {
			nameless = append(nameless, rec)
			continue
		}
		if verdict.Erased != nil {
			if err := r.recall(ctx, rec.ID, &verdict); err != nil {
				return err
			}
		}
		failures.Note(rec.ID, verdict)
		r.add(to, record.RefOf(verdict.Subject.Key()), r.board.candidateOf(rec, verdict))
	}
	return r.offerNameless(ctx, to, nameless)
}

// offerNameless takes evaluations whose company has been erased. One may still be current, as when a hold has kept
// an older one. It has no rank, and keeps that older score from coming back.
func (r *ranker) offerNameless(ctx context.Context, to offers, records []record.Record) error {
	ids := make([]record.ID, len(records))
	for i, rec := range records {
		ids[i] = rec.ID
	}
	companies, err := r.queue.History.CurrentFor(ctx, ids)
	for _, rec := range records {
		if company, isCurrent := companies[rec.ID]; isCurrent {
			r.add(to, company, r.board.candidateOf(rec, filter.Verdict{}))
		}
	}
	return err
}

func (r *ranker) add(to offers, company record.CompanyRef, offered candidate) {
	if field := fieldOf(company); r.board.displaces(offered, to[field]) {
		to[field] = offered
	}
}

// held reads what stands for some companies now, and the scores only where they decide.
func (r *ranker) held(ctx context.Context, companies []string) ([]candidate, error) {
	if len(companies) == 0 {
		return nil, nil
	}
	entries, err := r.ranking.Entries(ctx, companies)
	if err != nil {
		return nil, err
	}
	held := make([]candidate, len(entries))
	for i := range entries {
		held[i].entry = entry(entries[i])
	}
	if r.board.Keep != KeepBest {
		return held, nil
	}
	scores, err := r.ranking.Scores(ctx, entries)
	for i := range scores {
		held[i].score = scores[i]
	}
	return held, err
}

// replace puts one candidate in the place of another. Either may be none.
func replace(edit *store.RankingEdit, company string, old, next candidate) {
	if old.entry != "" {
		edit.Unrank(string(old.entry))
	}
	if next.entry == "" {
		edit.Remove(company)
		return
	}
	edit.Enter(company, string(next.entry))
	if next.ranked {
		edit.Rank(string(next.entry), next.score)
	}
}

func (r *ranker) write(ctx context.Context, at progress, edit *store.RankingEdit) (written bool, err error) {
	checkpoint, err := json.Marshal(at)
	if err != nil {
		return false, err
	}
	edit.Checkpoint, edit.Revision = string(checkpoint), at.revision
	return r.ranking.Write(ctx, edit)
}
