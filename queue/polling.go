package queue

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/assay-engine/assay/internal/pause"
	"github.com/assay-engine/assay/internal/store"
)

// Asynq finds tasks only by polling, at one fixed rate. A rate that is quick enough takes a tenth of a small processor,
// so workers that have heard of no task for a while wait between polls, and whoever sends one rings a bell.
const (
	awakeFor        = time.Second
	longestIdleWait = 250 * time.Millisecond // which is all that a lost ring costs
)

// polling is a hook on Asynq's connection to Redis.
type polling struct {
	client   redis.UniversalClient
	idleWait time.Duration

	woken           pause.Signal
	wokenAt, rungAt atomic.Int64 // in Unix milliseconds
}

func newPolling(client redis.UniversalClient, idleWait time.Duration) *polling {
	p := &polling{client: client, idleWait: idleWait}
	client.AddHook(p)
	return p
}

// ring wakes the workers of every process, unless an earlier ring still keeps them awake.
func (p *polling) ring(ctx context.Context) {
	now, last := time.Now().UnixMilli(), p.rungAt.Load()
	if now-last > awakeFor.Milliseconds()/2 && p.rungAt.CompareAndSwap(last, now) {
		p.client.Publish(ctx, store.TasksChannel, "")
	}
}

// listen hears the bell until ctx ends.
func (p *polling) listen(ctx context.Context) {
	subscription := p.client.Subscribe(ctx, store.TasksChannel)
	defer subscription.Close()
	for rings := subscription.Channel(); ctx.Err() == nil; p.wake() {
		select {
		case <-rings:
		case <-ctx.Done():
		}
	}
}

func (p *polling) wake() {
	p.wokenAt.Store(time.Now().UnixMilli())
	p.woken.Raise()
}

func (p *polling) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, command redis.Cmder) error {
		err := next(ctx, command)
		// Of the scripts that Asynq runs for us, only the one that dequeues gives nil.
		if errors.Is(err, redis.Nil) && strings.HasPrefix(command.Name(), "eval") && p.waitForBell() {
			err = next(ctx, command)
		}
		if err != nil && store.IsOutage(err) {
			_ = pause.For(ctx, 100*time.Millisecond) // or the dequeue loop would spin
		}
		return err
	}
}

// waitForBell gives false if it did not wait, or if nothing woke it.
func (p *polling) waitForBell() bool {
	woken := p.woken.Next()
	if time.Since(time.UnixMilli(p.wokenAt.Load())) < awakeFor {
		return false
	}
	select {
	case <-woken:
		return true
	case <-time.After(p.idleWait):
		return false
	}
}

func (*polling) DialHook(next redis.DialHook) redis.DialHook { return next }

func (*polling) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}
