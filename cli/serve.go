package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"

	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/redisd"
)

// listenFlag is the address of a command that serves.
type listenFlag struct {
	Listen string `env:"ASSAY_LISTEN" default:"127.0.0.1:8080" placeholder:"HOST:PORT" help:"The address to serve on: 127.0.0.1:8080 unless told."`
}

func (f listenFlag) listen() (net.Listener, error) {
	listener, err := net.Listen("tcp", f.Listen)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen", err)
	}
	return listener, nil
}

type serveCommand struct {
	listenFlag
	storageFlags
	Workers  bool   `env:"ASSAY_WORKERS" default:"true" negatable:"" help:"Run workers in this process too."`
	AdminKey string `env:"ASSAY_ADMIN_KEY" hidden:""` // hidden because a flag shows in the list of processes
	Settings
	siteFlags   `group:"Address"`
	signInFlags `group:"Signing in"`
}

func (c *serveCommand) Help() string {
	return "ASSAY_ADMIN_KEY sets the first key. Without it, the first start makes one and shows it once."
}

func (c *serveCommand) Run(ctx context.Context) (err error) {
	if c.Site, err = c.site(); err != nil {
		return exitError{err, exitUsage}
	}
	if c.SignIn, err = c.methods(c.Site); err != nil {
		return exitError{err, exitUsage}
	}
	listener, err := c.listen()
	if err != nil {
		return err
	}
	defer listener.Close()
	log := newLogger(c.LogLevel)
	if listener, err = c.secure(listener, log); err != nil {
		return err
	}
	return c.withStorage(ctx, redisd.Start, log,
		func(storage Storage) error { return c.serve(ctx, listener, storage, log) })
}

func (c *serveCommand) serve(
	ctx context.Context, listener net.Listener, storage Storage, log *slog.Logger,
) (err error) {
	service, err := openDurable(ctx, storage, c.Settings, log)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, service.Close()) }()

	added, err := service.Admin.Keys.Bootstrap(ctx, c.AdminKey)
	if err != nil {
		return err
	}
	if added != "" && c.AdminKey == "" {
		fmt.Printf("The first admin key, shown only this once:\n\n  export ASSAY_KEY=%s\n\n", added)
	}
	if err := offerSetup(ctx, service, c.url(listener)); err != nil {
		return err
	}
	log.Info("serving", "url", c.url(listener), "listen", listener.Addr().String(), "workers", c.Workers)
	defer log.Info("stopped")
	return service.Run(ctx, listener, c.Workers)
}

// offerSetup prints the way into the console while no admin has a password. Like the key, it stays out of the log.
func offerSetup(ctx context.Context, service *Service, url string) error {
	needed, err := service.Admin.Sessions.NeedsSetup(ctx)
	if err != nil || !needed {
		return err
	}
	operator, err := service.Admin.Users.Operator(ctx)
	if err != nil {
		return err
	}
	path, err := service.Admin.Sessions.NewLink(ctx, operator)
	if err == nil {
		fmt.Printf("Choose the console's first password at this link, which works once:\n\n  %s%s\n\n", url, path)
	}
	if fault.NotFound.Is(err) {
		return nil // that user was deleted, so another admin has a key and can set passwords
	}
	return err
}
