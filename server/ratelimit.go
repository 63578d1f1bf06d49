package server

import (
	"fmt"

	"github.com/gofiber/fiber/v2"

	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/fault"
)

// throttle holds a key to its rate limit, which all processes share. A key without one costs no round trip.
func (s *Server) throttle(c *fiber.Ctx, who auth.Identity) error {
	limit := who.RateLimit
	if limit == nil {
		return nil
	}
	// A changed limit has a new bucket, and so owes nothing for what the old one allowed.
	bucket := fmt.Sprintf("key:%s:%g:%d", who.Key, limit.PerSecond, limit.Burst)
	wait, err := s.store.TakeToken(c.UserContext(), bucket, limit.PerSecond, limit.Burst)
	if err != nil || wait == 0 {
		return err
	}
	message := fmt.Sprintf("the key %q is over its rate limit of %g requests a second, in bursts of %d", who.Key,
		limit.PerSecond, limit.Burst)
	return &fault.Error{Kind: fault.Throttled, Message: message, RetryAfter: wait}
}
