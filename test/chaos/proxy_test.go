//go:build linux

package chaos

import (
	"bytes"
	"io"
	"math/rand/v2"
	"net"
	"sync"
	"sync/atomic"
	"testing"

	. "github.com/assay-engine/assay/test/servertest"
)

// proxy stands before Redis, and cuts some connections after a script has run but before its reply.
type proxy struct {
	url   string
	oneIn atomic.Int64 // of the scripts; 0 for none
	cuts  atomic.Int64

	mu     sync.Mutex
	random *rand.Rand
}

func startProxy(t *testing.T, target string) *proxy {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Check(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	p := &proxy{url: "redis://" + listener.Addr().String(), random: rand.New(rand.NewPCG(*seed, 0))}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go p.relay(client, target)
		}
	}()
	return p
}

func (p *proxy) relay(client net.Conn, target string) {
	defer func() { _ = client.Close() }()
	server, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	var doomed atomic.Bool
	go func() {
		defer func() { _ = server.Close() }()
		_, _ = io.Copy(writer(func(request []byte) (int, error) {
			if bytes.Contains(request, []byte("\r\neval")) && p.strikes() {
				doomed.Store(true)
			}
			return server.Write(request)
		}), client)
	}()
	_, _ = io.Copy(writer(func(reply []byte) (int, error) {
		if doomed.Load() {
			p.cuts.Add(1)
			return 0, net.ErrClosed
		}
		return client.Write(reply)
	}), server)
}

func (p *proxy) strikes() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	oneIn := p.oneIn.Load()
	return oneIn > 0 && p.random.Int64N(oneIn) == 0
}

type writer func([]byte) (int, error)

func (w writer) Write(data []byte) (int, error) { return w(data) }
