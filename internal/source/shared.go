package source

import (
	"context"
	"time"
)

// Shared is the state that all workers have in common.
type Shared interface {
	CachedAnswer(ctx context.Context, source, hash string) (answer []byte, found bool, err error)
	CacheAnswer(ctx context.Context, source, hash string, answer []byte, ttl time.Duration) error

	// ClaimQuestion lets one of the workers that ask at the same moment make the call. The others poll the cache.
	ClaimQuestion(ctx context.Context, source, hash string, ttl time.Duration) (claimed bool, err error)
	ReleaseQuestion(ctx context.Context, source, hash string) error

	// TakeToken gives 0 if it took a token. Otherwise it takes nothing, and gives the time until one is free.
	TakeToken(ctx context.Context, bucket string, perSecond float64, burst int) (wait time.Duration, err error)
	// BucketFullIn is 0 for a bucket that is full.
	BucketFullIn(ctx context.Context, bucket string) (time.Duration, error)

	// Mark sets a mark that lapses after a time, unless one of that name lasts longer.
	Mark(ctx context.Context, name string, ttl time.Duration) error
	// MarksLeft gives how long each mark has left, or 0 if it is not set.
	MarksLeft(ctx context.Context, names ...string) ([]time.Duration, error)
}
