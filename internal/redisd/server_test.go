package redisd_test

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/assay-engine/assay/internal/redisd"
	"github.com/assay-engine/assay/test/testkit"
)

var quiet = slog.New(slog.DiscardHandler)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T, dir string) (*redisd.Server, *redis.Client) {
	t.Helper()
	testkit.Need(t, "redis-server")
	server, err := redisd.Start(t.Context(), dir, quiet)
	check(t, err)
	t.Cleanup(func() { check(t, server.Stop()) })
	return server, connect(t, server.URL())
}

func connect(t *testing.T, url string) *redis.Client {
	client := redis.NewClient(must(redis.ParseURL(url)))
	t.Cleanup(func() { _ = client.Close() })
	return client
}

func wantValue(t *testing.T, client *redis.Client, key, want string) {
	t.Helper()
	if got, err := client.Get(t.Context(), key).Result(); got != want || err != nil && !errors.Is(err, redis.Nil) {
		t.Fatalf("%s = %q, %v; want %q", key, got, err, want)
	}
}

func TestDataAndURLSurviveARestart(t *testing.T) {
	for name, folder := range map[string]string{"short": "d", "odd": `a "b" #?%[`, "long": strings.Repeat("long/", 40)} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := filepath.Join(t.TempDir(), folder)
			first, client := start(t, dir)
			check(t, client.Set(t.Context(), "k", "v", 0).Err())
			check(t, first.Stop())

			link := filepath.Join(t.TempDir(), "link")
			check(t, os.Symlink(dir, link))
			second, client := start(t, link)
			wantValue(t, client, "k", "v")
			if first.URL() != second.URL() {
				t.Errorf("the URL changed from %s to %s", first.URL(), second.URL())
			}
		})
	}
}

func TestServerIsDurableAndPrivate(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	check(t, os.Chmod(dir, 0o755))
	_, client := start(t, dir)
	settings := must(client.ConfigGet(t.Context(), "*").Result())
	for name, want := range map[string]string{
		"appendonly": "yes", "appendfsync": "always", "maxmemory-policy": "noeviction", "save": "", "port": "0", "rdbcompression": "no",
	} {
		if got, ok := settings[name]; !ok || got != want {
			t.Errorf("%s = %q, want %q", name, got, want)
		}
	}
	for _, path := range []string{dir, client.Options().Addr, filepath.Dir(client.Options().Addr)} {
		if mode := must(os.Stat(path)).Mode(); mode&0o077 != 0 {
			t.Errorf("%s has mode %s", path, mode)
		}
	}
}

func TestAFolderWithOtherFilesKeepsItsMode(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	check(t, os.Chmod(dir, 0o755))
	check(t, os.Mkdir(filepath.Join(dir, "neighbour"), 0o755))
	start(t, dir)
	for path, want := range map[string]os.FileMode{dir: 0o755, filepath.Join(dir, "redis"): 0o700} {
		if mode := must(os.Stat(path)).Mode().Perm(); mode != want {
			t.Errorf("%s has mode %s, want %s", path, mode, want)
		}
	}
}

func TestDirectoryInUse(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	_, client := start(t, dir)
	if _, err := redisd.Start(t.Context(), dir, quiet); err == nil || !strings.Contains(err.Error(), "in use by another Assay") {
		t.Fatalf("the second start gave %v", err)
	}
	check(t, client.Ping(t.Context()).Err())
}

func TestWithoutAServerInstalled(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if _, err := redisd.Start(t.Context(), t.TempDir(), quiet); !errors.Is(err, redisd.ErrNotInstalled) {
		t.Fatalf("Start gave %v", err)
	}

	server := must(redisd.StartTemporary(t.Context(), quiet))
	defer func() { check(t, server.Stop()) }()
	client := connect(t, server.URL())
	check(t, client.Set(t.Context(), "kept", "v", 0).Err())
	check(t, client.Set(t.Context(), "brief", "v", time.Millisecond).Err())
	testkit.Eventually(t, "the key expires", func() bool { return must(client.Exists(t.Context(), "brief").Result()) == 0 })
	wantValue(t, client, "kept", "v")
}

func TestTemporaryServerLeavesNothing(t *testing.T) {
	testkit.Need(t, "redis-server")
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	server := must(redisd.StartTemporary(t.Context(), quiet))
	check(t, connect(t, server.URL()).Set(t.Context(), "k", "v", 0).Err())
	during := len(must(os.ReadDir(temp)))
	check(t, server.Stop())
	if after := len(must(os.ReadDir(temp))); during != 1 || after != 0 {
		t.Errorf("%d folders while it ran and %d after", during, after)
	}
}
