package upgrade

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/assay-engine/assay/internal/pause"
)

// The lock lapses soon after its holder is killed, and is renewed until then.
const (
	lockKey   = "assay:{control}:upgrading"
	lockLease = 6 * time.Second
)

// takeLock takes or renews the lock, and gives 1, unless another holds it.
var takeLock = redis.NewScript(`
local holder = redis.call("GET", KEYS[1])
if holder and holder ~= ARGV[1] then return 0 end
redis.call("SET", KEYS[1], ARGV[1], "PX", ARGV[2])
return 1`)

// locked lets processes that start together take turns, so that one upgrades and the others find it done.
func (u *upgrade) locked(ctx context.Context, run func(context.Context) error) error {
	holder := rand.Text()
	take := func(lease time.Duration) (bool, error) {
		return takeLock.Run(ctx, u.old.redis, []string{lockKey}, holder, lease.Milliseconds()).Bool()
	}
	for waited := false; ; waited = true {
		taken, err := take(lockLease)
		if err != nil {
			return err
		}
		if taken {
			break
		}
		if !waited {
			u.report("waiting for another process that is upgrading")
		}
		if err := pause.For(ctx, 100*time.Millisecond); err != nil {
			return err
		}
	}

	held, release := context.WithCancelCause(ctx)
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for pause.For(held, lockLease/6) == nil {
			if kept, err := take(lockLease); err == nil && !kept {
				release(errors.New("another process has taken the upgrade over"))
			}
		}
	})
	err := run(held)
	if err != nil {
		err = errors.Join(err, context.Cause(held))
	}
	release(nil)
	renewing.Wait()
	_, _ = take(time.Millisecond) // or it lapses by itself
	return err
}
