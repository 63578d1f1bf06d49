package redisd_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/redis/go-redis/v9"

	"github.com/assay-engine/assay/internal/redisd"
	"github.com/assay-engine/assay/test/testkit"
)

const ownerDirVariable = "REDISD_TEST_OWNER_DIR"

// TestMain lets the test binary stand in for Assay, so that tests can kill it.
func TestMain(m *testing.M) {
	dir := os.Getenv(ownerDirVariable)
	if dir == "" {
		os.Exit(m.Run())
	}
	ctx, cancel := signal.NotifyContext(context.Background(), os.Interrupt)
	defer cancel()
	server := must(redisd.Start(ctx, dir, quiet))
	fmt.Println(server.URL())
	<-ctx.Done()
	fmt.Println("interrupted")
	_, _ = io.Copy(io.Discard, os.Stdin)
	must(0, server.Stop())
}

type owner struct {
	*exec.Cmd
	input  io.Closer
	output *bufio.Scanner
}

func startOwner(t *testing.T, dir string) (owner, *redis.Client) {
	testkit.Need(t, "redis-server")
	cmd := exec.CommandContext(t.Context(), os.Args[0])
	cmd.Env, cmd.Stderr = append(os.Environ(), ownerDirVariable+"="+dir), os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	o := owner{cmd, must(cmd.StdinPipe()), bufio.NewScanner(must(cmd.StdoutPipe()))}
	check(t, cmd.Start())
	if !o.output.Scan() {
		t.Fatalf("the owner did not start: %v", cmd.Wait())
	}
	return o, connect(t, o.output.Text())
}

func (o owner) kill(t *testing.T) {
	check(t, o.Process.Kill())
	_ = o.Wait()
}

// pidOf is 0 while the server is away.
func pidOf(t *testing.T, client *redis.Client) int {
	pid, _ := strconv.Atoi(client.InfoMap(t.Context(), "server").Item("Server", "process_id"))
	return pid
}

func TestRestartsAKilledServer(t *testing.T) {
	t.Parallel()
	_, client := start(t, t.TempDir())
	for round := range 3 {
		check(t, client.Incr(t.Context(), "rounds").Err())
		old := pidOf(t, client)
		if old == 0 {
			t.Fatal("the server gave no process id")
		}
		check(t, syscall.Kill(old, syscall.SIGKILL))
		testkit.Eventually(t, "a new server has loaded", func() bool {
			pid := pidOf(t, client)
			return pid != 0 && pid != old && client.Ping(t.Context()).Err() == nil
		})
		wantValue(t, client, "rounds", strconv.Itoa(round+1))
	}
}

func TestServerDiesWithItsOwner(t *testing.T) {
	t.Parallel()
	o, client := startOwner(t, t.TempDir())
	check(t, client.Ping(t.Context()).Err())
	o.kill(t)
	testkit.Eventually(t, "the server is gone", func() bool {
		conn, err := net.Dial("unix", client.Options().Addr)
		if err == nil {
			_ = conn.Close()
		}
		return errors.Is(err, syscall.ECONNREFUSED)
	})
}

func TestQuickRestartsOfAKilledOwnerLoseNothing(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for range 10 {
		o, client := startOwner(t, dir)
		check(t, client.Incr(t.Context(), "lives").Err())
		o.kill(t)
	}
	_, client := start(t, dir)
	wantValue(t, client, "lives", "10")
}

func TestStartWaitsForAnEarlierServer(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	server, _ := start(t, dir)
	writer := flock.New(filepath.Join(dir, "redis", "redis.lock"))
	if must(writer.TryLock()) {
		t.Fatal("a running server does not hold the writer's lock")
	}
	check(t, server.Stop())

	check(t, writer.Lock())
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, err := redisd.Start(ctx, dir, quiet); err == nil || !strings.Contains(err.Error(), "earlier Redis") {
		t.Fatalf("Start gave %v", err)
	}
	check(t, writer.Unlock())
	start(t, dir)
}

