package cli

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/assay-engine/assay/cli/client"
	"github.com/assay-engine/assay/cli/demo"
	"github.com/assay-engine/assay/internal/redisd"
)

type demoCommand struct {
	listenFlag
	Companies int `default:"3000" help:"How many made-up companies to add."`
}

func (c *demoCommand) Run(ctx context.Context) (err error) {
	log := newLogger(slog.LevelWarn)
	listener, err := c.listen()
	if err != nil {
		return err
	}
	defer listener.Close()
	registry, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer registry.Close()
	go func() { _ = http.Serve(registry, demo.Registry()) }()

	redis, err := redisd.StartTemporary(ctx, log)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, redis.Stop()) }()
	folder, err := os.MkdirTemp("", "assay-demo-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	storage := Storage{Redis: redis.URL(), Database: "sqlite:" + filepath.Join(folder, "assay.db")}
	service, err := OpenService(ctx, storage, Settings{EvaluationTimeout: 10 * time.Minute}, log)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, service.Close()) }()
	key, err := service.Admin.Keys.Bootstrap(ctx, os.Getenv("ASSAY_ADMIN_KEY"))
	if err != nil {
		return err
	}

	story := demoStory{
		Service:  service,
		api:      client.Client{URL: "http://" + localAddress(listener), Key: key},
		registry: "http://" + registry.Addr().String(),
	}
	parts, running := errgroup.WithContext(ctx)
	parts.Go(func() error { return service.Run(running, listener, true) })
	parts.Go(func() error {
		if err := story.tell(running, max(c.Companies, 0)); ctx.Err() == nil {
			return err
		}
		return nil
	})
	return parts.Wait()
}
