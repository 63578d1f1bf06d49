//go:build linux

package chaos

import (
	"errors"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/assay-engine/assay/cli"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

const silence = "the database is not answering"

func TestAnOutageOfPostgreSQLIsRefusedAndOutlived(t *testing.T) {
	t.Parallel()
	database := startPostgres(t)
	s := startService(t, database.url())
	routes := []string{"GET /score_evaluations", "GET /companies", "GET /admin/algorithms", "GET /leaderboards/all"}
	s.wantDoctor(true, "PostgreSQL 1", "belong together", "has no standby")

	s.suffer(silence, func() {
		database.signal(syscall.SIGSTOP)
		wantRefusal(s.api.caller(), silence, "GET /companies") // before the process knows
	})
	wantRefusal(s.api.caller(), silence, routes...)
	database.signal(syscall.SIGCONT)
	s.goOn()

	s.suffer(silence, database.kill)
	wantRefusal(s.api.caller(), silence, routes...)
	s.wantDoctor(false, "cannot reach the database", "every write is on disk")
	database.start()
	s.verify()
}

func TestPgBouncerInTransactionMode(t *testing.T) {
	t.Parallel()
	database := startPostgres(t)
	database.startStandby()
	bouncer, startBouncer, url := database.startPgBouncer()
	s := startService(t, url)
	s.wantDoctor(true, "an asynchronous standby has all")

	s.suffer(silence, database.kill)
	database.start()
	s.goOn()
	s.suffer(silence, bouncer.kill)
	startBouncer()
	s.verify()
}

// smallDisk gives a function that leaves a folder no room, and one that gives it back. Where the test may not mount
// a disk of its own, it limits the size of the writers' files instead, and they meet another error.
func smallDisk(t *testing.T, dir string, user *syscall.Credential) (fill func(pids []int), free func(), mounted bool) {
	if *mount && syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=96m,mode=777") == nil {
		t.Cleanup(func() { Check(t, syscall.Unmount(dir, syscall.MNT_DETACH)) })
		ballast := filepath.Join(dir, "ballast")
		return func([]int) {
			if err := os.WriteFile(ballast, make([]byte, 96<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
				t.Fatalf("the disk is not full: %v", err)
			}
		}, func() { Check(t, os.Remove(ballast)) }, true
	}
	var limited []int
	limit := func(bytes string) {
		for _, pid := range limited {
			cmd := exec.Command(testkit.Need(t, "prlimit"), "--pid", strconv.Itoa(pid), "--fsize="+bytes+":")
			cmd.SysProcAttr = &syscall.SysProcAttr{Credential: user} // a user may limit its own processes
			if output, err := cmd.CombinedOutput(); err != nil && syscall.Kill(pid, 0) == nil {
				t.Logf("%v: %s", cmd.Args, output)
			}
		}
	}
	return func(writers []int) {
		limited = writers
		limit("32768")
	}, func() { limit("unlimited") }, false
}

func TestSQLitesDiskFills(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	fill, free, mounted := smallDisk(t, dir, nil)
	s := startService(t, "sqlite:"+filepath.Join(dir, "assay.db"))
	reason := map[bool]string{true: "the database's disk is full", false: silence}[mounted]

	s.suffer(reason, func() { fill([]int{s.api.cmd.Process.Pid, s.worker.cmd.Process.Pid}) })
	s.api.caller().Call("GET /score_evaluations/"+s.feed.events[0].ID, nil).Want(http.StatusOK)
	if mounted {
		s.wantDoctor(false, "has only 0 MiB free")
	}
	free()
	s.verify()
}

func TestPostgreSQLsDiskFills(t *testing.T) {
	t.Parallel()
	database := newPostgres(t)
	fill, free, _ := smallDisk(t, database.Dir, database.user())
	s := startService(t, database.initialize().url())

	s.suffer("the database", func() { fill(database.processes()) })
	free()
	goal := s.load.count() + 1
	testkit.Eventually(t, "work is taken again", func() bool {
		if !database.Running() { // it stops when it is the log that has no room
			database.start()
		}
		return s.load.count() >= goal
	})
	s.verify()
}

func TestTheDoctorNamesUnsafeSettingsOfPostgreSQL(t *testing.T) {
	t.Parallel()
	database := testkit.StartPostgres(t, "fsync=off", "full_page_writes=off", "autovacuum=off")
	storage := cli.Storage{Redis: startRedis(t).url(), Database: database.URL()}
	wantDoctor(t, storage, false, "has never used this database")
	startWorker(t, storage)
	wantDoctor(t, storage, false, "fsync to on", "full_page_writes to on", "autovacuum to on", "faults to fix: 1")
}

func TestTheDoctorAndPairCreateNoDatabase(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	mistyped := cli.Storage{Redis: startRedis(t).url(), Database: "sqlite:" + filepath.Join(dir, "asay.db")}
	for _, command := range []string{"doctor", "pair"} {
		if output, ok := run(command, mistyped); ok || !strings.Contains(output, "asay.db: no such file") {
			t.Errorf("%s says:\n%s", command, output)
		}
	}
	if files, _ := os.ReadDir(dir); len(files) > 0 {
		t.Errorf("they made %v", files)
	}
}