func TestCtrlCLeavesTheServerToItsOwner(t *testing.T) {
	t.Parallel()
	o, client := startOwner(t, t.TempDir())
	pid := pidOf(t, client)
	if must(syscall.Getpgid(pid)) == o.Process.Pid {
		t.Error("the server is in its owner's process group")
	}
	check(t, syscall.Kill(-o.Process.Pid, syscall.SIGINT))
	o.output.Scan()
	check(t, client.Set(t.Context(), "last", "write", 0).Err())

	check(t, o.input.Close())
	check(t, o.Wait())
	if err := syscall.Kill(pid, 0); !errors.Is(err, syscall.ESRCH) {
		t.Errorf("the server outlived Stop: %v", err)
	}
}

// damaged gives a data directory that holds kept=yes, followed by the given bytes.
func damaged(t *testing.T, ending string) (dir, file string) {
	dir = t.TempDir()
	server, client := start(t, dir)
	check(t, client.Set(t.Context(), "kept", "yes", 0).Err())
	check(t, server.Stop())
	file = must(filepath.Glob(filepath.Join(dir, "redis", "appendonlydir", "*.incr.aof")))[0]
	check(t, os.WriteFile(file, append(must(os.ReadFile(file)), ending...), 0o600))
	return dir, file
}

const (
	setTorn = "*3\r\n$3\r\nSET\r\n$4\r\ntorn\r\n$3\r\nyes\r\n"
	multi   = "*1\r\n$5\r\nMULTI\r\n"
)

func TestRecoversFromATornLastWrite(t *testing.T) {
	zeros := strings.Repeat("\x00", 10_000)
	for name, ending := range map[string]string{
		"in a count":          setTorn[:1],
		"in a length":         setTorn[:5],
		"in a value":          setTorn[:len(setTorn)-3],
		"before EXEC":         multi + setTorn,
		"in a transaction":    multi + setTorn + setTorn[:20],
		"in EXEC":             multi + setTorn + "*1\r\n$4\r\nEX",
		"after a transaction": multi + strings.ReplaceAll(setTorn, "torn", "kept") + "*1\r\n$4\r\nEXEC\r\n" + setTorn[:20],
		"zeros":               zeros,
		"transaction, zeros":  multi + setTorn + setTorn[:20] + zeros,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, _ := damaged(t, ending)
			server, client := start(t, dir)
			check(t, client.Set(t.Context(), "later", "yes", 0).Err())
			check(t, server.Stop())

			_, client = start(t, dir)
			wantValue(t, client, "kept", "yes")
			wantValue(t, client, "later", "yes")
			wantValue(t, client, "torn", "")
		})
	}
}

func TestDamageBeforeTheEndIsRefusedAndLeftAlone(t *testing.T) {
	t.Parallel()
	dir, file := damaged(t, "garbage\r\n"+setTorn)
	before := string(must(os.ReadFile(file)))
	if _, err := redisd.Start(t.Context(), dir, quiet); err == nil || !strings.Contains(err.Error(), "redis-check-aof") {
		t.Fatalf("Start gave %v", err)
	}
	if string(must(os.ReadFile(file))) != before {
		t.Error("the file was changed")
	}
}

func TestAnAbandonedRewriteIsRemoved(t *testing.T) {
	t.Parallel()
	dir, _ := damaged(t, "")
	rewrite := filepath.Join(dir, "redis", "temp-rewriteaof-123.aof")
	check(t, os.WriteFile(rewrite, []byte("personal data"), 0o600))
	start(t, dir)
	if _, err := os.Stat(rewrite); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the file is still there: %v", err)
	}
}

func TestValuesThatLookLikeCommandsSurviveARestart(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	server, client := start(t, dir)
	values := []any{"", "MULTI", multi, "EXEC", strings.Repeat("\x00", 200_000)}
	must(client.TxPipelined(t.Context(), func(pipe redis.Pipeliner) error {
		pipe.RPush(t.Context(), "MULTI", values...)
		pipe.Set(t.Context(), "in", "transaction", 0)
		return nil
	}))
	check(t, client.RPush(t.Context(), "MULTI", values...).Err())
	check(t, server.Stop())

	_, client = start(t, dir)
	wantValue(t, client, "in", "transaction")
	if got := must(client.LLen(t.Context(), "MULTI").Result()); int(got) != 2*len(values) {
		t.Errorf("%d values are left", got)
	}
}
