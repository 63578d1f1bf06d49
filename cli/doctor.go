package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/redis/go-redis/v9"

	"github.com/assay-engine/assay/cli/doctor"
	"github.com/assay-engine/assay/internal/redisd"
	"github.com/assay-engine/assay/internal/store"
)

type doctorCommand struct{ redisFlags }

func (c *doctorCommand) Run(ctx context.Context) (err error) {
	redis.SetLogger(redisLog{slog.New(slog.DiscardHandler)})
	if c.Redis == "" {
		if c.Redis, err = redisd.RunningURL(c.DataDir); err != nil {
			return err
		}
	}
	stored, err := store.Open(ctx, c.Redis)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stored.Close()) }()

	findings, err := doctor.Examine(ctx, stored)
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
