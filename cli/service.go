package cli

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"os"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/errgroup"

	"github.com/assay-engine/assay/admin"
	"github.com/assay-engine/assay/admin/access"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/source"
	"github.com/assay-engine/assay/internal/store"
	"github.com/assay-engine/assay/queue"
	"github.com/assay-engine/assay/server"
	"github.com/assay-engine/assay/server/console"
)

// Settings is what the API and the workers have in common.
type Settings struct {
	EvaluationTimeout time.Duration `env:"ASSAY_EVALUATION_TIMEOUT" default:"10m" help:"How long an evaluation may take before it closes as timed out."`
	SecretsDir        string        `env:"ASSAY_SECRETS_DIR" placeholder:"DIR" help:"A folder with one file for each secret that sources use."`
	RequireReview     bool          `env:"ASSAY_REQUIRE_REVIEW" help:"Forbid even admins to activate a version that nobody else has approved."`
	LogLevel          slog.Level    `env:"ASSAY_LOG_LEVEL" default:"info" help:"debug, info, warn or error."`

	// Only a process that serves has these, from flags of its own.
	Site   console.Site   `kong:"-"`
	SignIn access.Methods `kong:"-"`
}

// Validate is called by the flag parser.
func (s Settings) Validate() error {
	if s.EvaluationTimeout < time.Millisecond {
		return errors.New("--evaluation-timeout must be above zero")
	}
	return nil
}

func newLogger(level slog.Level) *slog.Logger {
	log := slog.New(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: level}))
	redis.SetLogger(redisLog{log})
	return log
}

// Service is all the parts of a server process, wired together.
type Service struct {
	*Stores
	Queue *queue.Queue
	Admin *admin.Admin
	site  console.Site
}

// OpenService connects to both stores and loads the current release.
func OpenService(ctx context.Context, storage Storage, settings Settings, log *slog.Logger) (*Service, error) {
	stores, err := storage.Open(ctx)
	if err != nil {
		return nil, err
	}
	tasks, err := store.Connect(ctx, storage.Redis)
	if err != nil {
		return nil, errors.Join(err, stores.Close())
	}
	q := queue.New(queue.Config{
		Store:   stores.Store,
		DB:      stores.DB,
		History: stores.History,
		Catalog: catalog.New(stores.Store, stores.DB),
		Sources: source.NewPool(stores.Store, source.Secrets{Dir: settings.SecretsDir}),
		Log:     log,
		Tasks:   tasks,
		Timeout: settings.EvaluationTimeout,
	})
	policy := admin.Policy{RequireReview: settings.RequireReview, SignIn: settings.SignIn}
	service := &Service{Stores: stores, Queue: q, Admin: admin.New(q, policy), site: settings.Site}
	if err := q.Catalog.Refresh(ctx); err != nil {
		return nil, errors.Join(err, service.Close())
	}
	if err := service.Admin.Cases.Start(ctx); err != nil {
		return nil, errors.Join(err, service.Close())
	}
	return service, nil
}

// Run serves the API if there is a listener, and works if asked to, until ctx ends and both have wound down.
func (s *Service) Run(ctx context.Context, listener net.Listener, work bool) error {
	// These outlast ctx, because requests and jobs that are winding down still need them.
	lasting, stop := context.WithCancel(context.WithoutCancel(ctx))
	var loops sync.WaitGroup
	defer loops.Wait()
	defer stop()
	loops.Go(func() { s.Store.Watch(lasting, s.Queue.Log) })
	loops.Go(func() { s.DB.Watch(lasting, s.Queue.Log) })
	loops.Go(func() { s.History.Run(lasting, s.Queue.Log) })
	leave := s.Queue.Announce(listener != nil, work)
	defer leave()

	parts, ctx := errgroup.WithContext(ctx)
	if listener != nil {
		parts.Go(func() error { return server.New(s.Queue, s.Admin, s.site).Serve(ctx, listener) })
	}
	if work {
		parts.Go(func() error { return s.Queue.Work(ctx) })
	}
	return parts.Wait()
}

// Close ends the connections.
func (s *Service) Close() error {
	s.Queue.Close()
	s.Queue.Sources.Close()
	return errors.Join(s.Queue.Tasks.Close(), s.Stores.Close())
}

// openDurable is [OpenService] for stores that must keep what they are given, and may be of an earlier release.
func openDurable(ctx context.Context, storage Storage, settings Settings, log *slog.Logger) (*Service, error) {
	if err := storage.Upgrade(ctx, func(line string) { log.Info("upgrade: " + line) }); err != nil {
		return nil, err
	}
	service, err := OpenService(ctx, storage, settings, log)
	if err != nil {
		return nil, err
	}
	if err := service.Store.CheckDurable(ctx); err != nil {
		return nil, errors.Join(err, service.Close())
	}
	return service, nil
}
