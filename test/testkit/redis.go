package testkit

import (
	"errors"
	"log/slog"
	"testing"

	"github.com/assay-engine/assay/internal/redisd"
)

// Redis starts an empty, private server and gives its URL.
func Redis(t testing.TB) string {
	t.Helper()
	server, err := redisd.Start(t.Context(), t.TempDir(), slog.New(slog.NewTextHandler(t.Output(), nil)))
	if errors.Is(err, redisd.ErrNotInstalled) {
		missing(t, "redis-server")
	}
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
