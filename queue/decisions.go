package queue

import (
	"context"
	"time"

	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/pause"
)

// ReadDecisions is [Queue.ReadFeed] for the decisions in which analysts had a part.
func (q *Queue) ReadDecisions(
	ctx context.Context, after int64, limit int, wait time.Duration,
) ([]history.DecisionEvent, error) {
	reading := context.WithoutCancel(ctx)
	if _, err := q.History.DecisionsEnd(reading); err != nil {
		return nil, err
	}
	for patience := time.Now().Add(min(wait, MaxWait)); ; {
		events, err := q.History.Decisions(reading, after, limit)
		if err != nil || len(events) > 0 || !time.Now().Before(patience) {
			return events, err
		}
		if pause.For(ctx, min(feedPoll, time.Until(patience))) != nil {
			return nil, nil //nolint:nilerr // a shutdown only cuts the wait short
		}
	}
}
