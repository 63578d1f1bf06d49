package cli_test

import (
	"bufio"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/oauth2-proxy/mockoidc"

	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

// writeCertificate puts a new certificate and its key in one file, and gives a pool that trusts it.
func writeCertificate(t *testing.T, path string) *x509.CertPool {
	public, private, err := ed25519.GenerateKey(nil)
	Check(t, err)
	template := &x509.Certificate{
		NotAfter: time.Now().Add(time.Hour), DNSNames: []string{"localhost"}, IPAddresses: []net.IP{{127, 0, 0, 1}},
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	Check(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	Check(t, err)
	text := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})
	Check(t, os.WriteFile(path, append(text, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...), 0o600))
	pool := x509.NewCertPool()
	pool.AppendCertsFromPEM(text)
	return pool
}

func freeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Check(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

// launch runs a program until the test ends, and gives what it prints.
func launch(t *testing.T, dir string, env []string, program string, args ...string) io.Reader {
	command := exec.Command(program, args...)
	command.Dir, command.Env, command.Stderr = dir, append(os.Environ(), env...), t.Output()
	printed, err := command.StdoutPipe()
	Check(t, err)
	Check(t, command.Start())
	t.Cleanup(func() {
		Check(t, command.Process.Signal(syscall.SIGTERM))
		Check(t, command.Wait())
	})
	return printed
}

func linkIn(t *testing.T, printed io.Reader) string {
	for lines := bufio.NewScanner(printed); lines.Scan(); {
		if strings.Contains(lines.Text(), "/console/welcome/") {
			return strings.TrimSpace(lines.Text())
		}
	}
	t.Fatal("no link was printed")
	return ""
}

// browserAt has an address of its own on the loopback network.
func browserAt(t *testing.T, last byte, trusted *x509.CertPool) *http.Client {
	jar, err := cookiejar.New(nil)
	Check(t, err)
	dialer := &net.Dialer{LocalAddr: &net.TCPAddr{IP: net.IP{127, 0, 0, last}}}
	return &http.Client{Jar: jar, Transport: &http.Transport{
		DialContext: dialer.DialContext, TLSClientConfig: &tls.Config{RootCAs: trusted}, DisableKeepAlives: true,
	}}
}

// open gets a page, or posts a form to it. The status is 0 if no answer came.
func open(t *testing.T, browser *http.Client, address string, form url.Values, headers ...string) (int, string) {
	request, err := http.NewRequest(http.MethodGet, address, strings.NewReader(form.Encode()))
	Check(t, err)
	if form != nil {
		request.Method = http.MethodPost
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		request.Header.Set("Origin", request.URL.Scheme+"://"+request.URL.Host)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := browser.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	Check(t, err)
	return response.StatusCode, string(body)
}

func TestTheFirstLinkOpensOverTLSAndALostPasswordIsRecovered(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	browser := browserAt(t, 1, writeCertificate(t, filepath.Join(dir, "site.pem")))
	link := linkIn(t, launch(t, dir, nil, "assay", "serve", "--listen", ":0", "--tls-cert", "site.pem", "--no-workers"))
	site, _, _ := strings.Cut(link, "/console")
	if !strings.HasPrefix(site, "https://localhost:") {
		t.Fatalf("the link is %s", link)
	}
	if status, page := open(t, browser, link, url.Values{"password": {"soon forgotten"}}); !strings.Contains(page, "Sign out") {
		t.Fatalf("the link gives %d: %s", status, page)
	}

	renewed := browserAt(t, 1, writeCertificate(t, filepath.Join(dir, "site.pem")))
	testkit.Eventually(t, "the new certificate is served", func() bool {
		status, _ := open(t, renewed, site+"/healthz", nil)
		return status == http.StatusOK
	})
	printed, err := exec.Command("assay", "user", "recover", "admin", "--public-url", site, "--data-dir", dir+"/assay-data").Output()
	Check(t, err)
	link = linkIn(t, strings.NewReader(string(printed)))
	open(t, renewed, link, url.Values{"password": {"remembered this time"}})
	for password, want := range map[string]int{"soon forgotten": 401, "remembered this time": 200} {
		if got, _ := open(t, renewed, site+"/console/sign-in", url.Values{"name": {"admin"}, "password": {password}}); got != want {
			t.Errorf("%q gives %d, want %d", password, got, want)
		}
	}
	if _, page := open(t, renewed, site+"/console/audit", nil); !strings.Contains(page, "user.recover") {
		t.Error("the recovery is not in the audit log")
	}
}

// TestBehindNginx takes the proxy's settings from the manual.
func TestBehindNginx(t *testing.T) {
	t.Parallel()
	nginx, dir, front, back := testkit.Need(t, "nginx"), t.TempDir(), freeAddress(t), freeAddress(t)
	trusted, site := writeCertificate(t, filepath.Join(dir, "site.pem")), "https://"+front
	provider, err := mockoidc.Run()
	Check(t, err)
	t.Cleanup(func() { _ = provider.Server.Close() })

	manual, err := os.ReadFile("../docs/sign-in.md")
	Check(t, err)
	server := strings.NewReplacer("443", front, "127.0.0.1:8080", back, "/etc/assay/site.crt", dir+"/site.pem",
		"/etc/assay/site.key", dir+"/site.pem").Replace(string(regexp.MustCompile("(?s)```nginx\n(.*?)```").FindSubmatch(manual)[1]))
	var folders string
	for _, kind := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		folders += fmt.Sprintf("%s_temp_path %s/%[1]s;\n", kind, dir)
	}
	config := "daemon off; master_process off; pid nginx.pid; events {} http { access_log off;\n" + folders + server + "}"
	Check(t, os.WriteFile(filepath.Join(dir, "nginx.conf"), []byte(config), 0o600))
	launch(t, dir, nil, nginx, "-p", dir, "-c", "nginx.conf", "-e", "stderr")
	link := linkIn(t, launch(t, dir, []string{"ASSAY_OIDC_CLIENT_SECRET=" + provider.ClientSecret, "ASSAY_OIDC_ROLES=author=design;reviewer=CN=x,DC=y"},
		"assay", "serve", "--no-workers", "--listen", back, "--public-url", site+"/", "--trusted-proxies", "127.0.0.1",
		"--oidc-issuer", provider.Issuer(), "--oidc-client-id", provider.ClientID))

	admin := browserAt(t, 2, trusted)
	testkit.Eventually(t, "the link opens through the proxy", func() bool {
		status, _ := open(t, admin, link, nil)
		return strings.HasPrefix(link, site+"/console/") && status == http.StatusOK
	})
	if status, page := open(t, admin, link, url.Values{"password": {"a long enough password"}}); !strings.Contains(page, "Sign out") {
		t.Fatalf("the link gives %d: %s", status, page)
	}
	address, err := url.Parse(site)
	Check(t, err)
	if cookies := admin.Jar.Cookies(address); len(cookies) != 1 || cookies[0].Name != "__Host-assay_session" {
		t.Errorf("the cookies are %v", cookies)
	}
	if _, page := open(t, browserAt(t, 3, trusted), site+"/console/sso", nil); !strings.Contains(page, "jane.doe@example.com") {
		t.Errorf("single sign-on gives %s", page)
	}
	large := strings.Repeat("x", 30_000)
	if status, _ := open(t, admin, site+"/console/users", nil, "X-Id-Token", large, "X-Access-Token", large); status != http.StatusOK {
		t.Errorf("large headers give %d", status)
	}

	// One browser uses up its tries, whatever it says of its own address, and its neighbour still has all of theirs.
	try := func(browser *http.Client, number int) int {
		form := url.Values{"name": {fmt.Sprint("user", number)}, "password": {"wrong"}}
		status, _ := open(t, browser, site+"/console/sign-in", form, "X-Forwarded-For", fmt.Sprint("192.0.2.", number))
		return status
	}
	for number := 0; try(admin, number) != http.StatusTooManyRequests; number++ {
		if number == 200 {
			t.Fatal("one address has tried 200 names")
		}
	}
	for number := range 3 {
		if status := try(browserAt(t, 4, trusted), number); status != http.StatusUnauthorized {
			t.Errorf("the neighbour's try gives %d", status)
		}
	}
}

func TestServeRefusesSignInSettingsThatCannotWork(t *testing.T) {
	t.Parallel()
	const provider = "--oidc-issuer https://id.invalid --oidc-client-id a --public-url https://assay.invalid"
	for flags, want := range map[string]string{
		"--no-passwords":                          "need --oidc-issuer",
		"--public-url assay.invalid":              "must start with https://",
		"--public-url http://assay.invalid":       "must start with https://",
		"--public-url https://corp.invalid/assay": "under a path",
		"--trusted-proxies nginx":                 `"nginx" is no address`,
		"--tls-cert missing.pem":                  "missing.pem",
		provider:                                  "at least one --oidc-role",
		provider + " --oidc-role risk=author":     "must be ROLE=GROUP",
	} {
		command := exec.CommandContext(t.Context(), "assay", strings.Fields("serve --listen 127.0.0.1:0 "+flags)...)
		command.Dir = t.TempDir()
		if printed, err := command.CombinedOutput(); err == nil || !strings.Contains(string(printed), want) {
			t.Errorf("%s gives %v: %s", flags, err, printed)
		}
	}
}
