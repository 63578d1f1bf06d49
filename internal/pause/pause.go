// Package pause waits for a time or a [Signal], in a way that a context can cut short.
package pause

import (
	"context"
	"time"
)

// For pauses, and gives ctx's error if that ends first.
func For(ctx context.Context, length time.Duration) error {
	select {
	case <-time.After(length):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
