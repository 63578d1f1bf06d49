package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/assay-engine/assay/internal/db"
)

type retireStandbyCommand struct {
	Database string `env:"ASSAY_DATABASE" required:"" placeholder:"URL" help:"The PostgreSQL that has lost its standby."`
}

func (c *retireStandbyCommand) Help() string {
	return "Make sure first that the standby will never be promoted: it will lack all that is filed from now on."
}

func (c *retireStandbyCommand) Run(ctx context.Context) error {
	database, err := db.Visit(ctx, c.Database)
	if err != nil {
		return err
	}
	if !database.IsPostgres() {
		return errors.Join(errors.New("SQLite has no standby"), database.Close())
	}
	if err = database.RetireStandby(ctx); err == nil {
		fmt.Println("Retired. Assay will wait for a standby again as soon as one is connected.")
	}
	return errors.Join(err, database.Close())
}
