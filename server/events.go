package server

import (
	"context"
	"time"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
)

func (s *Server) eventRoutes() []route {
	return []route{
		on("GET /events", "readEvents", anyRole,
			"Read evaluations in the order in which they finished; next is never null", s.readEvents),
	}
}

type eventsInput struct {
	Cursor string        `query:"cursor" doc:"The next of the reply before, or now. Without one, the feed is read from its beginning."`
	Limit  int           `query:"limit" doc:"The most items to give: 50 unless told, at most 1000."`
	Wait   time.Duration `query:"wait" doc:"How long to wait for the first item, such as 30s; at most a minute."`
}

func (s *Server) readEvents(ctx context.Context, _ auth.Identity, in eventsInput) (evaluationPage, error) {
	cursor, err := s.feedCursor(ctx, in.Cursor)
	if err != nil {
		return evaluationPage{}, err
	}
	finished, err := s.queue.ReadFeed(s.stopping, cursor, db.Paging{Limit: in.Limit}.Size(), in.Wait)
	if err != nil {
		return evaluationPage{}, err
	}
	next, err := finished.Next.MarshalText()
	if err != nil {
		return evaluationPage{}, err
	}
	return pageOfRecords(db.Page[record.Record]{Items: finished.Records, Next: new(string(next))})
}

func (s *Server) feedCursor(ctx context.Context, text string) (cursor store.FeedCursor, err error) {
	if text == "now" {
		return s.history.FeedEnd(ctx)
	}
	if text != "" && cursor.UnmarshalText([]byte(text)) != nil {
		return cursor, score.Invalid("cursor", `must be "now", or the next of an earlier reply`)
	}
	return cursor, nil
}
