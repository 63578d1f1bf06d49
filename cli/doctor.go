package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/assay-engine/assay/cli/doctor"
	"github.com/assay-engine/assay/internal/redisd"
)

type doctorCommand struct{ storageFlags }

func (c *doctorCommand) Run(ctx context.Context) error {
	return c.withStorage(ctx, redisd.Running, newLogger(slog.LevelError), func(storage Storage) error {
		stores, err := storage.Open(ctx)
		if err != nil {
			return err
		}
		return errors.Join(examine(ctx, stores), stores.Close())
	})
}

func examine(ctx context.Context, stores *Stores) error {
	findings, err := doctor.Examine(ctx, stores.Store)
	if err == nil {
		var ofLists []doctor.Finding
		ofLists, err = doctor.ExamineLists(ctx, stores.DB)
		findings = append(findings, ofLists...)
	}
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
