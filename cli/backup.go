package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/assay-engine/assay/internal/backup"
	"github.com/assay-engine/assay/internal/redisd"
	"github.com/assay-engine/assay/internal/store"
	"github.com/assay-engine/assay/queue"
)

// backupFlags names the file and the Redis.
type backupFlags struct {
	File string `arg:"" help:"The backup."`
	redisFlags
}

type backupCommand struct{ backupFlags }

func (c *backupCommand) Run(ctx context.Context) error {
	return c.withRedis(ctx, redisd.Reach, newLogger(slog.LevelWarn), func(url string) error {
		stored, err := store.Open(ctx, url)
		if err != nil {
			return err
		}
		contents, err := backup.Write(ctx, stored, c.File)
		if err == nil {
			fmt.Printf("Saved %s to %s.\n", describeContents(contents), c.File)
		}
		return errors.Join(err, stored.Close())
	})
}

type restoreCommand struct{ backupFlags }

func (c *restoreCommand) Run(ctx context.Context) error {
	file, err := backup.Open(c.File)
	if err != nil {
		return err
	}
	return errors.Join(c.withRedis(ctx, redisd.Start, newLogger(slog.LevelWarn), func(url string) error {
		contents, err := store.Restore(ctx, url, store.Restoration{Format: file.StoreFormat, Chunks: file.Chunks, Jobs: queue.JobsToResume})
		if err == nil {
			fmt.Printf("Restored %s.\nRepeat any erasure that was asked for since the backup.\n", describeContents(contents))
		}
		return err
	}), file.Close())
}

func describeContents(c store.Contents) string {
	return fmt.Sprintf("%d evaluations (%d unfinished) and the audit log up to entry %d", c.Evaluations, c.Open, c.Audit.Number)
}
