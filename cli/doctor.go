package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/assay-engine/assay/cli/doctor"
	"github.com/assay-engine/assay/internal/redisd"
	"github.com/assay-engine/assay/internal/store"
)

type doctorCommand struct{ storageFlags }

func (c *doctorCommand) Run(ctx context.Context) error {
	return c.withStorage(ctx, redisd.Running, newLogger(slog.LevelError), func(storage Storage) error {
		work, err := store.Open(ctx, storage.Redis)
		if err != nil {
			return fmt.Errorf("cannot examine Redis: %w", err)
		}
		return errors.Join(examine(ctx, work, storage.Database), work.Close())
	})
}

func examine(ctx context.Context, work *store.Store, database string) error {
	findings, err := doctor.Examine(ctx, work, database)
	faults := 0
	for _, finding := range findings {
		fmt.Printf("%-8s %s\n", finding.Level, finding.Text)
		if finding.Level == doctor.Fault {
			faults++
		}
	}
	if err == nil && faults > 0 {
		return fmt.Errorf("faults to fix: %d", faults)
	}
	return err
}
