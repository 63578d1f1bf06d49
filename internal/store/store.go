package store

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/assay-engine/assay/internal/fault"
)

// Format numbers the layout of keys and records. A change that an older binary would misread raises it.
const Format = 1

// Store is one process's access to Redis. It is safe for concurrent use.
type Store struct {
	redis    redis.UniversalClient
	changing sync.Mutex // changes of one process need not race each other
	health   health
}

// Open connects to the Redis at a URL, which [Connect] describes, and refuses data of a newer format.
func Open(ctx context.Context, url string) (*Store, error) {
	client, err := Connect(ctx, url)
	if err != nil {
		return nil, err
	}
	s := &Store{redis: client}
	if err := s.checkFormat(ctx); err != nil {
		return nil, errors.Join(err, client.Close())
	}
	s.probe(ctx)
	return s, nil
}

// Close ends the connections.
func (s *Store) Close() error { return s.redis.Close() }

func (s *Store) checkFormat(ctx context.Context) error {
	format, err := s.redis.Get(ctx, formatKey()).Int()
	switch {
	case errors.Is(err, redis.Nil):
		return s.redis.SetNX(ctx, formatKey(), Format, 0).Err()
	case err == nil && format > Format:
		return fmt.Errorf("this Redis holds data of format %d, and this binary reads up to format %d: upgrade Assay", format, Format)
	}
	return err
}

//go:embed lua
var luaFiles embed.FS

// script loads a transition, behind the functions that all of them share.
func script(name string) *redis.Script {
	shared, sharedErr := luaFiles.ReadFile("lua/shared.lua")
	body, bodyErr := luaFiles.ReadFile("lua/" + name + ".lua")
	if err := errors.Join(sharedErr, bodyErr); err != nil {
		panic(err)
	}
	return redis.NewScript(string(shared) + string(body))
}

// invocation collects the keys and arguments of a script in the order in which it takes them.
type invocation struct {
	keys []string
	args []any
}

func (in *invocation) key(keys ...string) { in.keys = append(in.keys, keys...) }
func (in *invocation) arg(args ...any)    { in.args = append(in.args, args...) }

const replicaPatience = 2 * time.Second

// commit runs a script whose writes someone will rely on. Where Redis has replicas, it waits until one has them.
// The client repeats a script whose reply was lost, so each must be safe to run twice.
func (s *Store) commit(ctx context.Context, script *redis.Script, in invocation) *redis.Cmd {
	if !s.health.replicated.Load() {
		return script.Run(ctx, s.redis, in.keys, in.args...)
	}
	reply := redis.NewCmd(ctx)
	master, err := s.masterOf(ctx, in.keys[0])
	if err != nil {
		reply.SetErr(err)
		return reply
	}
	// WAIT counts the writes of its own connection, hence the pipeline.
	pipe := master.Pipeline()
	reply = script.Eval(ctx, pipe, in.keys, in.args...)
	copies := pipe.Do(ctx, "WAIT", 1, replicaPatience.Milliseconds())
	if _, err := pipe.Exec(ctx); err != nil {
		reply.SetErr(err)
	} else if count, _ := copies.Int(); count < 1 {
		reply.SetErr(fault.Unavailable.Errorf("no replica of Redis confirmed the write"))
	}
	return reply
}

func (s *Store) masterOf(ctx context.Context, key string) (redis.UniversalClient, error) {
	if cluster, ok := s.redis.(*redis.ClusterClient); ok {
		return cluster.MasterForKey(ctx, key)
	}
	return s.redis, nil
}

// eachShard sends one command for each evaluation shard in one round trip, and gives them in order of shard.
func eachShard[C redis.Cmder](ctx context.Context, s *Store, command func(redis.Pipeliner, Shard) C) ([Shards]C, error) {
	var commands [Shards]C
	pipe := s.redis.Pipeline()
	for shard := range Shard(Shards) {
		commands[shard] = command(pipe, shard)
	}
	_, err := pipe.Exec(ctx)
	return commands, err
}
