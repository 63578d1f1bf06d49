package testkit

import (
	"bytes"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// Postgres gives the superuser's URL for an empty, private PostgreSQL. It listens on a Unix socket only.
func Postgres(t testing.TB) string {
	t.Helper()
	programs := postgresPrograms(t)
	// Not t.TempDir: a socket's path must be short, and another user may have to reach it.
	dir, err := os.MkdirTemp("/tmp", "assay-postgres-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	owner := postgresOwner(t, dir)
	command := func(program string, args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(programs, program), append(args, "-D", "data")...)
		cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Credential: owner}
		return cmd
	}

	initdb := command("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
	if output, err := initdb.CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, output)
	}
	runPostgres(t, command("postgres", "-k", dir, "-p", "5432", "-c", "listen_addresses=", "-c", "fsync=off"))
	return "postgres://postgres@/postgres?port=5432&host=" + dir
}

func runPostgres(t testing.TB, server *exec.Cmd) {
	t.Helper()
	var output bytes.Buffer
	server.Stderr = &output
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	exited := make(chan struct{})
	go func() {
		_ = server.Wait()
		close(exited)
	}()
	t.Cleanup(func() {
		_ = server.Process.Signal(syscall.SIGQUIT) // an immediate shutdown
		<-exited
	})
	Eventually(t, "PostgreSQL is ready", func() bool {
		select {
		case <-exited:
			t.Fatalf("PostgreSQL stopped:\n%s", &output)
		default:
		}
		status, _ := os.ReadFile(filepath.Join(server.Dir, "data", "postmaster.pid"))
		return strings.Contains(string(status), "\nready")
	})
}

// postgresPrograms gives the folder of the server and initdb. Debian keeps it off PATH.
func postgresPrograms(t testing.TB) string {
	t.Helper()
	if debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/postgres"); len(debian) > 0 {
		return filepath.Dir(debian[len(debian)-1])
	}
	path, err := filepath.EvalSymlinks(Need(t, "postgres"))
	if err != nil {
		t.Fatal(err)
	}
	return filepath.Dir(path)
}

// postgresOwner hands dir to another user when this one is root, as whom PostgreSQL refuses to run.
func postgresOwner(t testing.TB, dir string) *syscall.Credential {
	t.Helper()
	if os.Getuid() != 0 {
		return nil
	}
	account, err := user.Lookup("nobody")
	if err != nil {
		t.Fatal(err)
	}
	uid, _ := strconv.Atoi(account.Uid)
	gid, _ := strconv.Atoi(account.Gid)
	if err := os.Chown(dir, uid, gid); err != nil {
		t.Fatal(err)
	}
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
}
