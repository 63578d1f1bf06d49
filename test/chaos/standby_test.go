//go:build linux

package chaos

import (
	"net/http"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/assay-engine/assay/admin/status"
	"github.com/assay-engine/assay/cli"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

// The standby is cut off before the primary fails, so that an evaluation which Redis dropped too early is lost.
func TestPromotingAStandbyLosesNothing(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		name                      string
		synchronous, lost, hanged bool
	}{
		{name: "asynchronous and lost", lost: true},
		{name: "asynchronous and behind, and the primary hangs", hanged: true},
		{name: "synchronous and lost", synchronous: true, lost: true},
		{name: "synchronous and behind", synchronous: true},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			primary := startPostgres(t)
			standby := primary.startStandby()
			if test.synchronous {
				primary.set("synchronous_standby_names", "*")
			}
			s := startService(t, primary.url(standby))

			s.suffer("standby", func() {
				if test.lost {
					standby.kill()
				} else {
					Check(t, syscall.Kill(primary.awaitSender(), syscall.SIGSTOP))
				}
			})
			if seen := Get[status.Status](s.api.caller(), "/admin/status"); seen.Unfiled == 0 || seen.UnfiledAgeSeconds == 0 {
				t.Errorf("the status shows %d unfiled for %v s", seen.Unfiled, seen.UnfiledAgeSeconds)
			}
			s.wantDoctor(false, "standby of the database confirms writes") // a new process knows it too
			wantFailure(t, "worker", s.storage, "standby of the database confirms writes")
			filed := primary.number("SELECT count(*) FROM evaluations")
			if test.hanged {
				primary.signal(syscall.SIGSTOP)
			} else {
				primary.kill()
			}
			if test.lost {
				standby.restartStandby()
			}
			if copied := standby.number("SELECT count(*) FROM evaluations"); !test.synchronous && copied >= filed {
				t.Errorf("the standby has %d of %d, so the test proves nothing", copied, filed)
			}
			standby.Exec(t, "SELECT pg_promote()")
			s.verify()
		})
	}
}

func TestAStandbyNeedsAGrantAndMayBeRetired(t *testing.T) {
	t.Parallel()
	primary := startPostgres(t)
	storage := cli.Storage{Redis: startRedis(t).url(), Database: primary.url()}
	api := startAPI(t, storage).caller()

	// An archiver of the log confirms nothing until a segment is full, and is no standby.
	archiver := newProcess(t, primary.Command("pg_receivewal").Path, "--dbname", primary.URL(), "-D", t.TempDir())
	archiver.start(func() bool { return primary.number("SELECT count(*) FROM pg_stat_replication") == 1 })
	api.Deploy(Threshold("size", 1))
	wantDoctor(t, storage, false, "has no standby that is up to date", "no worker is alive", "faults to fix: 1")
	archiver.kill()

	primary.Exec(t, "REVOKE pg_read_all_stats FROM assay")
	standby := primary.startStandby()
	awaitReadiness(api, "grant Assay's user pg_read_all_stats")
	primary.Exec(t, "GRANT pg_read_all_stats TO assay")
	awaitReadiness(api, `"ok"`)
	api.Score(Company(1))

	standby.kill()
	awaitReadiness(api, "run assay retire-standby")
	api.Call("POST /admin/algorithms", Threshold("size", 2), "Content-Type", "text/plain").
		Want(http.StatusServiceUnavailable, "no standby")
	output, err := exec.Command(binary, "retire-standby", "--database", storage.Database).CombinedOutput()
	if err != nil || !strings.Contains(string(output), "Retired") {
		t.Fatalf("%v\n%s", err, output)
	}
	testkit.Eventually(t, "work is taken again", func() bool {
		return api.Call("POST /score_evaluations", List(Company(2))).Status == http.StatusAccepted
	})
}
