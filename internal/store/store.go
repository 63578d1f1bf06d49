package store

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"strconv"

	"github.com/redis/go-redis/v9"

	"github.com/assay-engine/assay/internal/record"
)

// Format numbers the layout of keys. A change that an older binary would misread raises it.
const Format = 2

// Store is one process's access to Redis. It is safe for concurrent use.
type Store struct {
	redis   redis.UniversalClient
	address *address
	health  health
	files   knownFiles
}

// Open connects to the Redis at a URL, which [Connect] describes, and refuses data of a newer format.
func Open(ctx context.Context, url string) (*Store, error) {
	s, err := Unchecked(ctx, url)
	if err != nil {
		return nil, err
	}
	if err := s.checkFormat(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close ends the connections.
func (s *Store) Close() error { return s.redis.Close() }

func (s *Store) checkFormat(ctx context.Context) error {
	stored, err := s.StoredFormat(ctx)
	if err != nil {
		return err
	}
	switch format, notNumber := strconv.Atoi(stored); {
	case stored == "":
		return s.redis.SetNX(ctx, formatKey(), Format, 0).Err()
	case notNumber != nil:
		return errors.New(stored)
	case format > Format:
		return fmt.Errorf("this Redis holds data of format %d, and this binary reads up to format %d: upgrade Assay",
			format, Format)
	case format < Format:
		return errors.New("this Redis holds data of an earlier release: run assay upgrade")
	}
	return nil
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
func eachShard[C redis.Cmder](
	ctx context.Context, s *Store, command func(redis.Pipeliner, record.Shard) C,
) ([record.Shards]C, error) {
	var commands [record.Shards]C
	pipe := s.redis.Pipeline()
	for shard := range record.Shard(record.Shards) {
		commands[shard] = command(pipe, shard)
	}
	_, err := pipe.Exec(ctx)
	return commands, err
}

// valueOf reads an MGET of one key. Unlike GET, that does not fail a pipeline if the key is missing.
func valueOf(reply *redis.SliceCmd) (value string) {
	if values := reply.Val(); len(values) > 0 {
		value, _ = values[0].(string)
	}
	return value
}
