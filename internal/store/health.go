package store

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/assay-engine/assay/internal/fault"
)

const (
	probeInterval = 250 * time.Millisecond

	// fullShare of Redis's memory cap closes the door, which leaves the rest for accepted work to finish in.
	fullShare = 0.75
)

type health struct {
	refusal    atomic.Pointer[fault.Error] // nil while new work is welcome
	replicated atomic.Bool                 // stays set, because a master that lost its replicas may be about to be replaced
}

// Ready gives the reason to refuse new work, if there is one, without asking Redis.
func (s *Store) Ready() error {
	if refusal := s.health.refusal.Load(); refusal != nil {
		return refusal
	}
	return nil
}

// Watch keeps [Store.Ready] current until ctx ends.
func (s *Store) Watch(ctx context.Context) {
	ticks := time.Tick(probeInterval)
	for {
		select {
		case <-ticks:
			s.probe(ctx)
		case <-ctx.Done():
			return
		}
	}
}

func (s *Store) probe(ctx context.Context) {
	masters, err := s.Masters(ctx)
	var reason string
	if err != nil {
		reason = "Redis is not answering"
	}
	for _, master := range masters {
		if master.Number("connected_slaves") > 0 {
			s.health.replicated.Store(true)
		}
		if limit := master.Number("maxmemory"); limit > 0 && master.Number("used_memory") > fullShare*limit {
			reason = "Redis is nearly full"
		}
		if master["loading"] == "1" {
			reason = "Redis is loading its data"
		}
	}
	if reason == "" {
		s.health.refusal.Store(nil)
		return
	}
	s.health.refusal.Store(&fault.Error{Kind: fault.Unavailable, Message: reason, RetryAfter: time.Second})
}

// Info is the fields of one server's INFO.
type Info map[string]string

// Number gives 0 for a field that is absent.
func (i Info) Number(field string) float64 {
	number, _ := strconv.ParseFloat(i[field], 64)
	return number
}

// Masters gives the INFO of every master.
func (s *Store) Masters(ctx context.Context) ([]Info, error) {
	var masters []Info
	var mu sync.Mutex
	err := s.eachMaster(ctx, func(ctx context.Context, master *redis.Client) error {
		text, err := master.Info(ctx).Result()
		info := Info{}
		for line := range strings.Lines(text) {
			if field, value, ok := strings.Cut(strings.TrimSpace(line), ":"); ok {
				info[field] = value
			}
		}
		mu.Lock()
		defer mu.Unlock()
		masters = append(masters, info)
		return err
	})
	return masters, err
}

// eachMaster may call visit concurrently.
func (s *Store) eachMaster(ctx context.Context, visit func(context.Context, *redis.Client) error) error {
	if cluster, ok := s.redis.(*redis.ClusterClient); ok {
		return cluster.ForEachMaster(ctx, visit)
	}
	return visit(ctx, s.redis.(*redis.Client))
}

// CheckDurable refuses a Redis that could drop what it has acknowledged, and names the setting.
// It reads INFO, because managed services hide CONFIG.
func (s *Store) CheckDurable(ctx context.Context) error {
	masters, err := s.Masters(ctx)
	if err != nil {
		return err
	}
	for _, master := range masters {
		var faults []error
		if policy := master["maxmemory_policy"]; policy != "noeviction" {
			faults = append(faults, fmt.Errorf("this Redis would drop decisions when full: set maxmemory-policy to noeviction (it is %q)", policy))
		}
		if master["aof_enabled"] != "1" {
			faults = append(faults, errors.New("this Redis would lose decisions in a crash: set appendonly to yes"))
		}
		if faults != nil {
			return errors.Join(faults...)
		}
	}
	return nil
}
