package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/redisd"
	"github.com/assay-engine/assay/internal/store"
)

// Storage is the URLs of a deployment's two stores.
type Storage struct{ Redis, Database string }

// storageFlags names the stores: those at two URLs, or Assay's own.
type storageFlags struct {
	Redis    string `env:"ASSAY_REDIS" placeholder:"URL" help:"The Redis to use, if it is not Assay's own."`
	Database string `env:"ASSAY_DATABASE" placeholder:"URL" help:"postgres://… or sqlite:PATH. Required with --redis, and otherwise a file in the data directory unless told."`
	DataDir  string `env:"ASSAY_DATA_DIR" default:"assay-data" help:"Where Assay's own Redis and database keep their data."`
}

// errNoDatabase keeps history from landing on a container's own disk by accident.
var errNoDatabase = errors.New(
	"--redis needs --database too: postgres://… or, for processes on one machine, sqlite:PATH",
)

// redisStarter is [redisd.Start], [redisd.Reach] or [redisd.Running].
type redisStarter func(ctx context.Context, dataDir string, log *slog.Logger) (*redisd.Server, error)

// withStorage gives use the URLs. Assay's own Redis runs until use returns.
func (f storageFlags) withStorage(
	ctx context.Context, start redisStarter, log *slog.Logger, use func(Storage) error,
) (err error) {
	if f.Redis != "" && f.Database == "" {
		return errNoDatabase
	}
	if f.Redis != "" {
		return use(Storage{f.Redis, f.Database})
	}
	own, err := start(ctx, f.DataDir, log)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, own.Stop()) }()
	log.Info("started Redis", "url", own.URL(), "data_dir", f.DataDir)
	if f.Database == "" {
		if f.Database, err = ownDatabase(f.DataDir); err != nil {
			return err
		}
	}
	return use(Storage{own.URL(), f.Database})
}

// ownDatabase gives the URL of the database in a data directory.
func ownDatabase(dataDir string) (string, error) {
	folder := filepath.Join(dataDir, "database")
	return "sqlite:" + filepath.Join(folder, "assay.db"), os.MkdirAll(folder, 0o700)
}

// Stores is a deployment's Redis and database, and the history that they hold between them.
type Stores struct {
	Store   *store.Store
	DB      *db.DB
	History *history.History
}

// Open refuses two stores that do not belong together.
func (s Storage) Open(ctx context.Context) (*Stores, error) {
	stores, err := s.connect(ctx, db.Open)
	if err != nil {
		return nil, err
	}
	if stores.History, err = history.Open(ctx, stores.Store, stores.DB); err != nil {
		return nil, errors.Join(err, stores.Close())
	}
	return stores, nil
}

// connect gives stores with no history. It takes [db.Open] or [db.Visit].
func (s Storage) connect(ctx context.Context, open func(context.Context, string) (*db.DB, error)) (*Stores, error) {
	work, err := store.Open(ctx, s.Redis)
	if err != nil {
		return nil, err
	}
	database, err := open(ctx, s.Database)
	if err != nil {
		return nil, errors.Join(err, work.Close())
	}
	return &Stores{Store: work, DB: database}, nil
}

// Close ends the connections.
func (s *Stores) Close() error { return errors.Join(s.Store.Close(), s.DB.Close()) }

// redisLog keeps the Redis client's remarks structured. Whatever fails because of them is logged by its caller.
type redisLog struct{ log *slog.Logger }

func (l redisLog) Printf(ctx context.Context, format string, args ...any) {
	l.log.DebugContext(ctx, fmt.Sprintf(format, args...))
}
