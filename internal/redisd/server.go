// Package redisd runs the Redis that Assay uses when it is not given one.
//
//   - [Start] supervises a durable server on a data directory, and [StartTemporary] a throwaway one.
//     [RunningURL] finds one that is running, and [Reach] finds or starts one.
//   - directory.go locks and prepares the data directory, and places the socket.
//   - repair.go drops a torn last write, and full.go keeps a server up on a full disk.
//   - process.go is one life of the server, and orphan_*.go ends that life when Assay is killed.
package redisd

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os/exec"
	"sync"
	"time"

	"github.com/assay-engine/assay/internal/pause"
)

// ErrNotInstalled means that there is no server to supervise.
var ErrNotInstalled = errors.New(
	`neither redis-server nor valkey-server is on PATH; install one, or name a running Redis with --redis URL
  Debian, Ubuntu:  sudo apt install redis-server
  Fedora:          sudo dnf install valkey
  macOS:           brew install valkey`)

const (
	firstRestartDelay   = 50 * time.Millisecond
	longestRestartDelay = 5 * time.Second
	roomInterval        = time.Second
)

// Server is a running Redis that belongs to this process.
type Server struct {
	url  string
	stop func() error
}

// URL is the address as redis.ParseURL takes it. It is the same on every start with one data directory.
func (s *Server) URL() string { return s.url }

// Stop shuts the server down and frees its directory. It may be called again.
func (s *Server) Stop() error { return s.stop() }

// Start runs a server on dataDir, returns once it has loaded its data, and restarts it whenever it dies.
// The context bounds only the start: the server outlives it, so that Assay can finish its writes before Stop.
func Start(ctx context.Context, dataDir string, log *slog.Logger) (*Server, error) {
	program, err := findProgram()
	if err != nil {
		return nil, err
	}
	dir, err := openDirectory(dataDir)
	if err != nil {
		return nil, err
	}
	s := supervisor{program: program, dir: dir, log: log}
	first, err := s.launch(ctx)
	if err != nil {
		return nil, errors.Join(err, dir.close())
	}

	running, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stopped := make(chan error, 1)
	go func() { stopped <- s.supervise(running, first) }()
	return &Server{
		url: socketURL(dir.socket),
		stop: sync.OnceValue(func() error {
			cancel()
			return errors.Join(<-stopped, dir.close())
		}),
	}, nil
}

// Reach gives the server of a data directory that has been used before: that of the Assay that is running on it,
// which Stop leaves alone, or else a new one.
func Reach(ctx context.Context, dataDir string, log *slog.Logger) (*Server, error) {
	if _, err := realPath(dataDir); err != nil {
		return nil, fmt.Errorf("%s is not a data directory of Assay; name one with --data-dir, or a Redis with --redis: %w",
			dataDir, err)
	}
	server, err := Start(ctx, dataDir, log)
	if running, ok := errors.AsType[inUseError](err); ok {
		return &Server{url: running.url, stop: func() error { return nil }}, nil
	}
	return server, err
}

// Running finds the server that another process supervises on a data directory. Stop leaves it alone.
func Running(_ context.Context, dataDir string, _ *slog.Logger) (*Server, error) {
	path, err := realPath(dataDir)
	if err != nil || !answersPing(socketPath(path)) {
		return nil, fmt.Errorf("no Redis answers in the data directory %s: start assay serve, or give --data-dir or --redis",
			dataDir)
	}
	return &Server{url: socketURL(socketPath(path)), stop: func() error { return nil }}, nil
}

func findProgram() (string, error) {
	for _, name := range []string{"redis-server", "valkey-server"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", ErrNotInstalled
}

type supervisor struct {
	program string
	dir     *directory
	log     *slog.Logger
}

// supervise keeps a server alive until ctx ends, and then stops it.
func (s supervisor) supervise(ctx context.Context, current *process) error {
	for current != nil {
		var look <-chan time.Time
		if current.readOnly {
			look = time.After(roomInterval)
		}
		select {
		case <-look:
			if !s.dir.isFull() {
				current.kill() // it has taken no write
				current = s.relaunch(ctx)
			}
		case <-ctx.Done():
			return current.stop()
		case <-current.exited:
			s.log.Error("Redis died; restarting it", "cause", current.failure())
			current = s.relaunch(ctx)
		}
	}
	return nil
}

// relaunch tries until a server is up. It gives nil if ctx ends first.
func (s supervisor) relaunch(ctx context.Context) *process {
	for delay := firstRestartDelay; pause.For(ctx, delay) == nil; delay = min(2*delay, longestRestartDelay) {
		next, err := s.launch(ctx)
		if err == nil {
			s.log.Info("Redis is back")
			return next
		}
		if ctx.Err() == nil {
			s.log.Error("Redis did not restart; trying again", "cause", err)
		}
	}
	return nil
}
