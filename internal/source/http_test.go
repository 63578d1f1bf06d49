package source

import (
	"compress/gzip"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"pgregory.net/rapid"

	"github.com/assay-engine/assay/test/testkit"
)

func TestAnswers(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		status                  int
		contentType, body, want string
	}{
		"compact":         {200, "", "{\n \"a\": [1, true, null],\n \"b\": \"\\u00e9\" }\n", ok(`{"a":[1,true,null],"b":"é"}`)},
		"exact numbers":   {200, "", `[12345678901234567890, 0.10]`, ok(`[12345678901234567890,0.10]`)},
		"not found":       {404, "", `{"error":"unknown"}`, `{"status":404,"body":{"error":"unknown"}}`},
		"unprocessable":   {422, "", `no`, `{"status":422,"body":"no"}`},
		"empty":           {204, "", ``, `{"status":204,"body":""}`},
		"text":            {200, "", `1 company`, ok(`"1 company"`)},
		"byte order mark": {200, "", "\uFEFF{}", ok(`{}`)},
		"Latin-1":         {200, "application/json; charset=ISO-8859-1", "[\"S\xe3o\"]", ok(`["São"]`)},
		"seven bits":      {200, "text/plain; charset=ISO-2022-JP", "\x1b$B3t<0\x1b(B", ok(`"株式"`)},
		"marked UTF-16":   {200, "application/json", "\xff\xfe[\x001\x00]\x00", ok(`[1]`)},
		"marked bad text": {200, "", "\uFEFFa\xff", ok("\"a\uFFFD\"")},
		"UTF-16":          {200, "application/json; charset=utf-16le", "[\x001\x00]\x00", ok(`[1]`)},
		"XML":             {200, "text/xml", "<?xml version='1.0' encoding='ISO-8859-1'?>\xe3", ok(`"<?xml version='1.0' encoding='ISO-8859-1'?>ã"`)},
		"XML and charset": {200, "text/xml; charset=utf-8", "<?xml encoding='latin1'?>ã", ok(`"<?xml encoding='latin1'?>ã"`)},
		"XML not UTF-16":  {200, "text/xml", "<?xml encoding='UTF-16'?>ã", ok(`"<?xml encoding='UTF-16'?>ã"`)},
		"bad bytes":       {200, "application/json", "[\"a\xff\"]", ok("[\"a\uFFFD\"]")},
		"half a pair":     {200, "", `["\ud83d"]`, ok("[\"\uFFFD\"]")},
	} {
		t.Run(name, func(t *testing.T) {
			serve(t, func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("Content-Type", c.contentType)
				reply(c.status, c.body)(w, r)
			}).wantAnswer(get("/x", ""), c.want)
		})
	}
}

func TestRepliesThatAreErrors(t *testing.T) {
	t.Parallel()
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	serve(t, reply(200, nested(63))).wantAnswer(get("/x", ""), ok(nested(63)))

	for want, handler := range map[string]http.HandlerFunc{
		"answered 401 Unauthorized; check":     reply(401, "ACME"),
		"answered 403 Forbidden":               reply(403, "ACME"),
		"answered 408":                         reply(408, "ACME"),
		"answered 429":                         reply(429, "ACME"),
		"answered 503 Service Unavailable":     reply(503, "ACME"),
		"answered 304":                         reply(304, ""),
		"nested more than 64":                  reply(200, nested(64)),
		"body.ACME: given twice":               reply(200, `{"ACME":1,"ACME":2}`),
		"larger than max_bytes (1048576)":      compressedZeros,
		"closed the connection before it had ": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		f := serve(t, handler)
		f.config.Attempts = 1
		f.wantError(get("/ACME", ""), want)
		if health := f.health(); health.Failures != 1 || health.LastError == "" || strings.Contains(health.LastError, "ACME") {
			t.Errorf("%s: health is %+v", want, health)
		}
	}
}

func compressedZeros(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Encoding", "gzip")
	out := gzip.NewWriter(w)
	_, _ = out.Write(make([]byte, 2<<20))
	_ = out.Close()
}

func TestTimeoutCoversTheBody(t *testing.T) {
	t.Parallel()
	f := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).Flush()
		hang(w, r)
	})
	f.config.Timeout, f.config.Attempts = "50ms", 1
	f.wantError(get("/x", ""), "timed out after 50ms")
}

func TestUntrustedCertificate(t *testing.T) {
	t.Parallel()
	server := httptest.NewUnstartedServer(reply(200, "1"))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	newFixture(t, &Config{Name: "tls", Kind: HTTP, BaseURL: server.URL, Attempts: 1}).wantError(get("/", ""), "certificate is not trusted")
}

func TestAddresses(t *testing.T) {
	t.Parallel()
	f := serve(t, echoURI)
	for _, c := range [][3]string{
		{"/companies/{id}", `{"id":"05.246.123/0001-20"}`, "/v1/companies/05.246.123%2F0001-20"},
		{"companies/{id}.json", `{"id":5246123000120,"full":true}`, "/v1/companies/5246123000120.json?full=true"},
		{"/{a}/{a}", `{"a":"x?y#z @é%"}`, "/v1/x%3Fy%23z%20%40%C3%A9%25/x%3Fy%23z%20%40%C3%A9%25"},
		{"/s", `{"q":"a&b=c","tag":["x",2],"none":null,"empty":{}}`, "/v1/s?q=a%26b%3Dc&tag=x&tag=2"},
		{"/Firms('{id}')/ação", `{"id":12345678901234567890}`, "/v1/Firms('12345678901234567890')/a%C3%A7%C3%A3o"},
		{"/{a}", `{"a":"{b}","b":"1"}`, "/v1/%7Bb%7D?b=1"},
		{"@elsewhere.invalid/", `[]`, "/v1/@elsewhere.invalid/"},
		{"", `{}`, "/v1"},
	} {
		f.wantAnswer(get(c[0], c[1]), ok(`"`+c[2]+`"`))
	}
}

