package redisd

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/alicebob/miniredis/v2"

	"github.com/assay-engine/assay/internal/pause"
)

// StartTemporary runs a server whose data ends with Stop. With none installed, it runs an imitation in memory.
func StartTemporary(ctx context.Context, log *slog.Logger) (*Server, error) {
	if _, err := findProgram(); err != nil {
		log.Info("no redis-server or valkey-server on PATH; keeping the data in memory")
		return startInMemory()
	}
	dir, err := os.MkdirTemp("", "assay-")
	if err != nil {
		return nil, err
	}
	server, err := Start(ctx, dir, log)
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return &Server{url: server.url, stop: func() error { return errors.Join(server.Stop(), os.RemoveAll(dir)) }}, nil
}

func startInMemory() (*Server, error) {
	memory := miniredis.NewMiniRedis()
	password := rand.Text() // it listens on loopback, which other users can reach
	memory.RequireAuth(password)
	if err := memory.Start(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	go keepTime(ctx, memory)
	return &Server{
		url: "redis://:" + password + "@" + memory.Addr(),
		stop: sync.OnceValue(func() error {
			cancel()
			memory.Close()
			return nil
		}),
	}, nil
}

// keepTime makes keys expire, which miniredis does only when told that time has passed.
func keepTime(ctx context.Context, memory *miniredis.Miniredis) {
	for last := time.Now(); pause.For(ctx, 100*time.Millisecond) == nil; {
		now := time.Now()
		memory.FastForward(now.Sub(last))
		last = now
	}
}
