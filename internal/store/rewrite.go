package store

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/assay-engine/assay/internal/pause"
)

const rewritePoll = 50 * time.Millisecond

// RewriteFiles has every master write its append-only file anew, which removes the old one and with it all that has
// been deleted, and clear its SLOWLOG, which keeps the start of slow commands' arguments. It reports whether they
// all rewrote, and notes every copy that may remain.
func (s *Store) RewriteFiles(ctx context.Context) (rewritten bool, notes []string, err error) {
	masters, err := s.Masters(ctx)
	if err != nil {
		return false, nil, err
	}
	rewritten = true
	for _, master := range masters {
		note := func(text string) { notes = append(notes, "Redis at "+master.Address+" "+text) }
		if master.Info["aof_enabled"] != "1" {
			rewritten = false
			note("keeps no append-only file: whatever it keeps instead may still hold the data")
		} else if err := master.rewrite(ctx); isRefusal(err) {
			rewritten = false
			note("does not allow BGREWRITEAOF: its append-only file holds the data until it is next rewritten")
		} else if err != nil {
			return false, nil, err
		}
		if master.Setting(ctx, "save") != "" || master.Number("rdb_saves") > 0 {
			note("saves snapshots: the last one may hold the data until the next BGSAVE")
		}
		if master.Number("connected_slaves") > 0 {
			note("has replicas: run BGREWRITEAOF and SLOWLOG RESET on each")
		}
		if master.Setting(ctx, "slowlog-max-len") == "0" {
			continue
		}
		if err := master.client.Do(ctx, "SLOWLOG", "RESET").Err(); isRefusal(err) {
			note("does not allow SLOWLOG RESET: its SLOWLOG may hold names until you run that")
		} else if err != nil {
			return false, nil, err
		}
	}
	return rewritten, notes, nil
}

func isRefusal(err error) bool {
	reply, ok := errors.AsType[redis.Error](err)
	return ok && !IsOutage(err) && !strings.Contains(reply.Error(), "background")
}

func (m Master) rewrite(ctx context.Context) error {
	// One that is under way began too early.
	if _, err := m.awaitRewrite(ctx); err != nil {
		return err
	}
	err := m.client.BgRewriteAOF(ctx).Err()
	if err != nil && !strings.Contains(err.Error(), "already in progress") {
		return err
	}
	switch info, err := m.awaitRewrite(ctx); {
	case err != nil:
		return err
	case !strings.Contains(info, "run_id:"+m.Info["run_id"]) && m.Info["run_id"] != "":
		return fmt.Errorf("the Redis at %s restarted while it rewrote its append-only file", m.Address)
	case strings.Contains(info, "aof_last_bgrewrite_status:err"):
		return fmt.Errorf("the Redis at %s failed to rewrite its append-only file", m.Address)
	}
	return nil
}

// awaitRewrite gives the first INFO that shows none.
func (m Master) awaitRewrite(ctx context.Context) (string, error) {
	for {
		info, err := m.client.Info(ctx).Result()
		if err != nil || !strings.Contains(info, "aof_rewrite_in_progress:1") &&
			!strings.Contains(info, "aof_rewrite_scheduled:1") {
			return info, err
		}
		if err := pause.For(ctx, rewritePoll); err != nil {
			return "", err
		}
	}
}
