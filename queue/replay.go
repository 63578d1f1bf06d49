package queue

import (
	"context"
	"encoding/hex"

	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
)

// ReplayPage replays about half a second's worth of the evaluations that there were at the first page, oldest first.
// Those that are unfinished at the first page are counted as skipped.
func (q *Queue) ReplayPage(ctx context.Context, cursor string) (*catalog.Replays, error) {
	page := new(catalog.Replays)
	span, err := parseSpan(cursor)
	if cursor == "" {
		span, page.Skipped, err = q.everything(ctx)
	}
	if err != nil {
		return nil, err
	}
	batches, err := Scan(ctx, q, &span, q.Catalog.ReplayInto)
	if err != nil {
		return nil, err
	}
	for _, batch := range batches {
		page.Matched, page.Skipped = page.Matched+batch.Matched, page.Skipped+batch.Skipped
		page.Mismatches = append(page.Mismatches, batch.Mismatches...)
	}
	if !span.Done() {
		page.Next = new(hex.EncodeToString(record.Pack([]record.ID{span.After, span.Before})))
	}
	return page, nil
}

func parseSpan(cursor string) (Span, error) {
	packed, err := hex.DecodeString(cursor)
	if err != nil || len(packed) != 2*len(record.ID{}) {
		return Span{}, db.ErrBadCursor
	}
	ends := record.Unpack(packed)
	return Span{After: ends[0], Before: ends[1]}, nil
}

// everything is the span of all evaluations so far, with how many of them have yet to finish.
func (q *Queue) everything(ctx context.Context) (span Span, open int, err error) {
	if span.Before, err = q.History.End(ctx); err != nil {
		return span, 0, err
	}
	_, open, err = q.History.Count(ctx, span.After, span.Before)
	return span, open, err
}
