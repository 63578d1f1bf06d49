package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/redisd"
)

type pairCommand struct{ storageFlags }

func (c *pairCommand) Help() string {
	return "Work that the lost Redis had not handed over is lost with it. Stop every process first."
}

func (c *pairCommand) Run(ctx context.Context) error {
	return c.withStorage(ctx, redisd.Start, newLogger(slog.LevelWarn), func(storage Storage) error {
		stores, err := storage.connect(ctx, db.Visit)
		if err != nil {
			return err
		}
		if err = history.Pair(ctx, stores.Store, stores.DB); err == nil {
			fmt.Println("Paired. Leaderboards will fill again, and people must sign in again.")
		}
		return errors.Join(err, stores.Close())
	})
}
