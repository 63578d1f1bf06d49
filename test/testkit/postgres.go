package testkit

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
)

// shared is the server of all the tests in this binary, because a database is far cheaper to make than a server.
var shared struct {
	sync.Mutex
	server *PostgresServer
}

// Postgres gives the superuser's URL for an empty, private database. Other tests use the same server,
// so one that makes roles, changes settings or ends connections needs [StartPostgres].
func Postgres(t testing.TB) string {
	t.Helper()
	server, name := sharedServer(t), "test_"+strings.ToLower(rand.Text())
	server.Exec(t, "CREATE DATABASE "+name+" TEMPLATE template0")
	t.Cleanup(func() { server.Exec(t, "DROP DATABASE "+name+" WITH (FORCE)") })
	return PostgresURL("postgres", name, server)
}

func sharedServer(t testing.TB) *PostgresServer {
	t.Helper()
	shared.Lock()
	defer shared.Unlock()
	if shared.server == nil {
		server := newPostgresServer(t)
		server.Initialize(t)
		server.Start(t, "fsync=off", "full_page_writes=off", "max_connections=1000", "shared_buffers=128MB")
		shared.server = server
	}
	return shared.server
}

// PostgresServer listens on a Unix socket only, and trusts whoever reaches that.
type PostgresServer struct {
	Dir     string      // holds the socket, the log, and the folder "data"
	Process *os.Process // of the present life

	home   *postgresHome
	exited chan struct{}
}

// StartPostgres starts a private server that ends with the test. A setting is written as "fsync=off".
func StartPostgres(t testing.TB, settings ...string) *PostgresServer {
	t.Helper()
	server := NewPostgres(t)
	server.Initialize(t)
	server.Start(t, settings...)
	return server
}

// NewPostgres gives a private server that has no data yet.
func NewPostgres(t testing.TB) *PostgresServer {
	t.Helper()
	server := newPostgresServer(t)
	t.Cleanup(func() {
		server.Stop()
		_ = os.RemoveAll(server.Dir)
	})
	return server
}

func newPostgresServer(t testing.TB) *PostgresServer {
	t.Helper()
	home := postgresHomeOf(t)
	name := "server-" + rand.Text()[:8]
	run(t, home.command(home.dir, "mkdir", name))
	return &PostgresServer{Dir: filepath.Join(home.dir, name), home: home}
}

// Initialize gives a new server the data of one with no tables.
func (s *PostgresServer) Initialize(t testing.TB) {
	t.Helper()
	run(t, s.Command("cp", "-Rp", "../template", "data"))
}

// Command prepares a program, such as pg_basebackup, to run in Dir as the server's user.
func (s *PostgresServer) Command(program string, args ...string) *exec.Cmd {
	return s.home.command(s.Dir, program, args...)
}

// Start returns once the server takes connections, as a primary or as a standby.
func (s *PostgresServer) Start(t testing.TB, settings ...string) {
	t.Helper()
	args := []string{"-D", "data", "-k", s.Dir, "-p", "5432"}
	for _, setting := range settings {
		args = append(args, "-c", setting)
	}
	log, err := os.Create(filepath.Join(s.Dir, "log"))
	must(t, err)
	defer log.Close()
	cmd, exited := s.Command("postgres", args...), make(chan struct{})
	cmd.Stderr = log
	must(t, cmd.Start())
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	s.Process, s.exited = cmd.Process, exited
	Eventually(t, "PostgreSQL is ready", func() bool {
		if !s.Running() {
			t.Fatalf("PostgreSQL stopped:\n%s", s.Log())
		}
		return strings.Contains(s.Log(), "database system is ready to accept")
	})
}

// Running reports whether the server has been started and has not exited.
func (s *PostgresServer) Running() bool {
	select {
	case <-s.exited:
		return false
	default:
		return s.exited != nil
	}
}

// Stop shuts the server down with no checkpoint, and returns once it has exited.
func (s *PostgresServer) Stop() {
	if s.Running() {
		_ = s.Process.Signal(syscall.SIGQUIT)
		<-s.exited
	}
}

// Log is that of the present life.
func (s *PostgresServer) Log() string {
	text, _ := os.ReadFile(filepath.Join(s.Dir, "log"))
	return string(text)
}

// URL is the superuser's, for the database "postgres".
func (s *PostgresServer) URL() string { return PostgresURL("postgres", "postgres", s) }

// PostgresURL names one server, or several of which one is the primary.
func PostgresURL(user, database string, servers ...*PostgresServer) string {
	hosts := make([]string, len(servers))
	for i, server := range servers {
		hosts[i] = server.Dir
	}
	return fmt.Sprintf("postgres://%s@/%s?port=5432&host=%s", user, database, strings.Join(hosts, ","))
}

// Exec runs statements as the superuser, each in a transaction of its own.
func (s *PostgresServer) Exec(t testing.TB, statements ...string) {
	t.Helper()
	ctx := context.Background() // the test's own has ended by the time of its cleanup
	connection, err := pgx.Connect(ctx, s.URL())
	must(t, err)
	defer func() { _ = connection.Close(ctx) }()
	for _, statement := range statements {
		_, err := connection.Exec(ctx, statement)
		must(t, err)
	}
}
