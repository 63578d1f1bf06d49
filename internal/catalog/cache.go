package catalog

import (
	"context"
	"fmt"
	"runtime/debug"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"
)

// cache keeps the values last used, and builds a missing one once however many callers want it.
// A build that fails or panics leaves nothing behind, so the next caller tries again.
type cache[T any] struct {
	values   *lru.Cache[string, T]
	building singleflight.Group
}

func newCache[T any](size int) *cache[T] {
	values, _ := lru.New[string, T](size) // fails only for a size below one
	return &cache[T]{values: values}
}

func (c *cache[T]) get(ctx context.Context, key string, build func(context.Context) (T, error)) (value T, err error) {
	if value, ok := c.values.Get(key); ok {
		return value, nil
	}
	// Others wait on this build, so the first caller's leaving must not end it.
	built := c.building.DoChan(key, func() (any, error) { return c.fill(context.WithoutCancel(ctx), key, build) })
	select {
	case result := <-built:
		return result.Val.(T), result.Err
	case <-ctx.Done():
		return value, context.Cause(ctx)
	}
}

func (c *cache[T]) fill(ctx context.Context, key string, build func(context.Context) (T, error)) (value T, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("loading %s panicked: %v\n%s", key, cause, debug.Stack())
		}
	}()
	if value, err = build(ctx); err == nil {
		c.values.Add(key, value)
	}
	return value, err
}
