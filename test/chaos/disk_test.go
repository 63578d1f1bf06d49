//go:build linux

package chaos

import (
	"crypto/rand"
	"encoding/base64"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

const fullDisk = "disk is full"

// onSmallDisk starts the one binary with its own stores. Where no disk can be mounted, the test is skipped.
func onSmallDisk(t *testing.T) (api Caller, dir string, fill, free func()) {
	dir = t.TempDir()
	fillFor, free, mounted := smallDisk(t, dir, nil)
	if !mounted {
		t.Skip("this test may not mount a disk")
	}
	api = startSupervising(t, dir).caller()
	api.Deploy(Threshold("size", 1))
	return api, dir, func() { fillFor(nil) }, free
}

// noise is text that does not compress.
func noise(size int) string {
	random := make([]byte, size)
	_, _ = rand.Read(random) // it never fails
	return base64.StdEncoding.EncodeToString(random)
}

func TestWorkIsRefusedBeforeItFillsTheDisk(t *testing.T) {
	t.Parallel()
	api, _, _, _ := onSmallDisk(t)
	first := api.Score(Company(0))[0]
	for i, refusals := 0, 0; refusals < 3; i++ {
		batch := make([]string, 100)
		for j := range batch {
			batch[j] = Company(100*i+j, `"noise":"`+noise(8<<10)+`"`)
		}
		if reply := api.Call("POST /score_evaluations?wait=1m", List(batch...)); reply.Status != http.StatusOK {
			reply.Want(http.StatusServiceUnavailable, fullDisk)
			refusals++
		}
	}
	api.Call("GET /score_evaluations/"+first.ID, nil).Want(http.StatusOK)
	api.Call("GET /companies", nil).Want(http.StatusOK) // so all that was accepted has been filed
}

func TestReadsGoOnWhenSomethingElseFillsTheDisk(t *testing.T) {
	t.Parallel()
	api, dir, fill, free := onSmallDisk(t)
	first := api.Score(Company(0))[0]
	api.Call("GET /companies", nil).Want(http.StatusOK)

	fill()
	awaitReadiness(api, fullDisk)
	testkit.Eventually(t, "Redis has given up writing", func() bool {
		report, healthy := runAssay("doctor", "--data-dir", dir)
		return !healthy && strings.Contains(report, dir) && strings.Contains(report, "takes no writes")
	})
	testkit.Eventually(t, "reads are served", func() bool {
		return api.Call("GET /score_evaluations/"+first.ID, nil).Status == http.StatusOK
	})
	api.Call("GET /companies", nil).Want(http.StatusOK)
	wantRefusal(api, fullDisk, "POST /score_evaluations", "GET /readyz")

	free()
	testkit.Eventually(t, "work is taken again", func() bool {
		return api.Call("POST /score_evaluations?wait=1m", List(Company(1))).Status == http.StatusOK
	})
	if report, _ := runAssay("doctor", "--data-dir", dir); !strings.Contains(report, "every write is on disk") {
		t.Errorf("the doctor says:\n%s", report)
	}
}

func TestWritesAfterATornTransactionSurviveTheNextRestart(t *testing.T) {
	t.Parallel()
	redis := startRedis(t)
	api := startAPI(t, storageOf(t, redis.url())).caller() // with no worker, so that what it accepts stays in Redis
	dir := redis.client.ConfigGet(t.Context(), "dir").Val()["dir"]

	redis.kill()
	awaitReadiness(api, "not answering")
	increments, err := filepath.Glob(filepath.Join(dir, "appendonlydir", "*.incr.aof"))
	Check(t, err)
	file, err := os.OpenFile(slices.Max(increments), os.O_WRONLY|os.O_APPEND, 0)
	Check(t, err)
	_, err = file.WriteString("*1\r\n$5\r\nMULTI\r\n*3\r\n$3\r\nSET\r\n$1\r\na\r\n$1\r\n1\r\n*3\r\n$3\r\nSET\r\n$1")
	Check(t, err)
	Check(t, file.Close())
	redis.start()
	awaitReadiness(api, `"ok"`)
	accepted := api.Submit(companyOf(1))[0]

	redis.kill()
	awaitReadiness(api, "not answering")
	redis.start()
	awaitReadiness(api, `"ok"`)
	api.Call("GET /score_evaluations/"+accepted.ID, nil).Want(http.StatusOK)
}
