package testkit

import (
	"errors"
	"log/slog"
	"testing"

	"github.com/assay-engine/assay/internal/redisd"
)

// Redis gives the URL of an empty, private server. With none installed it is miniredis, except in CI.
func Redis(t testing.TB) string {
	t.Helper()
	if inCI() {
		return RealRedis(t)
	}
	server, err := redisd.StartTemporary(t.Context(), logger(t))
	return keep(t, server, err)
}

// RealRedis is [Redis] for a test that miniredis cannot serve.
func RealRedis(t testing.TB) string {
	t.Helper()
	server, err := redisd.Start(t.Context(), t.TempDir(), logger(t))
	if errors.Is(err, redisd.ErrNotInstalled) {
		missing(t, "redis-server")
	}
	return keep(t, server, err)
}

func keep(t testing.TB, server *redisd.Server, err error) string {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := server.Stop(); err != nil {
			t.Log(err) // the test may have killed it on purpose
		}
	})
	return server.URL()
}

func logger(t testing.TB) *slog.Logger { return slog.New(slog.NewTextHandler(t.Output(), nil)) }
