// Package testkit gives tests the real things that they run against.
//
//   - [Redis] and [StartPostgres] start private servers that end with the test.
//   - [Database], [SQLite] and [Postgres] give empty databases.
//   - [Need] and [SharedData] find programs and public data, or skip.
//   - [Eventually] waits for a state that has no signal.
package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// Need gives the path of a program. Without it the test is skipped, or fails in CI.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		path, err = exec.LookPath("/usr/sbin/" + program) // which Debian puts on root's PATH alone
	}
	if err != nil {
		missing(t, program)
	}
	return path
}

func missing(t testing.TB, program string) {
	t.Helper()
	if inCI() {
		t.Fatalf("%s is not installed, and CI must run every test", program)
	}
	t.Skipf("%s is not installed", program)
}

func inCI() bool { return os.Getenv("CI") != "" }

// SharedData gives the path of a file in shared/data beside the checkout. Without that folder the test is skipped.
func SharedData(t testing.TB, name string) string {
	t.Helper()
	folder := filepath.Join(checkout(t), "..", "shared", "data")
	if !exists(folder) {
		t.Skipf("%s is public data that is not part of the repository, and there is no shared/data beside the checkout", name)
	}
	path := filepath.Join(folder, name)
	if !exists(path) {
		t.Fatalf("shared/data has no %s", name)
	}
	return path
}

func checkout(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for !exists(filepath.Join(dir, "go.mod")) {
		if dir == filepath.Dir(dir) {
			t.Fatal("the working directory is outside the checkout")
		}
		dir = filepath.Dir(dir)
	}
	return dir
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Eventually polls until the condition holds. Its deadline is generous, so that only a fault can reach it.
func Eventually(t testing.TB, what string, condition func() bool) {
	t.Helper()
	deadline := time.Now().Add(time.Minute)
	for delay := time.Millisecond; !condition(); delay = min(2*delay, 50*time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting: %s", what)
		}
		time.Sleep(delay)
	}
}
