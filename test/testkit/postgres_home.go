package testkit

import (
	"io"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
	"testing"
)

// postgresHome is the folder of all the PostgreSQL servers of one test binary.
type postgresHome struct {
	dir      string
	programs string
	owner    *syscall.Credential
	lifeline io.Closer // see janitor
}

// janitor waits for the end of its input, which comes when the test binary ends, however it does.
const janitor = `read -r _
for data in server-*/data; do "$1" stop --mode=immediate -D "$data"; done
rm -rf "$2"`

// Servers are copies of one template, and small, since a test may start several.
const templateSettings = `
listen_addresses = ''
shared_buffers = 16MB
min_wal_size = 2MB
dynamic_shared_memory_type = mmap
jit = off
`

var home struct {
	sync.Mutex
	made *postgresHome
}

func postgresHomeOf(t testing.TB) *postgresHome {
	t.Helper()
	home.Lock()
	defer home.Unlock()
	if home.made == nil {
		home.made = newPostgresHome(t)
	}
	return home.made
}

func newPostgresHome(t testing.TB) *postgresHome {
	t.Helper()
	h := &postgresHome{programs: postgresPrograms(t)}
	var err error
	// Not TMPDIR: a socket's path must be short, and another user may have to reach it.
	h.dir, err = os.MkdirTemp("/tmp", "assay-postgres-")
	must(t, err)
	h.owner = postgresOwner(t, h.dir)

	cleaner := h.command(h.dir, "sh", "-c", janitor, "janitor", filepath.Join(h.programs, "pg_ctl"), h.dir)
	cleaner.SysProcAttr.Setpgid = true // so that it outlives Ctrl-C
	h.lifeline, err = cleaner.StdinPipe()
	must(t, err)
	must(t, cleaner.Start())

	run(t, h.command(h.dir, "initdb", "-D", "template", "--username=postgres", "--auth=trust", "--encoding=UTF8",
		"--no-locale", "--no-sync", "--wal-segsize=1"))
	must(t, os.WriteFile(filepath.Join(h.dir, "template", "postgresql.auto.conf"), []byte(templateSettings), 0o600))
	return h
}

func (h *postgresHome) command(dir, program string, args ...string) *exec.Cmd {
	if own := filepath.Join(h.programs, program); exists(own) {
		program = own
	}
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Credential: h.owner}
	return cmd
}

// postgresPrograms gives the folder of the server and initdb. Debian keeps it off PATH.
func postgresPrograms(t testing.TB) string {
	t.Helper()
	if debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/postgres"); len(debian) > 0 {
		return filepath.Dir(debian[len(debian)-1])
	}
	path, err := filepath.EvalSymlinks(Need(t, "postgres"))
	must(t, err)
	return filepath.Dir(path)
}

// postgresOwner hands dir to another user when this one is root, as whom PostgreSQL refuses to run.
func postgresOwner(t testing.TB, dir string) *syscall.Credential {
	t.Helper()
	if os.Getuid() != 0 {
		return nil
	}
	account, err := user.Lookup("nobody")
	must(t, err)
	uid, _ := strconv.Atoi(account.Uid)
	gid, _ := strconv.Atoi(account.Gid)
	must(t, os.Chown(dir, uid, gid))
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
}

func run(t testing.TB, cmd *exec.Cmd) {
	t.Helper()
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %v\n%s", cmd.Args, err, output)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
