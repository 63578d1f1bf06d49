package cli_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/assay-engine/assay/internal/source"
	. "github.com/assay-engine/assay/test/servertest"
)

func TestTheAuthorsPage(t *testing.T) { followPage(t, "../docs/testing.md") }
func TestTheModulesPage(t *testing.T) { followPage(t, "../docs/modules.md") }

// followPage saves each example of a page under the name in its first line, and types each command.
func followPage(t *testing.T, path string) {
	t.Parallel()
	page, err := os.ReadFile(path)
	Check(t, err)
	server, dir, id, typed := Start(t, Options{}), t.TempDir(), "", 0
	for _, block := range regexp.MustCompile("(?s)```(\\w+)\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		if block[1] != "console" {
			path := filepath.Join(dir, strings.Fields(block[2])[1])
			Check(t, os.MkdirAll(filepath.Dir(path), 0o700))
			Check(t, os.WriteFile(path, []byte(block[2]), 0o600))
			continue
		}
		for _, step := range regexp.MustCompile(`(?m)^\$ `).Split(block[2], -1)[1:] {
			line, want, _ := strings.Cut(step, "\n")
			if id == "" && strings.Contains(line, "$ID") {
				id = scoreAnUnknownCompany(t, server)
			}
			command := exec.CommandContext(t.Context(), "sh", "-c", line)
			command.Dir, command.Env = dir, append(os.Environ(), "ASSAY_SERVER="+server.URL, "ASSAY_KEY="+server.Key, "ID="+id)
			if got, err := command.CombinedOutput(); err != nil || string(got) != want {
				t.Errorf("%s: %v\ngot:\n%s\nwant:\n%s", line, err, got, want)
			}
			typed++
		}
	}
	if typed == 0 {
		t.Error("the page has no commands")
	}
}

func scoreAnUnknownCompany(t *testing.T, server *Server) string {
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "{}", http.StatusNotFound) }))
	t.Cleanup(registry.Close)
	server.Call("PUT /admin/sources/registry", source.Config{Name: "registry", Kind: source.HTTP, BaseURL: registry.URL}).Want(http.StatusOK)
	server.Activate("registry_status", 1)
	return server.Score(`{"name":"Oficina Sul","national_id":"07526557000100","country":"BR","members":[{"name":"Rui Alves"}]}`)[0].ID
}