func TestBadRequestsAreNotSentAndLeaveTheBreakerClosed(t *testing.T) {
	t.Parallel()
	f := serve(t, echoURI)
	f.config.Breaker.Failures = 1
	for _, path := range []string{"/..", "../x", "/a/./b", "/%2e%2E/x", "/..%2fx", "/%252e%252e/x", "/..;/x", "/a%5c..%5cb", "/.. /x"} {
		f.wantError(get(path, ""), "could leave the base URL")
	}
	for _, id := range []string{"..", ".", "../x", "%2e%2e", `..\\x`, "a/../../x"} {
		f.wantError(get("/companies/{id}", `{"id":"`+id+`"}`), "could leave the base URL")
	}
	for _, path := range []string{"//elsewhere.invalid", "http://elsewhere.invalid/", "/x?a=1", "/x#y", `/\x`} {
		f.wantError(get(path, ""), "one below the base URL")
	}
	f.wantError(get("/.{a}", `{"a":"."}`), "could leave the base URL")
	f.wantError(get("/{name}", `{"names":"x"}`), `needs the param "name", as a number or a string that is not empty; did you mean "names"?`)
	f.wantError(get("/{id}", `{"id":""}`), `needs the param "id"`)
	f.wantError(get("/{id", ""), "brace")
	f.wantError(get("/100%", ""), `stray "%"`)
	f.wantError(get("/x", `{"a":{"b":1}}`), `the param "a" must be`)
	f.wantError(get("/x", `[1]`), "params must be a table")
	f.wantError(get("/"+strings.Repeat("x", maxURLBytes), ""), "longer than the limit")
	f.wantError(query("x", ""), "use world.get or world.post")
	f.wantRequests(0)
	f.wantAnswer(get("/x", ""), ok(`"/v1/x"`))
}

func TestEveryAcceptedAddressIsBelowTheBase(t *testing.T) {
	t.Parallel()
	base := &url.URL{Scheme: "https", Host: "registry.invalid", Path: "/v1"}
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{"/", "/", ".", "..", "%2e", "%2f", "%25", "2e", `\`, "@", "?", "#", ":", "a", "{p}", "{p}", " "}), 0, 8)
	testkit.Property(t, func(t *rapid.T) {
		template, value := strings.Join(pieces.Draw(t, "path"), ""), strings.Join(pieces.Draw(t, "param"), "")
		target, err := address(base, template, map[string]any{"p": value})
		if err != nil {
			return
		}
		sent, err := url.Parse(target.String())
		if err != nil || sent.Host != base.Host || sent.User != nil || sent.Fragment != "" {
			t.Fatalf("%s: %v", target, err)
		}
		for seen := sent.Path; err == nil; {
			if !strings.HasPrefix(path.Clean(strings.ReplaceAll(seen, `\`, "/"))+"/", "/v1/") {
				t.Fatalf("%s can be read as %s", target, seen)
			}
			if !strings.Contains(seen, "%") {
				break
			}
			seen, err = url.PathUnescape(seen)
		}
	})
}

func TestRedirects(t *testing.T) {
	t.Parallel()
	other := serve(t, echoURI)
	f := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/v1/go":
			w.Header().Set("Location", r.URL.Query().Get("to"))
			w.WriteHeader(http.StatusFound)
		case "/v1/loop":
			http.Redirect(w, r, "/v1/loop", http.StatusTemporaryRedirect)
		default:
			echoURI(w, r)
		}
	})
	to := func(location string) string { return fmt.Sprintf(`{"to":%q}`, location) }
	for _, location := range []string{other.config.BaseURL + "/x", "/private", "/v10", "../private", "/v1/%2e%2e/private", strings.TrimPrefix(other.config.BaseURL, "http:")} {
		f.wantError(get("/go", to(location)), "outside its base URL")
	}
	f.wantRequests(6)
	other.wantRequests(0)

	f.wantAnswer(get("/go", to("/v1/moved")), ok(`"/v1/moved"`))
	f.wantError(get("/loop", ""), "redirected more than 5 times")
	f.wantError(post("/loop", `{}`), "answered 307 Temporary Redirect, which was not followed")
	asGet := post("/go", `{}`)
	asGet.Params = []byte(to("/v1/moved"))
	f.wantError(asGet, "answered 302 Found, which was not followed")
}

func TestPostSendsJSONAndHeaders(t *testing.T) {
	t.Parallel()
	f := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_ = json.MarshalWrite(w, []string{r.Method, r.Header.Get("Content-Type"), r.Header.Get("Api-Version"), string(body)})
	})
	f.config.Headers = map[string]string{"api-version": "2"}
	f.wantAnswer(post("/x", `[1]`), ok(`["POST","application/json","2","[1]"]`))
	f.wantAnswer(post("/x", ""), ok(`["POST","application/json","2","{}"]`))
}
