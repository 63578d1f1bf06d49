package store

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/assay-engine/assay/internal/disk"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/pause"
)

// This file looks after Redis's append-only file: that its disk has room, and that a crash has left it sound.

var (
	errDiskFull  = fault.Outage("Redis's disk is full, or nearly")
	errRewriting = fault.Outage("Redis has restarted, and is rewriting its append-only file")
	errNoDisk    = fault.Outage("Redis cannot write its append-only file: its disk may be full")
)

const (
	// evaluationDiskBytes is what an evaluation adds to the append-only file and the database, from acceptance to filing.
	evaluationDiskBytes = 8 << 10

	rewriteInterval = 5 * time.Second
)

// files is what this process knows of one master's.
type files struct {
	runID      string
	dir        string // empty unless it is on this machine
	supervised bool
	askedAt    time.Time // for a rewrite
	denied     bool      // the server allows none
}

// knownFiles is by address. It outlasts a master, so that a disk that has stopped one can still be named.
type knownFiles struct {
	mu sync.Mutex
	of map[string]files
}

func (k *knownFiles) get(ctx context.Context, master Master) files {
	k.mu.Lock()
	known, met := k.of[master.Address]
	k.mu.Unlock()
	if met && known.runID == master.Info["run_id"] {
		return known
	}
	known = files{runID: master.Info["run_id"], dir: master.Dir(ctx)}
	known.supervised = known.dir != "" && exists(filepath.Join(known.dir, "assay.lock"))
	if ctx.Err() == nil {
		k.put(master, known)
	}
	return known
}

func (k *knownFiles) put(master Master, known files) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.of == nil {
		k.of = map[string]files{}
	}
	k.of[master.Address] = known
}

// spare is the least of any disk that can be seen from here.
func (k *knownFiles) spare() (least int64, seen bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, known := range k.of {
		if space, err := disk.Of(known.dir); err == nil && (!seen || space.Spare() < least) {
			least, seen = space.Spare(), true
		}
	}
	return least, seen
}

// Dir is the folder of the server's files. It is empty unless that is on this machine, and the server tells it.
func (m Master) Dir(ctx context.Context) string {
	host, _, _ := net.SplitHostPort(m.Address)
	if !m.IsLocal() && host != "localhost" && !net.ParseIP(host).IsLoopback() {
		return ""
	}
	// A server in a container may answer on loopback, with a path that means something else here.
	dir, inner := m.Setting(ctx, "dir"), m.Setting(ctx, "appenddirname")
	if dir == "" || inner == "" || !exists(filepath.Join(dir, inner)) {
		return ""
	}
	return dir
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// MayBeTorn reports whether a master's append-only file may end in half a transaction. Redis 7.0 loads such a file,
// appends to it, and at its next start drops all that it appended. Only a rewrite mends that. The supervised server
// needs none, because its file is cut before each start.
func (s *Store) MayBeTorn(ctx context.Context, master Master) bool {
	if _, told := master.Info["aof_rewrites"]; !told || master.Info["aof_enabled"] != "1" {
		return false
	}
	unfinished := master.Number("aof_rewrites_consecutive_failures") + master.Number("aof_rewrite_in_progress")
	return master.Number("aof_rewrites") <= unfinished && !s.files.get(ctx, master).supervised
}

// tend starts a rewrite where one is called for, and gives the reason to refuse new work until it is done.
func (s *Store) tend(ctx context.Context, masters []Master) (refusal *fault.Error) {
	for _, master := range masters {
		known, torn := s.files.get(ctx, master), s.MayBeTorn(ctx, master)
		if known.denied || master.Info["role"] == "slave" || !torn && !master.wastesScarceRoom(known.dir) {
			continue
		}
		if master.Info["aof_rewrite_in_progress"] != "1" && time.Since(known.askedAt) > rewriteInterval {
			err := master.client.BgRewriteAOF(ctx).Err()
			known.askedAt, known.denied = time.Now(), isRefusal(err)
			s.files.put(master, known)
		}
		switch {
		case !torn, known.denied:
		case master.Info["aof_last_bgrewrite_status"] == "err":
			refusal = errNoDisk
		default:
			refusal = errRewriting
		}
	}
	return refusal
}

// wastesScarceRoom reports whether a rewrite would help a disk that is filling. Most of the file is work that has
// been filed and dropped, and Redis itself goes by the file's size alone.
func (m Master) wastesScarceRoom(dir string) bool {
	space, err := disk.Of(dir)
	live, file := m.Number("used_memory"), m.Number("aof_current_size")
	return err == nil && space.Spare() < space.Reserve && file > 2*live && float64(space.Free) > 2*live
}

// awaitSound returns once no master's file may be torn, or once a rewrite has failed, which [Store.Ready] then says.
func (s *Store) awaitSound(ctx context.Context) error {
	for {
		masters, err := s.Masters(ctx)
		if err != nil || s.tend(ctx, masters) != errRewriting {
			return err
		}
		if err := pause.For(ctx, rewritePoll); err != nil {
			return err
		}
	}
}
