package cli_test

import (
	"bufio"
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/assay-engine/assay/admin/monitoring"
	"github.com/assay-engine/assay/cli/demo"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

// background starts the command, and reads its output up to the first line that matches.
func background(t *testing.T, pattern string, args ...string) (output string, stop func()) {
	t.Helper()
	command := exec.Command("assay", args...)
	command.Env = append(os.Environ(), "ASSAY_ADMIN_KEY="+AdminKey)
	pipe, err := command.StdoutPipe()
	Check(t, err)
	command.Stderr = command.Stdout
	Check(t, command.Start())
	lines := bufio.NewScanner(pipe)
	stop = sync.OnceFunc(func() {
		_ = command.Process.Signal(os.Interrupt)
		for lines.Scan() {
			t.Log(lines.Text())
		}
		if err := command.Wait(); err != nil {
			t.Errorf("assay %s: %v", args[0], err)
		}
	})
	t.Cleanup(stop)
	for wanted := regexp.MustCompile(pattern); lines.Scan(); {
		if output += lines.Text() + "\n"; wanted.Match(lines.Bytes()) {
			return output, stop
		}
	}
	t.Fatalf("assay %s ended with: %s", args[0], output)
	return "", nil
}

var serverURL = regexp.MustCompile(`http://127\.0\.0\.1:\d+`)

func serve(t *testing.T, dataDir string) (Caller, func()) {
	output, stop := background(t, `"msg":"serving"`, "serve", "--listen", "127.0.0.1:0", "--data-dir", dataDir)
	return Caller{T: t, URL: serverURL.FindString(output), Key: AdminKey}, stop
}

func run(c Caller, args ...string) string {
	c.T.Helper()
	command := exec.Command("assay", args...)
	command.Env = append(os.Environ(), "ASSAY_SERVER="+c.URL, "ASSAY_KEY="+c.Key)
	output, err := command.CombinedOutput()
	if err != nil {
		c.T.Fatalf("assay %s: %v: %.2000s", args[0], err, output)
	}
	return string(output)
}

func TestRealRegistersReplayAfterEverythingHasChanged(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "redis-server")
	ofac2021, err := os.ReadFile(testkit.SharedData(t, "ofac_sdn_entities.csv"))
	Check(t, err)
	ofac2019 := regexp.MustCompile(`(?m)^.*,false\r?\n`).ReplaceAll(ofac2021, nil)
	registry := httptest.NewServer(demo.Registry())
	defer registry.Close()

	dataDir := t.TempDir()
	server, stop := serve(t, dataDir)
	server.Call("PUT /admin/lists/sanctions", ofac2019).Want(http.StatusCreated, `"entries":2810`)
	server.Call("PUT /admin/sources/registry", fmt.Sprintf(`{"kind":"http","base_url":%q}`, registry.URL)).Want(http.StatusOK)
	run(server, "push", "../scripts")
	for _, name := range []string{"check_digits", "company_age", "restricted_activity", "watch_list", "registry_status"} {
		server.Activate(name, 1)
	}
	for file, register := range map[string]struct {
		rows  int
		flags string
	}{
		"br_receita_companies.csv": {633, "--set country=BR --map national_id=cnpj --map incorporated_on=opening --map business_description=main_activity"},
		"uk_companies_house.csv":   {1000, "--set country=GB --map name=CompanyName --map national_id=CompanyNumber"},
		"us_sec_companies.csv":     {7605, "--set country=US --map national_id=cik"},
	} {
		output := run(server, append([]string{"submit", testkit.SharedData(t, file), "--format", "jsonl"}, strings.Fields(register.flags)...)...)
		if complete := strings.Count(output, `"complete":true`); complete != register.rows {
			t.Errorf("%s: %d of %d rows are complete", file, complete, register.rows)
		}
	}

	stop()
	registry.Close()
	server, _ = serve(t, dataDir)
	server.Call("PUT /admin/lists/sanctions", ofac2021).Want(http.StatusCreated, `"entries":3673`)
	server.Call("POST /admin/algorithms/company_age/retire", nil).Want(http.StatusNoContent)
	watchList, err := os.ReadFile("../scripts/watch_list.lua")
	Check(t, err)
	server.Deploy(string(bytes.Replace(watchList, []byte("weight = 10"), []byte("weight = 20"), 1)))
	run(server, "book", "screening", "sanctions")
	rescreened := Get[monitoring.Pass](server, "/admin/lists/sanctions/versions/2/screening").Affected
	if got := run(server, "replay", "--all"); got != fmt.Sprintf("%d evaluations replayed, 0 differing\n", 9238+rescreened) {
		t.Error(got)
	}
}
