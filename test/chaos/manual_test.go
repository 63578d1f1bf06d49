//go:build linux

package chaos

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/assay-engine/assay/cli"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

// quotes gives the first group of each match of a pattern in a page of the manual, which must have some.
func quotes(t *testing.T, page, pattern string) (found []string) {
	t.Helper()
	text, err := os.ReadFile("../../docs/" + page)
	Check(t, err)
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(string(text), -1) {
		found = append(found, match[1])
	}
	if len(found) == 0 {
		t.Fatalf("nothing in %s matches %s", page, pattern)
	}
	return found
}

func TestTheOperatorsShellExamples(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "curl")
	testkit.Need(t, "redis-server")
	dir := t.TempDir()
	api := startAssay(t, "serve", "--listen", "127.0.0.1:0", "--data-dir", filepath.Join(dir, "assay-data")).caller()
	api.Deploy(Threshold("size", 5))
	api.Score(Company(1, `"members":[{"name":"Ana Reis","document":"90511827364"}]`), `{"name":"Zenith","national_id":"SC421617","country":"GB"}`, Company(3, `"employees":9`))

	for _, page := range []struct{ name, prints string }{
		{"data.md", `(?s)Erased 1 evaluations.*Erased 1 evaluations`},
		{"backups.md", `(?s)Saved 3 evaluations.*Restored 3 evaluations.*with workers: 1`},
	} {
		script := "set -eu\ncurl() { command curl --silent --show-error --fail \"$@\"; }\n" + strings.Join(quotes(t, page.name, "(?s)```sh\n(.*?)```"), "")
		shell := exec.CommandContext(t.Context(), "sh", "-c", script)
		shell.Dir, shell.Env = dir, []string{"ASSAY_SERVER=" + api.URL, "ASSAY_KEY=" + api.Key, "PATH=" + filepath.Dir(binary) + ":" + os.Getenv("PATH")}
		if output, err := shell.CombinedOutput(); err != nil || !regexp.MustCompile(page.prints).Match(output) {
			t.Errorf("%s: %v\n%s", page.name, err, output)
		}
	}
}

func TestTheManualsSettingsExist(t *testing.T) {
	t.Parallel()
	output, err := exec.Command(binary, "serve", "--help").Output()
	Check(t, err)
	help := strings.ReplaceAll(string(output), "[no-]", "no-")
	for _, name := range quotes(t, "operations.md", `\| .(--[a-z-]+|ASSAY_[A-Z_]+)`) {
		if !strings.Contains(help, name) {
			t.Errorf("serve has no %s", name)
		}
	}
}

func TestTheManualsRedisServesItsRoutesAndMetrics(t *testing.T) {
	t.Parallel()
	port := freePort(t)
	node := startNode(t, port, &redis.Options{}, append(quotes(t, "operations.md", "(?s)```\n(appendonly.*?)```"), "port "+port))
	storage := cli.Storage{Redis: "redis://assay:PASSWORD@" + node.address(), Database: startPostgres(t).url()}
	api := startServer(t, storage).caller()

	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "name\nBoreal\n")
	}))
	t.Cleanup(registry.Close)
	api.Call("PUT /admin/sources/registry", fmt.Sprintf(`{"kind":"http","base_url":%q}`, registry.URL)).Want(http.StatusOK)
	api.Deploy(`return { name = "listed", sources = { "registry" }, should_run_for = "true",
	  generate_context = function(_, world) return { status = world.get("registry", "/").status } end,
	  evaluate_context = function() return "positive" end }`,
		`return { name = "default", decide = function() return "approve" end }`)
	api.Score(Company(1))
	api.Call("PUT /admin/lists/banned/follow", map[string]string{"url": registry.URL})
	testkit.Eventually(t, "the list is fetched", func() bool {
		return strings.Contains(string(api.Call("GET /metrics", nil).Body), "assay_list_fetch_success")
	})

	for _, route := range quotes(t, "operations.md", `\| .(GET /\S+). \|`) {
		api.Call(strings.ReplaceAll(route, ":name", "listed"), nil).Want(http.StatusOK)
	}
	metrics := api.Call("GET /metrics", nil)
	for _, name := range quotes(t, "operations.md", "`(assay_[a-z_]+)`") {
		metrics.Want(http.StatusOK, "# TYPE "+name+" ")
	}
	if report, healthy := doctor(storage); !healthy || strings.Contains(report, "warning") {
		t.Errorf("the doctor says:\n%s", report)
	}
	node.checkACL()
}
