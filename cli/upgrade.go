package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/assay-engine/assay/admin/upgrade"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/redisd"
	"github.com/assay-engine/assay/internal/store"
)

type upgradeCommand struct{ storageFlags }

func (c *upgradeCommand) Help() string {
	return "serve and worker do this by themselves. Stop every process of the earlier release first."
}

func (c *upgradeCommand) Run(ctx context.Context) error {
	return c.withStorage(ctx, redisd.Reach, newLogger(slog.LevelWarn), func(storage Storage) error {
		if err := storage.Upgrade(ctx, printProgress); err != nil {
			return err
		}
		stores, err := storage.Open(ctx)
		if err != nil {
			return err
		}
		fmt.Println("The data is in the present format.")
		return stores.Close()
	})
}

func printProgress(line string) { fmt.Fprintln(os.Stderr, line) }

// Upgrade migrates what an earlier release stored, if there is any.
func (s Storage) Upgrade(ctx context.Context, report upgrade.Reporter) error {
	stores, err := s.unchecked(ctx)
	if err != nil {
		return err
	}
	defer stores.Close()
	return upgrade.Run(ctx, stores.Store, stores.DB, report)
}

// unchecked connects to the stores, whatever they hold.
func (s Storage) unchecked(ctx context.Context) (*Stores, error) {
	work, err := store.Unchecked(ctx, s.Redis)
	if err != nil {
		return nil, err
	}
	database, err := db.Connect(ctx, s.Database)
	if err != nil {
		return nil, errors.Join(err, work.Close())
	}
	return &Stores{Store: work, DB: database}, nil
}
