package source

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-engine/assay/test/testkit"
)

// bounced is the cluster behind a PgBouncer that gives every client the same connection in turn.
func (c cluster) bounced(t *testing.T) cluster {
	const settings = "[databases]\npostgres = host=%[1]s port=5432\n[pgbouncer]\nunix_socket_dir = %[1]s\n" +
		"listen_port = 6432\nauth_type = trust\nauth_file = users.txt\npool_mode = transaction\ndefault_pool_size = 1\n"
	dir := c.server.Dir
	for name, text := range map[string]string{"pgbouncer.ini": fmt.Sprintf(settings, dir), "users.txt": `"postgres" ""` + "\n"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	bouncer := c.server.Command(testkit.Need(t, "pgbouncer"), "pgbouncer.ini")
	if err := bouncer.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = bouncer.Process.Kill()
		_ = bouncer.Wait()
	})
	testkit.Eventually(t, "PgBouncer listens", func() bool {
		_, err := os.Stat(filepath.Join(dir, ".s.PGSQL.6432"))
		return err == nil
	})
	c.url = strings.Replace(c.url, "port=5432", "port=6432", 1)
	return c
}

func (c cluster) listsAsJSON(t *testing.T) {
	c.source(t, `SELECT @a::jsonb AS a, @b::json AS b, '["x", 1]'::jsonb @> @c AS c, 'x' = ANY(@d) AS d, @e::jsonb AS e`).
		wantAnswer(query("q", `{"a":["x",1,true],"b":["\""],"c":[1],"d":["x"],"e":[]}`),
			`{"rows":[{"a":["x",1,true],"b":["\""],"c":true,"d":true,"e":[]}]}`)
}

func (c cluster) searchPath(t *testing.T) {
	for _, option := range []string{
		"search_path=%22it%27s%22,public", "options=-c%20search_path%3D%22it%27s%22,public", "options=--search_path%3D%22it%27s%22",
	} {
		f := c.source(t, "SELECT n FROM elsewhere")
		f.config.DatabaseURL += "&" + option
		f.wantAnswer(query("q", ""), `{"rows":[{"n":1}]}`)
	}
	c.source(t, "SELECT n FROM elsewhere").wantError(query("q", ""), "does not exist")
}
