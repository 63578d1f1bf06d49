package pause

import (
	"context"
	"sync"
	"time"
)

// Signal tells whoever is listening that something has happened in this process.
type Signal struct {
	mu      sync.Mutex
	channel chan struct{}
}

// Next is closed by the next Raise.
func (s *Signal) Next() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.channel == nil {
		s.channel = make(chan struct{})
	}
	return s.channel
}

// Raise wakes all who are listening.
func (s *Signal) Raise() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.channel != nil {
		close(s.channel)
		s.channel = nil
	}
}

// Until pauses until a channel is closed, a time has passed or ctx ends.
func Until(ctx context.Context, closed <-chan struct{}, longest time.Duration) {
	select {
	case <-closed:
	case <-time.After(longest):
	case <-ctx.Done():
	}
}
