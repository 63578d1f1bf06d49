package testkit

import (
	"io"
	"net"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
)

// Cut is where a [Proxy] ends a connection.
type Cut int

// A server never sees a request that is cut. It acts on one whose reply is cut. The client cannot tell which.
const (
	NoCut Cut = iota
	CutRequest
	CutReply
)

// Proxy stands before a server of the test's own, and cuts connections.
type Proxy struct {
	URL  string // to use in place of the server's
	Cuts atomic.Int64

	judge atomic.Pointer[func(request []byte) Cut]
}

// StartProxy takes the URL of a Redis or a PostgreSQL.
func StartProxy(t testing.TB, serverURL string) *Proxy {
	t.Helper()
	server, err := url.Parse(serverURL)
	must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })

	p := &Proxy{URL: "redis://" + listener.Addr().String()}
	network, address := "tcp", server.Host
	switch {
	case server.Scheme == "unix":
		network, address = "unix", server.Path
	case strings.HasPrefix(server.Scheme, "postgres"):
		network, address = "unix", server.Query().Get("host")+"/.s.PGSQL.5432"
		server.Host, server.RawQuery = listener.Addr().String(), "sslmode=disable"
		p.URL = server.String()
	}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go p.relay(client, network, address)
		}
	}()
	return p
}

// Judge has judge, which may be called concurrently, decide on each request from now on. Nil lets all through.
func (p *Proxy) Judge(judge func(request []byte) Cut) { p.judge.Store(&judge) }

func (p *Proxy) cutOf(request []byte) Cut {
	if judge := p.judge.Load(); judge != nil && *judge != nil {
		return (*judge)(request)
	}
	return NoCut
}

func (p *Proxy) relay(client net.Conn, network, address string) {
	defer client.Close()
	server, err := net.Dial(network, address)
	if err != nil {
		return
	}
	var doomed atomic.Bool
	go func() {
		defer server.Close()
		_, _ = io.Copy(writer(func(request []byte) (int, error) {
			switch p.cutOf(request) {
			case CutRequest:
				p.Cuts.Add(1)
				return 0, net.ErrClosed
			case CutReply:
				doomed.Store(true)
			case NoCut:
			}
			return server.Write(request)
		}), client)
	}()
	_, _ = io.Copy(writer(func(reply []byte) (int, error) {
		if doomed.Load() {
			p.Cuts.Add(1)
			return 0, net.ErrClosed
		}
		return client.Write(reply)
	}), server)
}

type writer func([]byte) (int, error)

func (w writer) Write(data []byte) (int, error) { return w(data) }
