package lists_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/assay-engine/assay/admin/lists"
	"github.com/assay-engine/assay/cli"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

// publisher serves one file, or fails while that is empty.
type publisher struct {
	*httptest.Server
	file      atomic.Value
	unchanged atomic.Int32
}

func publish(t *testing.T, file string) *publisher {
	p := new(publisher)
	p.file.Store(file)
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		file := p.file.Load().(string)
		switch tag := `"` + auth.Digest([]byte(file)) + `"`; {
		case file == "":
			w.WriteHeader(http.StatusServiceUnavailable)
		case r.Header.Get("If-None-Match") == tag:
			p.unchanged.Add(1)
			w.WriteHeader(http.StatusNotModified)
		default:
			w.Header().Set("ETag", tag)
			_, _ = io.WriteString(w, file)
		}
	}))
	t.Cleanup(p.Close)
	return p
}

// fetched makes a request that starts a fetch, and gives the state after it.
func fetched(c Caller, line string, body any) (state *lists.ListState) {
	c.T.Helper()
	asked := Decode[lists.ListFollow](c.Call(line, body))
	testkit.Eventually(c.T, "the fetch ends", func() bool {
		state = stateOf(c)
		return !state.Follow.NextAt.Equal(asked.NextAt)
	})
	return state
}

const follow, fetch = "PUT " + path + "/follow", "POST " + path + "/fetch"

func TestAListFollowsItsURL(t *testing.T) {
	t.Parallel()
	s, p := Start(t, Options{Settings: cli.Settings{RequireReview: true}}), publish(t, parties(0, 100))
	ana := s.As("ana", auth.Admin)
	fetched(ana, follow, map[string]string{"url": p.URL})
	wantLive(s, 1)
	if fetched(ana, fetch, nil); p.unchanged.Load() != 1 {
		t.Error("the second request was not conditional")
	}
	p.file.Store(parties(0, 101))
	fetched(ana, fetch, nil)
	wantLive(s, 2)
	post(ana, 1, "activate", nil).Want(http.StatusOK)
	fetched(ana, fetch, nil)
	wantLive(s, 1) // a rollback stands until the next file

	for file, want := range map[string]string{"": "503", "<html>Back soon</html>": "the file was refused"} {
		p.file.Store(file)
		fetched(ana, fetch, nil)
		wantWarning(s, want)
	}
	s.Call("GET /metrics", nil).Want(http.StatusOK, `assay_list_fetch_failures{list="watch"} 2`)

	p.file.Store(parties(0, 3))
	if state := fetched(ana, fetch, nil); len(state.Held) != 1 || state.Follow.Failures != 0 {
		t.Fatalf("%+v", state)
	}
	ana.Call("GET /me/notifications", nil).Want(http.StatusOK, "list_held")
	post(ana, 3, "confirm", nil).Want(http.StatusForbidden, "other than ana") // she chose the URL
	post(ana, 3, "dismiss", nil).Want(http.StatusOK)
	post(ana, 3, "confirm", nil).Want(http.StatusConflict)
	wantLive(s, 1)

	ana.Call("DELETE "+path+"/follow", nil).Want(http.StatusNoContent)
	ana.Call(fetch, nil).Want(http.StatusNotFound)
}

func TestTheScheduleOutlastsARestart(t *testing.T) {
	t.Parallel()
	first, p := Start(t, Options{}), publish(t, parties(0, 100))
	fetched(first.Caller, follow, map[string]string{"url": p.URL, "every": "1s"})
	first.Stop()
	p.file.Store(parties(0, 101))
	s := Start(t, Options{Redis: first.Redis})
	testkit.Eventually(t, "the next file is live", func() bool { return stateOf(s.Caller).LiveVersion() == 2 })
}

