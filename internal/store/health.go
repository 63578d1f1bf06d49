package store

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"math"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/pause"
)

const (
	probeInterval = 250 * time.Millisecond
	probeTimeout  = 2 * time.Second

	// fullShare of Redis's capacity closes the door, which leaves the rest for accepted work to finish in.
	fullShare = 0.75

	// evaluationBytes is set aside for each evaluation that INFO does not yet show at its finished size.
	evaluationBytes = 2 << 10
)

var (
	errLoading   = fault.Outage("Redis is loading its data")
	errFull      = fault.Outage("Redis is nearly full")
	errNotMaster = fault.Outage("Redis is a replica, and takes no writes")
)

// health is what this process knows of Redis without asking.
type health struct {
	state      atomic.Pointer[state]
	falteredAt atomic.Int64 // Unix nanoseconds
}

// state is what one probe found.
type state struct {
	down     *fault.Error // why nothing can be served
	refusal  *fault.Error // why no new work is taken, though the rest is served
	fullness float64
	room     atomic.Int64 // how many more evaluations fit
	scarce   *fault.Error // what runs out when they have come
	masters  []Master
	replicated
}

func (s *state) reason() error {
	if s.refusal == errDiskFull { // which may be why Redis is down
		return s.refusal
	}
	if reason := cmp.Or(s.down, s.refusal); reason != nil {
		return reason
	}
	return nil
}

// Ready gives the reason to refuse new work, if there is one, without asking Redis.
func (s *Store) Ready() error {
	state := s.health.state.Load()
	if err := state.reason(); err != nil || state.room.Load() > 0 {
		return err
	}
	return cmp.Or(state.scarce, errFull)
}

// Occupy notes a new evaluation, so that a burst cannot fill Redis between two probes.
func (s *Store) Occupy() { s.health.state.Load().room.Add(-1) }

// Fullness is that of the fullest master, where 1 is the point at which new work is refused.
func (s *Store) Fullness() float64 { return s.health.state.Load().fullness }

// Watch keeps [Store.Ready] current, and logs its changes, until ctx ends.
func (s *Store) Watch(ctx context.Context, log *slog.Logger) {
	for before := error(nil); pause.For(ctx, probeInterval) == nil; {
		next, cause := s.probe(context.WithoutCancel(ctx))
		if next.down == nil {
			next.refusal = cmp.Or(next.refusal, s.tend(context.WithValue(ctx, probing{}, true), next.masters))
		}
		s.health.state.Store(next)
		switch reason := next.reason(); {
		case errors.Is(reason, before):
		case reason == nil:
			log.Info("taking new work again")
		default:
			log.Warn("refusing new work", "reason", reason, "cause", cause)
		}
		before = next.reason()
	}
}

// probe gives a state even with an error, which is then the private cause of its being down.
func (s *Store) probe(ctx context.Context) (*state, error) {
	ctx, cancel := context.WithTimeout(context.WithValue(ctx, probing{}, true), probeTimeout)
	defer cancel()
	next := &state{replicated: s.health.state.Load().replicated}
	masters, err := s.Masters(ctx)
	if err == nil {
		next.judge(masters, s.address.replicaWait)
		err = s.measure(ctx, next, masters)
	} else if spare, seen := s.files.spare(); seen && spare < 0 {
		next.refusal = errDiskFull
	}
	if redis.IsLoadingError(err) {
		next.down = errLoading
	} else if err != nil {
		next.down = cmp.Or(next.down, ErrUnreachable)
	}
	return next, err
}

func (s *state) judge(masters []Master, replicaWait string) {
	s.masters, s.replicated = masters, s.next(masters, replicaWait)
	for _, master := range masters {
		switch {
		case master.Info["loading"] == "1":
			s.down = errLoading
		case master.Info["role"] == "slave":
			s.refusal = errNotMaster
		case master.Info["aof_last_write_status"] == "err":
			s.refusal = errNoDisk
		case s.awaits(master.Address) && master.Replicas() == 0:
			s.refusal = errNoReplica
		}
	}
}

// measure finds how much room is left once the backlog has finished.
func (s *Store) measure(ctx context.Context, next *state, masters []Master) error {
	backlog, err := s.Backlog(ctx)
	count, room := float64(len(masters)), float64(math.MaxInt32)
	for _, master := range masters {
		s.files.get(ctx, master)
		if allowed := fullShare * master.Capacity(); allowed > 0 {
			needed := master.Number("used_memory") + float64(backlog)*evaluationBytes/count
			next.fullness, room = max(next.fullness, needed/allowed), min(room, count*(allowed-needed)/evaluationBytes)
		}
	}
	next.scarce = errFull
	if spare, seen := s.files.spare(); seen && float64(spare/evaluationDiskBytes-backlog) < room {
		room, next.scarce = float64(spare/evaluationDiskBytes-backlog), errDiskFull
	}
	if next.room.Store(int64(room)); room < 1 {
		next.refusal = next.scarce
	}
	return err
}
