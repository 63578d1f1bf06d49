package catalog

import (
	"context"
	"fmt"
	"runtime/debug"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"
)

// cache keeps the values last used.
type cache[T any] struct {
	values   *lru.Cache[string, T]
	building singleflight.Group
}

func newCache[T any](size int) *cache[T] {
	values, _ := lru.New[string, T](size) // fails only for a size below one
	return &cache[T]{values: values}
}

func (c *cache[T]) get(ctx context.Context, key string, build func(context.Context) (T, error)) (T, error) {
	if value, ok := c.values.Get(key); ok {
		return value, nil
	}
	return buildOnce(ctx, &c.building, key, func(ctx context.Context) (T, error) {
		value, err := build(ctx)
		if err == nil {
			c.values.Add(key, value)
		}
		return value, err
	})
}

// buildOnce builds a value once however many callers want it.
// A build that fails or panics leaves nothing behind, so the next caller tries again.
func buildOnce[T any](
	ctx context.Context, building *singleflight.Group, key string, build func(context.Context) (T, error),
) (value T, err error) {
	built := building.DoChan(key, func() (_ any, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("loading %s panicked: %v\n%s", key, cause, debug.Stack())
			}
		}()
		return build(context.WithoutCancel(ctx)) // others wait on it, so the first caller's leaving must not end it
	})
	select {
	case result := <-built:
		value, _ = result.Val.(T)
		return value, result.Err
	case <-ctx.Done():
		return value, context.Cause(ctx)
	}
}
