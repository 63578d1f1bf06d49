//go:build linux

package chaos

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

// node is a Redis or a Sentinel.
type node struct {
	*process
	client *redis.Client
	port   string
}

var durable = []string{"appendonly yes", "appendfsync always", `save ""`}

// startRedis starts a server with no password and no TLS.
func startRedis(t *testing.T, settings ...string) *node {
	port := freePort(t)
	return startNode(t, port, &redis.Options{}, slices.Concat(durable, settings, []string{"port " + port}))
}

func startNode(t *testing.T, port string, options *redis.Options, settings []string, args ...string) *node {
	dir := t.TempDir()
	config := filepath.Join(dir, "redis.conf")
	Check(t, os.WriteFile(config, []byte(strings.Join(append(settings, "bind 127.0.0.1", "dir "+dir), "\n")), 0o600))
	options.Addr, options.DialerRetries, options.MaxRetries, options.PoolSize = "127.0.0.1:"+port, 1, -1, 1000
	n := &node{newProcess(t, append([]string{testkit.Need(t, *redisServer), config}, args...)...), redis.NewClient(options), port}
	t.Cleanup(func() { _ = n.client.Close() })
	n.start()
	return n
}

func (n *node) start() {
	n.process.start(func() bool { return n.client.Ping(n.t.Context()).Err() == nil })
}

func (n *node) address() string { return "127.0.0.1:" + n.port }
func (n *node) url() string     { return "redis://" + n.address() }

func (n *node) do(args ...any) {
	n.t.Helper()
	Check(n.t, n.client.Do(n.t.Context(), args...).Err())
}

// await waits until the reply to a command holds a text.
func (n *node) await(text string, args ...any) {
	n.t.Helper()
	testkit.Eventually(n.t, fmt.Sprint(args, " gives ", text), func() bool {
		return strings.Contains(fmt.Sprint(n.client.Do(n.t.Context(), args...).Val()), text)
	})
}

func freePort(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Check(t, err)
	defer func() { _ = listener.Close() }()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return port
}

// vault starts servers that speak only TLS, want a client certificate, and give Assay the ACL of the manual.
type vault struct {
	t         *testing.T
	cert, key string // one self-signed certificate serves as authority, server and client
	tls       *tls.Config
}

const rootPassword = "root-password"

func newVault(t *testing.T) *vault {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	Check(t, err)
	template := &x509.Certificate{
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, IsCA: true, BasicConstraintsValid: true,
	}
	template.Subject.CommonName = "tests"
	certDER, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	Check(t, err)
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	Check(t, err)
	write := func(kind string, der []byte) string {
		path := filepath.Join(t.TempDir(), "pem")
		Check(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return path
	}
	v := &vault{t: t, cert: write("CERTIFICATE", certDER), key: write("PRIVATE KEY", keyDER)}
	pair, err := tls.LoadX509KeyPair(v.cert, v.key)
	Check(t, err)
	v.tls = &tls.Config{Certificates: []tls.Certificate{pair}, RootCAs: x509.NewCertPool()}
	v.tls.RootCAs.AddCert(pair.Leaf)
	return v
}

func (v *vault) start(password string, settings []string, args ...string) *node {
	port := freePort(v.t)
	settings = append(settings, "port 0", "tls-port "+port, "tls-cert-file "+v.cert, "tls-key-file "+v.key, "tls-ca-cert-file "+v.cert, "tls-replication yes")
	return startNode(v.t, port, &redis.Options{TLSConfig: v.tls, Password: password}, settings, args...)
}

func (v *vault) startRedis(settings ...string) *node {
	user := quotes(v.t, "operations.md", `(?m)^(user assay .*)`)[0]
	return v.start(rootPassword, slices.Concat(durable, settings,
		[]string{user, "requirepass " + rootPassword, "masterauth " + rootPassword, "repl-diskless-sync-delay 0"}))
}

func (v *vault) parameters() string {
	return url.Values{"tls_ca": {v.cert}, "tls_cert": {v.cert}, "tls_key": {v.key}}.Encode()
}

// checkACL fails if the server has refused Assay anything.
func (n *node) checkACL() {
	refusals, err := n.client.ACLLog(n.t.Context(), 100).Result()
	Check(n.t, err)
	for _, refusal := range refusals {
		if refusal.Username == "assay" {
			n.t.Errorf("the ACL lacks the %s %s", refusal.Reason, refusal.Object)
		}
	}
}
