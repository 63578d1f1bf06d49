// Package doctor examines a deployment through its Redis (doctor.go) and its database (database.go),
// and says what to change.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/disk"
	"github.com/assay-engine/assay/internal/store"
)

// Level says how much a finding matters.
type Level string

// A fault loses data or stops work now. A warning may do so later.
const (
	OK      Level = "ok"
	Warning Level = "warning"
	Fault   Level = "FAULT"
)

// Finding is the outcome of one check.
type Finding struct {
	Level Level
	Text  string
}

type findings []Finding

func (f *findings) add(level Level, format string, args ...any) {
	*f = append(*f, Finding{level, fmt.Sprintf(format, args...)})
}

// Examine changes nothing. With an error it gives what it had found by then.
func Examine(ctx context.Context, s *store.Store, databaseURL string) ([]Finding, error) {
	masters, err := s.Masters(ctx)
	if err != nil {
		return nil, err
	}
	var found findings
	for _, master := range masters {
		version := cmp.Or(master.Info["valkey_version"], master.Info["redis_version"])
		found.add(OK, "master %s: version %s, replicas: %d", master.Address, version, master.Replicas())
		for _, hazard := range s.Hazards(master) {
			found.add(Fault, "%v", hazard)
		}
		found.durability(ctx, master)
		found.files(ctx, s, master)
		found.memory(master)
	}
	found.readiness(s)
	processes, err := s.Processes(ctx)
	if err != nil {
		return found, err
	}
	found.processes(processes)
	if err := found.backlog(ctx, s); err != nil {
		return found, err
	}
	if err := found.filer(ctx, s); err != nil {
		return found, err
	}
	d, err := db.Visit(ctx, databaseURL)
	if err != nil {
		found.add(Fault, "%v", err)
		return found, nil
	}
	var ofLists []Finding
	if found.database(ctx, s, d) {
		ofLists, err = ExamineLists(ctx, d)
	}
	return append(found, ofLists...), errors.Join(err, d.Close())
}

func (f *findings) durability(ctx context.Context, master store.Master) {
	if _, told := master.Info["maxmemory_policy"]; !told {
		f.add(Warning, "this Redis hides maxmemory-policy: make sure that it is noeviction")
	}
	if master.Info["aof_last_bgrewrite_status"] == "err" {
		f.add(Warning, "the last rewrite of the append-only file failed: check Redis's log, and its free disk and memory")
	}
	switch fsync := master.Setting(ctx, "appendfsync"); {
	case master.Info["aof_enabled"] != "1":
	case master.Info["min_slaves_good_slaves"] == "0":
		f.add(Fault, "this Redis takes no writes: its disk is full, or min-replicas-to-write is not met")
	case fsync == "always" && master.Setting(ctx, "no-appendfsync-on-rewrite") == "yes":
		f.add(Warning, "a power cut during a rewrite would lose the last writes: set no-appendfsync-on-rewrite to no")
	case fsync == "always":
		f.add(OK, "every write is on disk before it is acknowledged")
	case fsync == "":
		f.add(Warning, "this Redis hides appendfsync: make sure that it is always")
	default:
		f.add(Warning, "a power cut would lose the last writes: set appendfsync to always (it is %q)", fsync)
	}
}

func (f *findings) files(ctx context.Context, s *store.Store, master store.Master) {
	if s.MayBeTorn(ctx, master) {
		f.add(Warning, "the append-only file has not been rewritten since Redis started, so a crash may have left it torn: "+
			"start Assay with leave to run BGREWRITEAOF, or run that yourself")
	}
	if dir := master.Dir(ctx); dir != "" {
		f.disk("Redis's", dir, 0)
	} else {
		f.add(Warning, "Redis's disk cannot be seen from here, and Redis stops if that fills: watch it yourself")
	}
}

// disk warns while a tenth of what the store holds would still fit.
func (f *findings) disk(whose, dir string, held int64) {
	switch space, err := disk.Of(dir); {
	case err != nil:
		f.add(Warning, "%s disk cannot be measured: %v", whose, err)
	case space.Spare() < 0:
		f.add(Fault, "%s disk, at %s, has only %d MiB free, so new work is refused: make room", whose, dir,
			space.Free/mebibyte)
	case space.Spare() < max(3*space.Reserve, held/10):
		f.add(Warning, "%s disk, at %s, has only %d MiB free: make room", whose, dir, space.Free/mebibyte)
	default:
		f.add(OK, "%s disk has %d MiB free", whose, space.Free/mebibyte)
	}
}

func (f *findings) memory(master store.Master) {
	used := master.Number("used_memory") / mebibyte
	if master.Capacity() == 0 {
		f.add(Warning, "%.0f MiB are used, and Assay cannot tell when this Redis is full: set maxmemory", used)
		return
	}
	f.add(OK, "%.0f of %.0f MiB are used", used, master.Capacity()/mebibyte)
	if master.Number("maxmemory") == 0 && !master.IsLocal() {
		f.add(Warning,
			"this Redis is taken to have its whole machine: set maxmemory if it is in a container or has neighbours")
	}
}

func (f *findings) readiness(s *store.Store) {
	const remedy = "see to the backlog and the filer, raise maxmemory, or add memory or masters"
	switch refusal, fullness := s.Ready(), s.Fullness(); {
	case fullness >= 1:
		f.add(Fault, "new work is refused, because Redis is nearly full: %s", remedy)
	case refusal != nil:
		f.add(Fault, "new work is refused, because %v", refusal)
	case fullness > 0.8:
		f.add(Warning, "Redis is %.0f%% of the way to refusing new work: %s", 100*fullness, remedy)
	}
}

func (f *findings) processes(processes []store.Process) {
	workers := 0
	for _, process := range processes {
		if process.Worker {
			workers++
		}
		for _, version := range process.Restrained {
			f.add(Warning, "%s restrains version %d of %s, which keeps hitting limits: fix it or roll it back", process.Host,
				version.Version, version.Name)
		}
		for _, source := range process.Sources {
			if source.Breaker == "open" {
				f.add(Warning, "%s has stopped calling the source %s: %s", process.Host, source.Name, source.LastError)
			}
		}
	}
	if workers == 0 {
		f.add(Fault,
			"no worker is alive, so queued evaluations will not finish: start assay worker, or assay serve with its workers")
		return
	}
	f.add(OK, "live processes: %d, with workers: %d", len(processes), workers)
}

func (f *findings) backlog(ctx context.Context, s *store.Store) error {
	backlog, err := s.Backlog(ctx)
	if err != nil {
		return err
	}
	oldest, err := s.OldestOpen(ctx)
	if err != nil {
		return err
	}
	if age := time.Since(oldest); !oldest.IsZero() && age > time.Minute {
		f.add(Warning, "the backlog is %d, and its oldest has waited %v: look at the sources, or add workers", backlog,
			age.Round(time.Second))
	} else {
		f.add(OK, "the backlog is %d", backlog)
	}
	return nil
}
