package main

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/assay-engine/assay/cli/client"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
)

var ctx = context.Background()

// server is a process that listens on loopback.
type server struct {
	client.Client
	process *exec.Cmd
	dir     string
	stopped func() // may be nil
}

func (b *bench) start(healthPath string, command func(address, dir string) *exec.Cmd) *server {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	address := listener.Addr().String()
	check(listener.Close())
	s := &server{
		Client: client.Client{URL: "http://" + address, Key: "the-key-of-the-benchmark"},
		dir:    must(os.MkdirTemp(b.dir, "")),
	}
	log := must(os.Create(filepath.Join(s.dir, "log")))
	defer log.Close()
	s.process = withEnv(command(address, s.dir), "ASSAY_ADMIN_KEY="+s.Key)
	s.process.Stderr = log
	check(s.process.Start())
	until(10*time.Millisecond, func() bool { return s.Get(ctx, healthPath, nil) == nil })
	return s
}

func (s *server) stop() {
	check(s.process.Process.Signal(syscall.SIGTERM))
	_ = s.process.Wait()
	check(os.RemoveAll(s.dir))
	if s.stopped != nil {
		s.stopped()
	}
}

func (b *bench) startOPA() *server {
	return b.start("/health", func(address, _ string) *exec.Cmd {
		return exec.Command(b.opa, "run", "-s", "--skip-version-check", "-a", address, "-l", "error", "--set",
			"decision_logs.console=true", workload+"/peer.rego")
	})
}

// startOn is a build of Assay with its default settings. An empty dataDir stands for one that goes when it stops.
func (b *bench) startOn(binary, dataDir string, flags ...string) *server {
	return b.start("/readyz", func(address, dir string) *exec.Cmd {
		args := []string{"serve", "--listen", address, "--data-dir", cmp.Or(dataDir, filepath.Join(dir, "data"))}
		return exec.Command(binary, append(args, flags...)...)
	})
}

func (b *bench) startEmpty() *server {
	if *postgres == "" {
		return b.startOn(b.assay, "")
	}
	address, drop := newPostgresDatabase()
	s := b.startOn(b.assay, "", "--database", address)
	s.stopped = drop
	return s
}

func (b *bench) startAssay() *server {
	s := b.startEmpty()
	s.setUpWorkload()
	return s
}

// setUpWorkload adds the workload's algorithms and one leaderboard.
func (s *server) setUpWorkload() {
	s.deployWorkload()
	s.call("POST /admin/leaderboards", []byte(`{"name":"top","size":100}`), nil)
}

func (s *server) deployWorkload() {
	for _, source := range workloadAlgorithms() {
		s.deploy(source)
	}
}

func workloadAlgorithms() (sources []string) {
	for _, file := range must(filepath.Glob(workload + "/algorithms/*.lua")) {
		sources = append(sources, string(must(os.ReadFile(file))))
	}
	return sources
}

func (s *server) call(line string, body []byte, out any) {
	method, path, _ := strings.Cut(line, " ")
	must(s.Do(ctx, client.Request{Method: method, Path: path, Body: body}, out))
}

func (s *server) upload(source string) (path string) {
	var version catalog.Version
	s.call("POST /admin/algorithms", []byte(source), &version)
	return fmt.Sprintf("/admin/algorithms/%s/versions/%d", version.Name, version.Version)
}

func (s *server) deploy(source string) { s.call("POST "+s.upload(source)+"/activate", nil, nil) }

// load queues batches, two at a time.
func (s *server) load(batches iter.Seq[[]byte]) {
	var senders errgroup.Group
	senders.SetLimit(2)
	for batch := range batches {
		senders.Go(func() error {
			_, err := s.Persist(ctx, client.Request{Method: http.MethodPost, Path: "/score_evaluations", Body: batch}, nil)
			return err
		})
	}
	check(senders.Wait())
}

// drain waits until every evaluation has finished and been filed, and fails if one timed out.
func (s *server) drain() {
	none := func(status score.Status) bool {
		var page db.Page[struct{}]
		s.call("GET /score_evaluations?limit=1&status="+string(status), nil, &page)
		return len(page.Items) == 0 && page.Next == nil
	}
	until(20*time.Millisecond, func() bool { return none(score.Waiting) && none(score.Processing) })
	if !none(score.TimedOut) {
		panic("an evaluation timed out")
	}
}

func until(pause time.Duration, condition func() bool) {
	for deadline := time.Now().Add(10 * time.Minute); !condition(); time.Sleep(pause) {
		if time.Now().After(deadline) {
			panic("gave up waiting")
		}
	}
}
