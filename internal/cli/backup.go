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

// backupFlags names the file, and the Redis as serve takes it.
type backupFlags struct {
	File    string `arg:"" help:"The backup."`
	Redis   string `env:"ASSAY_REDIS" placeholder:"URL" help:"The Redis, if it is not Assay's own."`
	DataDir string `env:"ASSAY_DATA_DIR" default:"assay-data" help:"Where Assay's own Redis keeps its data."`
}

// withRedis gives use the URL of the Redis, which start finds or starts if it is Assay's own.
func (f backupFlags) withRedis(ctx context.Context, start func(context.Context, string, *slog.Logger) (*redisd.Server, error), use func(url string) error) error {
	log := Settings{LogLevel: slog.LevelWarn}.logger()
	if f.Redis != "" {
		return use(f.Redis)
	}
	own, err := start(ctx, f.DataDir, log)
	if err != nil {
		return err
	}
	return errors.Join(use(own.URL()), own.Stop())
}

type backupCommand struct{ backupFlags }

func (c *backupCommand) Run(ctx context.Context) error {
	return c.withRedis(ctx, redisd.Reach, func(url string) error {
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
	return errors.Join(c.withRedis(ctx, redisd.Start, func(url string) error {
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
