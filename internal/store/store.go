package store

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"sync"

	"github.com/redis/go-redis/v9"
)

// Format numbers the layout of keys and records. A change that an older binary would misread raises it.
const Format = 1

// Store is one process's access to Redis. It is safe for concurrent use.
type Store struct {
	redis    redis.UniversalClient
	changing sync.Mutex // changes of one process need not race each other
	address  *address
	health   health
}

// Open connects to the Redis at a URL, which [Connect] describes, and refuses data of a newer format.
func Open(ctx context.Context, url string) (*Store, error) {
	client, address, err := connect(ctx, url)
	if err != nil {
		return nil, err
	}
	s := &Store{redis: client, address: address}
	s.health.state.Store(new(state))
	client.AddHook(&s.health)
	found, err := s.probe(ctx)
	if err == nil {
		s.health.state.Store(found)
		err = s.checkFormat(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, client.Close())
	}
	return s, nil
}

// Close ends the connections.
func (s *Store) Close() error { return s.redis.Close() }

func (s *Store) checkFormat(ctx context.Context) error {
	stored := s.redis.Get(ctx, formatKey())
	switch format, err := stored.Int(); {
	case stored.Val() == unfinishedRestore:
		return errors.New(unfinishedRestore)
	case errors.Is(err, redis.Nil):
		return s.redis.SetNX(ctx, formatKey(), Format, 0).Err()
	case err == nil && format > Format:
		return fmt.Errorf("this Redis holds data of format %d, and this binary reads up to format %d: upgrade Assay", format, Format)
	default:
		return err
	}
}

//go:embed lua
var luaFiles embed.FS

// script joins files of the lua folder into one transition, behind the functions that all of them share.
func script(parts ...string) *redis.Script {
	var text []byte
	for _, part := range append([]string{"shared"}, parts...) {
		text = append(text, must(luaFiles.ReadFile("lua/"+part+".lua"))...)
	}
	return redis.NewScript(string(text))
}

// invocation collects the keys and arguments of a script in the order in which it takes them.
type invocation struct {
	keys []string
	args []any
}

func (in *invocation) key(keys ...string) { in.keys = append(in.keys, keys...) }
func (in *invocation) arg(args ...any)    { in.args = append(in.args, args...) }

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
