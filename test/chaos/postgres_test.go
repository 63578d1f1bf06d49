//go:build linux

package chaos

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sys/unix"

	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

// postgres is a server of one test, on which Assay has no more rights than the manual gives it.
type postgres struct {
	*testkit.PostgresServer
	t *testing.T
}

func newPostgres(t *testing.T) *postgres {
	p := &postgres{testkit.NewPostgres(t), t}
	t.Cleanup(func() {
		if log := p.Log(); t.Failed() {
			t.Logf("PostgreSQL:\n%s", log[max(0, len(log)-1500):])
		}
		if p.Running() {
			p.kill() // it may be hanging
		}
	})
	return p
}

func startPostgres(t *testing.T) *postgres { return newPostgres(t).initialize() }

func (p *postgres) initialize() *postgres {
	p.Initialize(p.t)
	p.start()
	p.Exec(p.t, strings.Split(quotes(p.t, "operations.md", "(?s)```sql\n(CREATE ROLE.*?);\n```")[0], ";")...)
	return p
}

func (p *postgres) start() { p.Start(p.t, "wal_keep_size=64MB", "wal_retrieve_retry_interval=100ms") }

func (p *postgres) user() *syscall.Credential { return p.Command("postgres").SysProcAttr.Credential }

// url names any other servers after this one.
func (p *postgres) url(others ...*postgres) string {
	servers := []*testkit.PostgresServer{p.PostgresServer}
	for _, other := range others {
		servers = append(servers, other.PostgresServer)
	}
	return testkit.PostgresURL("assay", "assay", servers...)
}

// processes gives the server and its children. Each of those has a session of its own, so no one signal reaches all.
func (p *postgres) processes() []int {
	pids := []int{p.Process.Pid}
	stats, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range stats {
		stat, _ := os.ReadFile(path)
		_, afterName, _ := strings.Cut(string(stat), ") ")
		if fields := strings.Fields(afterName); len(fields) > 1 && fields[1] == strconv.Itoa(p.Process.Pid) {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
			pids = append(pids, pid)
		}
	}
	return pids
}

func (p *postgres) signal(signal syscall.Signal) {
	_ = p.Process.Signal(syscall.SIGSTOP) // so that it starts and reaps no child meanwhile
	for _, pid := range p.processes()[1:] {
		_ = syscall.Kill(pid, signal)
	}
	_ = p.Process.Signal(signal)
}

// kill returns once the server can be started again, which is when no process has its shared memory.
func (p *postgres) kill() {
	lock, _ := os.ReadFile(filepath.Join(p.Dir, "data", "postmaster.pid"))
	p.signal(syscall.SIGKILL)
	testkit.Eventually(p.t, "PostgreSQL dies", func() bool { return !p.Running() })
	const memoryLine = 6
	var key, memory int
	if lines := strings.Split(string(lock), "\n"); len(lines) > memoryLine {
		if _, err := fmt.Sscan(lines[memoryLine], &key, &memory); err == nil {
			testkit.Eventually(p.t, "its children die", func() bool {
				var state unix.SysvShmDesc
				_, err := unix.SysvShmCtl(memory, unix.IPC_STAT, &state)
				return err != nil || state.Nattch == 0
			})
			_, _ = unix.SysvShmCtl(memory, unix.IPC_RMID, nil) // which only a restart would do otherwise
		}
	}
}

// number gives the one integer of a query, or 0 if there is no row.
func (p *postgres) number(query string) (number int) {
	p.t.Helper()
	connection, err := pgx.Connect(p.t.Context(), testkit.PostgresURL("postgres", "assay", p.PostgresServer))
	Check(p.t, err)
	defer func() { _ = connection.Close(context.Background()) }()
	Check(p.t, connection.QueryRow(p.t.Context(), "SELECT coalesce(("+query+"), 0)").Scan(&number))
	return number
}

func (p *postgres) set(name, value string) {
	p.Exec(p.t, fmt.Sprintf("ALTER SYSTEM SET %s = '%s'", name, value), "SELECT pg_reload_conf()")
}

// startStandby returns once it is streaming.
func (p *postgres) startStandby() *postgres {
	standby := newPostgres(p.t)
	output, err := standby.Command("pg_basebackup", "--dbname", p.URL(), "-D", "data",
		"--write-recovery-conf", "--checkpoint=fast", "--no-sync").CombinedOutput()
	if err != nil {
		p.t.Fatalf("pg_basebackup: %v\n%s", err, output)
	}
	standby.start()
	p.awaitSender()
	return standby
}

// restartStandby returns once the standby has replayed all the log that it holds. It takes queries before that,
// and answers them from an older state. Only at the end of the log does it ask its primary for more.
func (p *postgres) restartStandby() {
	p.start()
	testkit.Eventually(p.t, "the standby replays its log", func() bool {
		return p.number("SELECT count(pg_last_wal_receive_lsn())") == 1
	})
}

// awaitSender gives the process that feeds the standby.
func (p *postgres) awaitSender() (pid int) {
	testkit.Eventually(p.t, "the standby streams", func() bool {
		pid = p.number("SELECT max(pid) FROM pg_stat_replication WHERE state = 'streaming' AND replay_lsn IS NOT NULL")
		return pid != 0
	})
	return pid
}

// startPgBouncer has the manual's settings. It also wipes a session after each transaction,
// so that whatever relies on one fails every time, and not just when the pool is busy.
func (p *postgres) startPgBouncer() (bouncer *process, start func(), url string) {
	port := freePort(p.t)
	users, config := filepath.Join(p.Dir, "users.txt"), filepath.Join(p.Dir, "pgbouncer.ini")
	manual := quotes(p.t, "operations.md", "(?s)```ini\n(.*?)```")[0]
	settings := fmt.Sprintf("%s\nlisten_addr = 127.0.0.1\nlisten_port = %s\nunix_socket_dir =\nauth_type = trust\n"+
		"auth_file = %s\nserver_reset_query_always = 1\n", strings.Replace(manual, "db1", p.Dir, 1), port, users)
	Check(p.t, os.WriteFile(users, []byte(`"assay" ""`+"\n"), 0o644))
	Check(p.t, os.WriteFile(config, []byte(settings), 0o644))

	bouncer = newProcess(p.t, testkit.Need(p.t, "pgbouncer"), config)
	bouncer.user = p.user() // it refuses root too
	start = func() { bouncer.start(func() bool { return strings.Contains(bouncer.log(), "process up") }) }
	start()
	return bouncer, start, "postgres://assay@127.0.0.1:" + port + "/assay?sslmode=disable"
}
