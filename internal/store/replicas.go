package store

import (
	"context"
	"maps"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/record"
)

const replicaPatience = 2 * time.Second

var errNoReplica = fault.Outage("no replica of Redis confirms writes")

// replicated holds the masters whose writes must reach a replica: by address, the id of their line of replication.
type replicated map[string]string

func (r replicated) awaits(address string) bool {
	_, listed := r[address]
	return listed
}

// next keeps a master that has lost its replicas, because one of them may be about to replace it.
// It lets go of one that has itself been promoted, which has no rival until a replica joins it.
func (r replicated) next(masters []Master, replicaWait string) replicated {
	next := replicated{}
	maps.Copy(next, r)
	for _, master := range masters {
		line := master.Info["master_replid"]
		switch {
		case replicaWait == waitNever:
		case replicaWait == waitAlways, master.Replicas() > 0:
			next[master.Address] = line
		case master.Info["master_replid2"] == r[master.Address]:
			delete(next, master.Address)
		}
	}
	return next
}

// commit runs a script whose writes someone will rely on. Where Redis has replicas, it waits until one has them.
// The client repeats a script whose reply was lost, so each must be safe to run twice.
func (s *Store) commit(ctx context.Context, script *redis.Script, in invocation) *redis.Cmd {
	replicated := s.health.state.Load().replicated
	if len(replicated) == 0 {
		return script.Run(ctx, s.redis, in.keys, in.args...)
	}
	reply := redis.NewCmd(ctx)
	err := s.health.send(ctx, func(ctx context.Context) error {
		master, err := s.masterOf(ctx, in.keys[0])
		if err != nil {
			return err
		}
		if !replicated.awaits(master.Options().Addr) {
			reply = script.Run(ctx, s.redis, in.keys, in.args...)
			return reply.Err()
		}
		// WAIT counts the writes of its own connection, hence the pipeline. A script that is repeated writes nothing,
		// and then only the mark makes WAIT cover its first run.
		pipe := master.Pipeline()
		reply = script.Eval(ctx, pipe, in.keys, in.args...)
		pipe.Set(ctx, awaitedKey(in.keys[0]), "", time.Minute)
		copies := pipe.Do(ctx, "WAIT", 1, replicaPatience.Milliseconds())
		_, err = pipe.Exec(ctx)
		if count, waitErr := copies.Int(); waitErr == nil && count < 1 {
			return errNoReplica
		}
		return err
	})
	reply.SetErr(err)
	return reply
}

var nothingScript = script("nothing")

// Confirm returns once whatever has been read from a shard would survive a promotion.
func (s *Store) Confirm(ctx context.Context, shard record.Shard) error {
	if len(s.health.state.Load().replicated) == 0 {
		return nil
	}
	return s.commit(ctx, nothingScript, invocation{keys: []string{recordsKey(shard)}}).Err()
}

func (s *Store) masterOf(ctx context.Context, key string) (*redis.Client, error) {
	if cluster, ok := s.redis.(*redis.ClusterClient); ok {
		return cluster.MasterForKey(ctx, key)
	}
	return s.redis.(*redis.Client), nil
}
