package cli

import (
	"context"
	"errors"
)

type workerCommand struct {
	Redis    string `env:"ASSAY_REDIS" required:"" placeholder:"URL" help:"The Redis that the API uses."`
	Database string `env:"ASSAY_DATABASE" required:"" placeholder:"URL" help:"The database that the API uses."`
	Settings
}

func (c *workerCommand) Run(ctx context.Context) error {
	log := newLogger(c.LogLevel)
	service, err := openDurable(ctx, Storage{c.Redis, c.Database}, c.Settings, log)
	if err != nil {
		return err
	}
	log.Info("working")
	defer log.Info("stopped")
	return errors.Join(service.Run(ctx, nil, true), service.Close())
}
