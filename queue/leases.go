package queue

import (
	"context"
	"log/slog"
	"sync"

	"github.com/assay-engine/assay/internal/pause"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
)

// leases renews the leases that this process holds, with one write for each shard.
type leases struct {
	store *store.Store
	log   *slog.Logger

	mu   sync.Mutex
	held map[store.Holding]context.CancelFunc
}

func newLeases(s *store.Store, log *slog.Logger) *leases {
	return &leases{store: s, log: log, held: map[store.Holding]context.CancelFunc{}}
}

// hold renews a lease until release is called. The context ends if the lease is lost.
func (l *leases) hold(ctx context.Context, holding store.Holding) (leased context.Context, release func()) {
	leased, cancel := context.WithCancel(ctx)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.held[holding] = cancel
	return leased, func() { l.drop(holding) }
}

func (l *leases) drop(holding store.Holding) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if cancel, ok := l.held[holding]; ok {
		cancel()
		delete(l.held, holding)
	}
}

func (l *leases) renew(ctx context.Context) {
	for pause.For(ctx, store.Lease/4) == nil {
		for _, holdings := range l.byShard() {
			kept, err := l.store.RenewLeases(ctx, holdings)
			if err != nil && ctx.Err() == nil && !store.IsOutage(err) {
				l.log.Warn("could not renew leases", "error", err)
			}
			for i := range kept {
				if !kept[i] {
					l.drop(holdings[i])
				}
			}
		}
	}
}

func (l *leases) byShard() map[record.Shard][]store.Holding {
	l.mu.Lock()
	defer l.mu.Unlock()
	groups := map[record.Shard][]store.Holding{}
	for holding := range l.held {
		groups[holding.Shard] = append(groups[holding.Shard], holding)
	}
	return groups
}
