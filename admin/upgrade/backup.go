package upgrade

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/assay-engine/assay/internal/backup"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/store"
)

// chunk is a part of one key, as a backup of format 1 holds it. Each row is one member, as its command takes it.
type chunk struct {
	Key  string
	Type string
	Rows [][]string
}

var commands = map[string]string{
	"string": "SET", "hash": "HSET", "evaluations": "HSET", "zset": "ZADD", "set": "SADD", "list": "RPUSH",
	"stream": "XADD",
}

// Restore loads a backup of format 1 into an empty Redis, which must have room for all of it, and upgrades that.
func Restore(
	ctx context.Context, file *backup.File, s *store.Store, d *db.DB, report Reporter,
) (backup.Contents, error) {
	if err := backup.Claim(ctx, s, d, schema); err != nil {
		return backup.Contents{}, err
	}
	lengths := map[string]int64{}
	if err := backup.Each(file, func(next chunk) error { return next.write(ctx, s.Client(), lengths) }); err != nil {
		return backup.Contents{}, fmt.Errorf("the restore stopped, so empty Redis and restore again: %w", err)
	}
	if err := s.SetFormat(ctx, "1"); err != nil {
		return backup.Contents{}, err
	}
	if err := Run(ctx, s, d, report); err != nil {
		return backup.Contents{}, err
	}
	open, err := s.Backlog(ctx)
	if err != nil {
		return backup.Contents{}, err
	}
	return backup.ContentsOf(ctx, d, int(open))
}

// write keeps in lengths how long each list should be.
func (c chunk) write(ctx context.Context, client redis.Cmdable, lengths map[string]int64) error {
	command, known := commands[c.Type]
	if !known {
		return errors.New("the backup holds a key of the unknown type " + c.Type)
	}
	atOnce := rowsAtOnce
	if c.Type == "stream" {
		atOnce = 1
	}
	pipe := client.Pipeline()
	var last *redis.Cmd
	for rows := range slices.Chunk(c.Rows, atOnce) {
		args := []any{command, c.Key}
		for _, text := range slices.Concat(rows...) {
			args = append(args, text)
		}
		last = pipe.Do(ctx, args...)
	}
	if _, err := pipe.Exec(ctx); err != nil || c.Type != "list" || last == nil {
		return err
	}
	// The client repeats a command whose reply was lost, which only a list takes without complaint and twice.
	if lengths[c.Key] += int64(len(c.Rows)); last.Val() != lengths[c.Key] {
		return errors.New("a write was lost or repeated")
	}
	return nil
}
