package source

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
)

const secret = `k3y/+"<é>= Zq9`

func TestCredentialsAreSentAndNeverEchoed(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		auth Auth
		sent func(*http.Request) bool
	}{
		"bearer": {Auth{Type: BearerAuth}, func(r *http.Request) bool { return r.Header.Get("Authorization") == "Bearer "+secret }},
		"header": {Auth{Type: HeaderAuth, Name: "X-Key"}, func(r *http.Request) bool { return r.Header.Get("X-Key") == secret }},
		"query":  {Auth{Type: QueryAuth, Name: "key"}, func(r *http.Request) bool { return r.URL.Query().Get("key") == secret }},
		"basic": {Auth{Type: BasicAuth, Username: "assay"}, func(r *http.Request) bool {
			user, password, _ := r.BasicAuth()
			return user == "assay" && password == secret
		}},
		"basic with a key alone": {Auth{Type: BasicAuth}, func(r *http.Request) bool {
			user, password, _ := r.BasicAuth()
			return user == secret && password == ""
		}},
	} {
		t.Run(name, func(t *testing.T) {
			f := serve(t, func(w http.ResponseWriter, r *http.Request) {
				echo := r.Header.Get("Authorization") + r.Header.Get("X-Key") + r.URL.RawQuery
				switch {
				case !c.sent(r):
					w.WriteHeader(http.StatusUnauthorized)
				case r.URL.Path == "/v1/moved":
					http.Redirect(w, r, "/v1/json", http.StatusMovedPermanently)
				case r.URL.Path == "/v1/json":
					_ = json.MarshalWrite(w, map[string]string{echo: echo})
				default:
					reply(400, "bad: "+echo)(w, r)
				}
			})
			f.config.Auth = c.auth
			f.config.Auth.Secret = "KEY"
			f.setSecret("KEY", secret)
			echo := map[AuthType]string{BearerAuth: "Bearer ", QueryAuth: "key=", BasicAuth: "Basic "}[c.auth.Type] + redacted
			for path, want := range map[string]string{
				"/moved": ok(fmt.Sprintf(`{%q:%[1]q}`, echo)),
				"/text":  fmt.Sprintf(`{"status":400,"body":"bad: %s"}`, echo),
			} {
				got, err := f.ask(get(path, ""))
				if got = strings.NewReplacer("]==", "]", "]=", "]").Replace(got); got != want { // base64's padding says nothing
					t.Errorf("got %s, %v; want %s", got, err, want)
				}
			}
		})
	}
}

func TestSecretIsHiddenHoweverItIsSpelled(t *testing.T) {
	t.Parallel()
	for _, c := range [][3]string{
		{"ab/cd+ef", `["\u0061b\/cd+ef"]`, `["[secret]"]`},
		{"ab/cd+ef", `{"sent":"{\"k\":\"ab\\/cd+ef\"}"}`, `{"sent":"{\"k\":\"[secret]\"}"}`},
		{"ab/cd+ef", `?k=ab%2fcd%2bef&next=ab%252Fcd%252Bef`, `"?k=[secret]&next=[secret]"`},
		{"ab<cd>ef", `<p>ab&lt;cd&gt;ef</p>`, `"<p>[secret]</p>"`},
		{"31415926", `{"key":31415926,"other":3}`, `{"key":"[secret]","other":3}`},
	} {
		f := serve(t, reply(200, c[1]))
		f.config.Auth = Auth{Type: BearerAuth, Secret: "KEY"}
		f.setSecret("KEY", c[0])
		f.wantAnswer(get("/x", ""), ok(c[2]))
	}
}

func TestErrorsHoldNoSecretOrCompany(t *testing.T) {
	t.Parallel()
	f := serve(t, func(w http.ResponseWriter, r *http.Request) {
		connection, _, _ := http.NewResponseController(w).Hijack()
		fmt.Fprintf(connection, "%s\r\n\r\n", r.RequestURI)
		_ = connection.Close()
	})
	f.config.Auth, f.config.Attempts = Auth{Type: QueryAuth, Name: "key", Secret: "KEY"}, 1
	f.setSecret("KEY", "Zq9Zq9Zq9")
	f.wantError(get("/x", `{"key":"mine"}`), "a script cannot set")
	for _, want := range []string{"does not speak the protocol", "connection refused"} {
		_, err := f.ask(get("/ACME", ""))
		if said := fmt.Sprint(err, f.health()); !strings.Contains(said, want) || strings.Contains(said, "Zq9") || strings.Contains(said, "ACME") {
			t.Errorf("got %s; want %q alone", said, want)
		}
		f.server.Close()
	}
}

func TestSecretsAreReadAtEachUse(t *testing.T) {
	f := serve(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, len(r.Header.Get("X-Key"))) })
	f.config.Auth, f.config.CacheTTL = Auth{Type: HeaderAuth, Name: "X-Key", Secret: "KEY"}, "0s"
	t.Setenv("KEY", "not under the prefix")
	f.wantError(get("/x", ""), "the secret KEY is not set: give it as ASSAY_SECRET_KEY, or as the file KEY")
	f.setSecret("KEY", "\uFEFFabc\r\n")
	f.wantAnswer(get("/x", ""), ok("3"))
	f.setSecret("KEY", "abcd")
	f.wantAnswer(get("/x", ""), ok("4"))
	f.setSecret("KEY", "two\nlines")
	f.wantError(get("/x", ""), "must be one line")
	t.Setenv("ASSAY_SECRET_KEY", "abcde")
	f.wantAnswer(get("/x", ""), ok("5"))
}
