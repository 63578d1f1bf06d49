package catalog

import (
	"context"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"
)

// cache keeps the values last used, and builds a missing one once however many callers want it.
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
	built, err, _ := c.building.Do(key, func() (any, error) {
		// Others wait on this build, so the first caller's leaving must not end it.
		value, err := build(context.WithoutCancel(ctx))
		if err == nil {
			c.values.Add(key, value)
		}
		return value, err
	})
	return built.(T), err
}
