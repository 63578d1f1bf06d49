// Package servertest runs a whole server inside a test, on a Redis and a database of its own,
// and calls it over HTTP as users do.
package servertest

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"sync"
	"testing"
	"time"

	"github.com/assay-engine/assay/cli"
	"github.com/assay-engine/assay/test/testkit"
)

// AdminKey is the first key of every test server.
const AdminKey = "the-admin-key-of-the-tests"

// Options vary a server. The zero value is a fresh one with workers.
type Options struct {
	Redis     string // to share one, and its database, with another server
	Database  string // in place of that
	NoWorkers bool
	Settings  cli.Settings
}

// Server is a running server. Its own methods call it as the admin.
type Server struct {
	Caller
	*cli.Service
	cli.Storage

	// Stop shuts the server down gracefully. The end of the test does so too.
	Stop func()
}

// Start runs a server until the test ends.
func Start(t testing.TB, options Options) *Server {
	t.Helper()
	if options.Redis == "" {
		options.Redis = testkit.Redis(t)
	}
	storage := cli.Storage{Redis: options.Redis, Database: databaseOf(t, options)}
	options.Settings.EvaluationTimeout = cmp.Or(options.Settings.EvaluationTimeout, 10*time.Minute)
	log := slog.New(slog.NewTextHandler(t.Output(), nil))
	service, err := cli.OpenService(t.Context(), storage, options.Settings, log)
	Check(t, err)
	_, err = service.Admin.Keys.Bootstrap(t.Context(), AdminKey)
	Check(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Check(t, err)

	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	go func() { ended <- service.Run(ctx, listener, !options.NoWorkers) }()
	stop := sync.OnceFunc(func() {
		cancel()
		if err := errors.Join(<-ended, service.Close()); err != nil {
			t.Errorf("stopping the server: %v", err)
		}
	})
	t.Cleanup(stop)
	caller := Caller{T: t, URL: "http://" + listener.Addr().String(), Key: AdminKey}
	return &Server{Caller: caller, Service: service, Storage: storage, Stop: stop}
}

// databases has the URL of each Redis's database.
var databases sync.Map

func databaseOf(t testing.TB, options Options) string {
	if known, ok := databases.Load(options.Redis); ok && options.Database == "" {
		return known.(string)
	}
	if options.Database == "" {
		options.Database = testkit.Database(t)
	}
	databases.Store(options.Redis, options.Database)
	t.Cleanup(func() { databases.Delete(options.Redis) })
	return options.Database
}

// Check ends the test if there is an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
