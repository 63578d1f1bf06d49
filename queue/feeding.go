package queue

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/pause"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
)

// This file is for background jobs that have any number of companies to score. They send them in portions,
// each once there is room, so that none waits for long and no deadline is in danger.

const (
	// largestPortion makes a write that live traffic hardly notices.
	largestPortion = 250

	// How many evaluations a sender may have open. It takes the first to keep workers from running dry between polls.
	// With the second, even a source that takes two minutes a call is done within the usual deadline.
	mostFed        = 4000
	mostFedToAsk   = 1000
	longestRecheck = 2 * time.Second
)

// Portion is how many of a submission's first companies to give to [Queue.Feed] next. That is at least one.
func (q *Queue) Portion(ctx context.Context, submission Submission) (int, error) {
	count, bytes := 0, 0
	for _, company := range submission.Companies {
		if bytes += len(company.Snapshot); count == largestPortion || count > 0 && bytes > bulkBytes {
			break
		}
		count++
	}
	submission.Companies, submission.Policy = submission.Companies[:count], cmp.Or(submission.Policy, score.DefaultPolicy)
	demands, err := q.demandsOf(ctx, &submission, q.Catalog.Current())
	if err != nil || demands == nil {
		return count, err
	}
	nothing := bookingsOf(demands)
	for i := range nothing {
		nothing[i].Runs = 0
	}
	_, rooms, err := q.Store.Book(ctx, store.Fed, q.Timeout, nothing)
	for i, room := range rooms {
		// A third of the line, so that the next portion joins it well before it is empty.
		count = min(count, demands[i].fitting(room.Most/3, len(submission.Companies)))
	}
	return max(count, 1), err
}

// Feed submits a portion as bulk work. Where [Queue.Submit] would refuse it for lack of room, it waits until ctx ends.
func (q *Queue) Feed(ctx context.Context, submission Submission) (*Receipt, error) {
	submission.fed, submission.Policy = true, cmp.Or(submission.Policy, score.DefaultPolicy)
	sent := q.fed.of(submission.By, submission.Policy)
	if err := q.awaitEarlier(ctx, sent, submission.Policy); err != nil {
		return nil, err
	}
	for {
		receipt, err := q.Submit(ctx, submission)
		refusal, refused := errors.AsType[*fault.Error](err)
		if !refused || refusal.Kind != fault.Throttled {
			if err == nil && !receipt.Finished {
				sent.add(receipt)
			}
			return receipt, err
		}
		if err := pause.For(ctx, min(max(refusal.RetryAfter, feedPoll), longestRecheck)); err != nil {
			return nil, err
		}
	}
}

// awaitEarlier holds a sender to the pace at which its portions finish, which no rate limit tells
// if it is set by the workers or by a slow source.
func (q *Queue) awaitEarlier(ctx context.Context, sent *portions, policy string) error {
	most := mostFed
	if slices.ContainsFunc(q.Catalog.Current().AlgorithmsUnder(policy), (*engine.Algorithm).CallsOut) {
		most = mostFedToAsk
	}
	for delay := 5 * time.Millisecond; ; {
		oldest := sent.overdue(most, q.Timeout/4)
		if oldest == nil {
			return nil
		}
		open, err := q.Store.AnyOpen(ctx, oldest)
		if err != nil {
			return err
		}
		if !open {
			sent.drop(oldest)
			continue
		}
		if err := pause.For(ctx, delay); err != nil {
			return err
		}
		delay = min(delay*5/4, feedPoll)
	}
}

type senders struct{ portions sync.Map }

func (s *senders) of(by, policy string) *portions {
	found, _ := s.portions.LoadOrStore([2]string{by, policy}, new(portions))
	return found.(*portions)
}

// portions are those of one sender that this process has not yet seen finished, oldest first.
type portions struct {
	mu   sync.Mutex
	sent [][]record.ID
	size int
}

func (p *portions) add(receipt *Receipt) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.sent, p.size = append(p.sent, receipt.ids()), p.size+len(receipt.Evaluations)
}

// overdue gives the oldest portion if it must finish before another is sent.
func (p *portions) overdue(most int, longest time.Duration) []record.ID {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.size >= most || p.size > 0 && time.Since(p.sent[0][0].Time()) > longest {
		return p.sent[0]
	}
	return nil
}

func (p *portions) drop(oldest []record.ID) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.size > 0 && p.sent[0][0] == oldest[0] { // another job of the sender may have been first
		p.sent, p.size = p.sent[1:], p.size-len(oldest)
	}
}
