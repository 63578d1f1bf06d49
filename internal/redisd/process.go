package redisd

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"time"
)

const (
	pollInterval    = 5 * time.Millisecond
	shutdownTimeout = 20 * time.Second
)

func arguments(socket string) []string {
	return []string{
		"--port", "0",
		"--unixsocket", socket,
		"--unixsocketperm", "600",

		"--appendonly", "yes",
		"--appendfsync", "always",
		"--maxmemory-policy", "noeviction",

		// Records are seldom replaced, so rewriting a small file costs a processor and saves next to nothing.
		"--auto-aof-rewrite-min-size", "1gb",

		// Company data stays in the append-only files alone, where a search can show that an erasure worked.
		"--save", "",
		"--rdbcompression", "no",
		"--slowlog-max-len", "0",
		"--crash-log-enabled", "no",
		"--loglevel", "warning",
	}
}

// process is one life of the server.
type process struct {
	cmd      *exec.Cmd
	exited   chan struct{}
	readOnly bool // its disk was full when it started

	output tail // may be read once exited is closed
}

// launch starts a server and waits until it has loaded its data.
func (s supervisor) launch(ctx context.Context) (*process, error) {
	writerLock, err := s.dir.lockForWriter(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { _ = writerLock.Close() }() // the server's copy keeps the lock
	if err := s.dir.prepare(s.log); err != nil {
		return nil, fmt.Errorf("preparing the data directory: %w", err)
	}

	p := &process{cmd: exec.Command(s.program, arguments(s.dir.socket)...), exited: make(chan struct{})}
	if p.readOnly = s.dir.isFull(); p.readOnly {
		s.log.Error("the disk is full, so Redis takes no writes until there is room", "dir", s.dir.path)
		p.cmd.Args = append(p.cmd.Args, readOnlyArguments...)
	}
	p.cmd.Dir = s.dir.path
	p.cmd.ExtraFiles = append(p.cmd.ExtraFiles, writerLock)
	p.cmd.Stdout, p.cmd.Stderr = &p.output, &p.output
	p.cmd.WaitDelay = 100 * time.Millisecond // a fork of a dead server may hold the output open
	// In a group of its own, the server does not get the terminal's Ctrl-C.
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}

	started := make(chan error)
	go p.run(started)
	if err := <-started; err != nil {
		return nil, fmt.Errorf("starting %s: %w", s.program, err)
	}
	if err := p.awaitLoaded(ctx, s.dir.socket); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *process) run(started chan<- error) {
	// Linux sends the parent-death signal when the starting thread ends, so that thread is kept until the server has.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer close(p.exited)

	untie, err := startTied(p.cmd)
	started <- err
	if err != nil {
		return
	}
	_ = p.cmd.Wait() // ProcessState tells how it ended
	untie()
}

func (p *process) awaitLoaded(ctx context.Context, socket string) error {
	for !answersPing(socket) {
		select {
		case <-p.exited:
			return fmt.Errorf("the Redis in %s stopped as it started: %w", p.cmd.Dir, p.failure())
		case <-ctx.Done():
			p.kill()
			return ctx.Err()
		case <-time.After(pollInterval):
		}
	}
	return nil
}

// answersPing is false while the server loads, when it replies -LOADING.
func answersPing(socket string) bool {
	conn, err := net.DialTimeout("unix", socket, time.Second)
	if err != nil {
		return false
	}
	defer func() { _ = conn.Close() }()
	_ = conn.SetDeadline(time.Now().Add(time.Second))
	_, _ = io.WriteString(conn, "PING\r\n") // a failure shows in the read
	reply, _ := bufio.NewReader(conn).ReadString('\n')
	return reply == "+PONG\r\n"
}

func (p *process) stop() error {
	_ = p.cmd.Process.Signal(syscall.SIGTERM) // it may have just died
	select {
	case <-p.exited:
	case <-time.After(shutdownTimeout):
		p.kill() // loses nothing: every acknowledged write is on disk
	}
	if !p.cmd.ProcessState.Success() {
		return fmt.Errorf("stopping Redis: %w", p.failure())
	}
	return nil
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill()
	<-p.exited
}

// failure tells how the server ended, with its last words.
func (p *process) failure() error {
	return fmt.Errorf("%s\n%s", p.cmd.ProcessState, strings.TrimSpace(string(p.output)))
}

// tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(data []byte) (int, error) {
	const size = 2048
	*t = append(*t, data...)
	*t = (*t)[max(0, len(*t)-size):]
	return len(data), nil
}
