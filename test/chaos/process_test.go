//go:build linux

package chaos

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/assay-engine/assay/cli"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

// process is a program that can be killed and started again. Only the test's own goroutine may do so.
type process struct {
	t       *testing.T
	command []string
	logPath string
	user    *syscall.Credential // nil for the test's own

	cmd    *exec.Cmd
	exited chan struct{}
}

func newProcess(t *testing.T, command ...string) *process {
	p := &process{t: t, command: command, logPath: filepath.Join(t.TempDir(), "log")}
	t.Cleanup(func() {
		if t.Failed() {
			log := p.log()
			t.Logf("%v:\n%s", command, log[max(0, len(log)-1500):])
		}
		if p.cmd != nil {
			p.kill()
		}
	})
	return p
}

// start tries again for as long as the program exits before it is ready, as a service manager would.
func (p *process) start(ready func() bool) {
	p.t.Helper()
	p.launch()
	testkit.Eventually(p.t, p.command[0]+" starts", func() bool {
		if p.hasExited() {
			p.launch()
		}
		return ready()
	})
}

func (p *process) launch() {
	log, err := os.Create(p.logPath)
	Check(p.t, err)
	defer func() { _ = log.Close() }()
	cmd, exited := exec.Command(p.command[0], p.command[1:]...), make(chan struct{})
	cmd.Stdout, cmd.Stderr, cmd.Env = log, log, []string{"ASSAY_ADMIN_KEY=" + AdminKey, "PATH=" + os.Getenv("PATH")}
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Credential: p.user}
	Check(p.t, cmd.Start())
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	p.cmd, p.exited = cmd, exited
}

func (p *process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

func (p *process) kill() {
	if p.hasExited() {
		p.t.Errorf("%v ended by itself:\n%s", p.command, p.log())
	}
	_ = p.cmd.Process.Kill()
	<-p.exited
	p.cmd = nil
}

func (p *process) signal(signal syscall.Signal) { Check(p.t, p.cmd.Process.Signal(signal)) }

// log is that of the present life.
func (p *process) log() string {
	text, _ := os.ReadFile(p.logPath)
	return string(text)
}

// assay is an API or a worker process.
type assay struct {
	*process
	url atomic.Value // of the present life; empty for a worker
}

// storageOf gives a Redis a new database.
func storageOf(t *testing.T, redisURL string) cli.Storage {
	return cli.Storage{Redis: redisURL, Database: testkit.SQLite(t)}
}

func withStorage(storage cli.Storage, args ...string) []string {
	return append(args, "--redis", storage.Redis, "--database", storage.Database)
}

func startServer(t *testing.T, storage cli.Storage) *assay {
	return startAssay(t, withStorage(storage, "serve", "--listen", "127.0.0.1:0")...)
}

// startSupervising starts the one binary, with both stores in a data directory.
func startSupervising(t *testing.T, dataDir string) *assay {
	return startAssay(t, "serve", "--listen", "127.0.0.1:0", "--data-dir", dataDir)
}

func startAPI(t *testing.T, storage cli.Storage, flags ...string) *assay {
	return startAssay(t, append(withStorage(storage, "serve", "--no-workers", "--listen", "127.0.0.1:0"), flags...)...)
}

// farDeadline lets a test pile up work with no worker, however slow the machine. A backlog that does not move is
// refused after a fortieth of the timeout.
const farDeadline = "--evaluation-timeout=24h"

func startWorker(t *testing.T, storage cli.Storage) *assay {
	return startAssay(t, withStorage(storage, "worker")...)
}

func startAssay(t *testing.T, args ...string) *assay {
	a := &assay{process: newProcess(t, append([]string{binary}, args...)...)}
	a.start()
	return a
}

var started = regexp.MustCompile(`"msg":"working"|"msg":"serving","url":"(.*?)"`)

func (a *assay) start() {
	a.process.start(func() bool {
		match := started.FindStringSubmatch(a.log())
		if match != nil {
			a.url.Store(match[1])
		}
		return match != nil
	})
}

func (a *assay) caller() Caller { return Caller{T: a.t, URL: a.url.Load().(string), Key: AdminKey} }

// run gives what a command printed, and whether it was content.
func run(command string, storage cli.Storage) (output string, ok bool) {
	return runAssay(withStorage(storage, command)...)
}

func runAssay(args ...string) (output string, ok bool) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute) // for a worker that should have refused
	defer cancel()
	text, err := exec.CommandContext(ctx, binary, args...).CombinedOutput()
	return string(text), err == nil
}

func doctor(storage cli.Storage) (report string, healthy bool) { return run("doctor", storage) }
