package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/assay-engine/assay/internal/redisd"
)

// redisFlags names a Redis: one at a URL, or Assay's own.
type redisFlags struct {
	Redis   string `env:"ASSAY_REDIS" placeholder:"URL" help:"The Redis to use, if it is not Assay's own."`
	DataDir string `env:"ASSAY_DATA_DIR" default:"assay-data" help:"Where Assay's own Redis keeps its data."`
}

// redisStarter is [redisd.Start] or [redisd.Reach].
type redisStarter func(ctx context.Context, dataDir string, log *slog.Logger) (*redisd.Server, error)

// withRedis gives use the URL of the Redis. Assay's own runs until use returns.
func (f redisFlags) withRedis(ctx context.Context, start redisStarter, log *slog.Logger, use func(url string) error) error {
	if f.Redis != "" {
		return use(f.Redis)
	}
	own, err := start(ctx, f.DataDir, log)
	if err != nil {
		return err
	}
	log.Info("started Redis", "url", own.URL(), "data_dir", f.DataDir)
	return errors.Join(use(own.URL()), own.Stop())
}

// redisLog keeps the Redis client's remarks structured. Whatever fails because of them is logged by its caller.
type redisLog struct{ log *slog.Logger }

func (l redisLog) Printf(ctx context.Context, format string, args ...any) {
	l.log.DebugContext(ctx, fmt.Sprintf(format, args...))
}