func TestAListGoesStaleByTheClock(t *testing.T) {
	t.Parallel()
	s, p := Start(t, Options{NoWorkers: true}), publish(t, parties(0, 100))
	s.Call(follow, map[string]string{"url": p.URL}).Want(http.StatusOK, `"every":"1h"`)
	s.Call("GET /metrics", nil).Want(http.StatusOK, `assay_list_stale{list="watch"} 0`)
	for _, c := range [][2]string{
		{"followed_at = 1", "no fetch has succeeded"}, {"succeeded_at = next_at", "has not changed since"},
	} {
		Check(t, s.DB.Write(t.Context(), func(tx *db.Tx) error { return tx.Exec("UPDATE list_follows SET " + c[0]) }))
		s.Call(follow, map[string]string{"url": p.URL}).Want(http.StatusOK)
		wantWarning(s, c[1])
		s.Call("GET /metrics", nil).Want(http.StatusOK, `assay_list_stale{list="watch"} 1`)
	}
}

func TestAURLHoldsNoSecret(t *testing.T) {
	t.Parallel()
	s, p := Start(t, Options{NoWorkers: true}), publish(t, "")
	for _, address := range []string{
		"sanctions.csv", strings.Replace(p.URL, "http", "ftp", 1), strings.Replace(p.URL, "//", "//ana:pass@", 1),
		p.URL + "/?token=abc", p.URL + "/a/../b",
	} {
		s.Call(follow, map[string]string{"url": address}).Want(http.StatusUnprocessableEntity, `"field":"url"`)
	}
	s.Call(follow, map[string]string{"url": p.URL, "every": "daily"}).Want(http.StatusUnprocessableEntity, "every")
	s.As("ana", auth.Reviewer).Call(follow, map[string]string{"url": p.URL}).Want(http.StatusForbidden)
}

func TestTheSecretGoesOnlyToItsOwnHost(t *testing.T) {
	t.Parallel()
	const secret = "the-secret-of-the-publisher"
	folder := t.TempDir()
	Check(t, os.WriteFile(filepath.Join(folder, "PUBLISHER"), []byte(secret), 0o600))
	var stored atomic.Int32
	storage := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if stored.Add(1); strings.Contains(fmt.Sprint(r.URL, r.Header), secret) {
			t.Errorf("the other host got the secret: %v %v", r.URL, r.Header)
		}
		_, _ = io.WriteString(w, parties(0, 10))
	}))
	defer storage.Close()
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !strings.Contains(fmt.Sprint(r.URL, r.Header), secret):
			w.WriteHeader(http.StatusForbidden)
		case r.URL.Path == "/echo":
			_, _ = io.WriteString(w, secret+",x\n1,2\n")
		case r.URL.Path == "/short":
			w.Header().Set("Content-Length", "1000")
			_, _ = io.WriteString(w, parties(0, 10))
		case r.URL.Path == "/huge":
			w.Header().Set("Content-Length", fmt.Sprint(lists.MaxFileBytes+1))
		case r.URL.Path == "/old":
			http.Redirect(w, r, "/new", http.StatusFound)
		default:
			http.Redirect(w, r, storage.URL+"/file?signature=1", http.StatusFound)
		}
	}))
	defer front.Close()
	s := Start(t, Options{Settings: cli.Settings{SecretsDir: folder}})
	try := func(page, auth, allowed string) string {
		return fetched(s.Caller, follow, fmt.Sprintf(`{"url":%q,"auth":{"secret":"PUBLISHER",%s},"redirect_to":[%s]}`,
			front.URL+page, auth, allowed)).Follow.Error
	}
	const bearer = `"type":"bearer"`
	for page, want := range map[string]string{
		"/old": "add that to redirect_to", "/echo": "[secret]",
		"/short": "closed the connection", "/huge": "limit of 256 MiB",
	} {
		if got := try(page, bearer, ""); !strings.Contains(got, want) || strings.Contains(got, secret) {
			t.Errorf("%s: got %q, want %q", page, got, want)
		}
	}
	if stored.Load() > 0 {
		t.Error("a host that was not named was called")
	}
	wantLive(s, 0)
	for _, auth := range []string{bearer, `"type":"header","name":"X-Key"`, `"type":"query","name":"token"`} {
		if got := try("/old", auth, `"`+storage.URL+`"`); got != "" {
			t.Errorf("%s: %s", auth, got)
		}
	}
	wantLive(s, 1)
}
