package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/assay-engine/assay/admin/access"
	"github.com/assay-engine/assay/internal/redisd"
)

type userRecoverCommand struct {
	Name      string `arg:"" help:"The user's name."`
	PublicURL string `env:"ASSAY_PUBLIC_URL" placeholder:"URL" help:"The console's address: http://127.0.0.1:8080 unless told."`
	storageFlags
}

func (c *userRecoverCommand) Help() string {
	return "It needs no key: run it on the server's machine, with the server's --data-dir, or its --redis and --database."
}

func (c *userRecoverCommand) Run(ctx context.Context) error {
	return c.withStorage(ctx, redisd.Reach, newLogger(slog.LevelWarn), func(storage Storage) error {
		stores, err := storage.Open(ctx)
		if err != nil {
			return err
		}
		path, err := access.Recover(ctx, stores.DB, stores.Store, c.Name)
		if err == nil {
			fmt.Printf("The password and the sessions of %s have ended. This link works once, within a day:\n\n  %s%s\n",
				c.Name, strings.TrimSuffix(cmp.Or(c.PublicURL, "http://127.0.0.1:8080"), "/"), path)
		}
		return errors.Join(err, stores.Close())
	})
}
