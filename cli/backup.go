package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/assay-engine/assay/admin/upgrade"
	"github.com/assay-engine/assay/internal/backup"
	"github.com/assay-engine/assay/internal/redisd"
	"github.com/assay-engine/assay/queue"
)

// backupFlags names the file and the stores.
type backupFlags struct {
	File string `arg:"" help:"The backup."`
	storageFlags
}

type backupCommand struct{ backupFlags }

func (c *backupCommand) Run(ctx context.Context) error {
	return c.withStorage(ctx, redisd.Reach, newLogger(slog.LevelWarn), func(storage Storage) error {
		stores, err := storage.Open(ctx)
		if err != nil {
			return err
		}
		contents, err := backup.Write(ctx, stores.Store, stores.DB, stores.History, c.File)
		if err == nil {
			fmt.Printf("Saved %s to %s.\n", describeContents(contents), c.File)
		}
		return errors.Join(err, stores.Close())
	})
}

type restoreCommand struct{ backupFlags }

func (c *restoreCommand) Run(ctx context.Context) error {
	file, err := backup.Open(c.File)
	if err != nil {
		return err
	}
	defer file.Close()
	return c.withStorage(ctx, redisd.Start, newLogger(slog.LevelWarn), func(storage Storage) error {
		contents, err := storage.Restore(ctx, file, printProgress)
		if err == nil {
			fmt.Printf("Restored %s.\nRepeat any erasure that was asked for since the backup, "+
				"but first place again the legal holds made since.\n", describeContents(contents))
		}
		return err
	})
}

// Restore loads a backup of any release into empty stores.
func (s Storage) Restore(ctx context.Context, file *backup.File, report upgrade.Reporter) (backup.Contents, error) {
	stores, err := s.unchecked(ctx)
	if err != nil {
		return backup.Contents{}, err
	}
	defer stores.Close()
	if file.Format < backup.Format {
		return upgrade.Restore(ctx, file, stores.Store, stores.DB, report)
	}
	return backup.Restore(ctx, file, stores.Store, stores.DB, queue.JobsToResume)
}

func describeContents(c backup.Contents) string {
	return fmt.Sprintf("%d evaluations (%d unfinished) and the audit log up to entry %d", c.Evaluations, c.Open,
		c.Audit.Number)
}
