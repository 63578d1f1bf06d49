package queue

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/history/links"
	"github.com/assay-engine/assay/internal/source"
	"github.com/assay-engine/assay/internal/store"
)

// WithOutside lends the sources and the stored companies to some runs that no evaluation has.
// An error means that Assay itself was cut off, from a store
// or by a shutdown. What the runs made of that says nothing about the company, and must not be kept.
func (q *Queue) WithOutside(ctx context.Context, now time.Time, use func(context.Context, engine.Outside)) error {
	return q.withOutside(ctx, q.Catalog.Current(), links.Asker{Policy: score.DefaultPolicy, Now: now}, use)
}

// withOutside asks about stored companies as the asker does, for whichever company a run is of.
func (q *Queue) withOutside(
	ctx context.Context, release *engine.Release, asker links.Asker, use func(context.Context, engine.Outside),
) error {
	ctx, spoil := context.WithCancelCause(ctx)
	defer spoil(nil)
	use(ctx, func(ctx context.Context, company *score.Company, request score.Request) (jsontext.Value, error) {
		if request.ReadsHistory() {
			asker := asker
			asker.Company = company
			answer, err := q.askStored(ctx, release, &asker, request)
			if _, refused := errors.AsType[links.Refusal](err); err != nil && !refused {
				spoil(err)
			}
			return answer, err
		}
		for {
			if answer, err := q.askSource(ctx, request, spoil); !errors.Is(err, source.ErrOutdated) {
				return answer, err
			}
		}
	})
	return context.Cause(ctx)
}

func (q *Queue) askSource(ctx context.Context, request score.Request, spoil func(error)) (jsontext.Value, error) {
	config, err := q.Catalog.Source(ctx, request.Target)
	if err != nil {
		spoil(err)
		return nil, err
	}
	if config == nil {
		return nil, fmt.Errorf("the source %q has not been set up", request.Target)
	}
	asked := time.Now()
	answer, err := q.Sources.Ask(ctx, config, request)
	if err != nil && q.Store.FalteredSince(asked) {
		spoil(store.ErrUnreachable) // the source's cache and rate limit are in Redis
	}
	return answer, err
}

// isOutdated lets runs that wait for a source notice a new rate limit or key.
func (q *Queue) isOutdated(ctx context.Context, config *source.Config) bool {
	latest, err := q.Catalog.Source(ctx, config.Name)
	return err == nil && !reflect.DeepEqual(latest, config)
}
