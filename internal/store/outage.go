package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/assay-engine/assay/internal/fault"
)

// IsOutage reports whether err means that Redis or the database cannot serve just now, so that trying later may work.
func IsOutage(err error) bool {
	if _, ok := errors.AsType[net.Error](err); ok || fault.Unavailable.Is(err) {
		return true
	}
	for _, cause := range []error{io.EOF, io.ErrUnexpectedEOF, redis.ErrPoolTimeout, redis.ErrClosed} {
		if errors.Is(err, cause) {
			return true
		}
	}
	reply, ok := errors.AsType[redis.Error](err)
	if !ok {
		return false
	}
	code, _, _ := strings.Cut(reply.Error(), " ")
	switch code {
	case "LOADING", "OOM", "READONLY", "CLUSTERDOWN", "MASTERDOWN", "TRYAGAIN", "MOVED", "ASK",
		"MISCONF", "NOREPLICAS", "BUSY", "UNBLOCKED":
		return true
	}
	return redis.IsMaxClientsError(err)
}

var (
	// ErrUnreachable is the outage of a Redis that is known to give no answer.
	ErrUnreachable = fault.Outage("Redis is not answering")
	// ErrUnavailable marks the error of a command that met an outage, since a broken connection does not say whose it was.
	ErrUnavailable = fault.Outage("Redis is not available")
)

// FalteredSince reports whether Redis has failed or stalled this process since then.
func (s *Store) FalteredSince(t time.Time) bool { return s.health.falteredAt.Load() >= t.UnixNano() }

// probing marks the context of the one caller that is let through to a Redis that is down.
type probing struct{}

// send stands before every command. It spares callers the wait for a Redis known to be down,
// and bounds the client's retries, each of which has a timeout of its own.
func (h *health) send(ctx context.Context, send func(context.Context) error) error {
	started := time.Now()
	if down := h.state.Load().down; down != nil && ctx.Value(probing{}) == nil {
		h.falteredAt.Store(started.UnixNano())
		return down
	}
	bounded, cancel := context.WithTimeout(ctx, ioTimeout)
	defer cancel()
	err := send(bounded)

	const hiccup, stall = 100 * time.Millisecond, time.Second
	took := time.Since(started)
	if took > stall || err != nil && IsOutage(err) && (took > hiccup || !errors.Is(ctx.Err(), context.DeadlineExceeded)) {
		h.falteredAt.Store(time.Now().UnixNano())
	}
	if err != nil && IsOutage(err) && !fault.Unavailable.Is(err) {
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return err
}

func (h *health) DialHook(next redis.DialHook) redis.DialHook { return next }

func (h *health) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, command redis.Cmder) error {
		return h.send(ctx, func(ctx context.Context) error { return next(ctx, command) })
	}
}

func (h *health) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, commands []redis.Cmder) error {
		return h.send(ctx, func(ctx context.Context) error { return next(ctx, commands) })
	}
}
