package server_test

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/assay-engine/assay/server"
	. "github.com/assay-engine/assay/test/servertest"
)

// answerTo sends the start of a request, and nothing more.
func answerTo(t *testing.T, s *Server, start string) int {
	conn, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
	Check(t, err)
	defer func() { _ = conn.Close() }()
	fmt.Fprint(conn, "POST /score_evaluations HTTP/1.1\r\nHost: assay\r\n"+start)
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	Check(t, err)
	defer response.Body.Close()
	return response.StatusCode
}

func TestALargeBodyIsRefusedBeforeItIsSent(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	for _, start := range []string{
		fmt.Sprintf("Authorization: Bearer %s\r\nContent-Length: %d\r\n\r\n", AdminKey, server.MaxBodyBytes+1),
		"Content-Length: 1000000\r\n\r\n",
		"Authorization: Bearer wrong\r\nContent-Length: 1000000\r\n\r\n",
		"Cookie: assay_session=wrong\r\nContent-Length: 1000000\r\n\r\n",
		"Transfer-Encoding: chunked\r\n\r\n100000\r\n",
	} {
		if status := answerTo(t, s, start); status != http.StatusRequestEntityTooLarge {
			t.Errorf("%q: got %d", start, status)
		}
	}
	s.Submit(Company(1, `"note":"`+strings.Repeat("x", 1_000_000)+`"`))
}

func TestASlowClientIsSentAway(t *testing.T) {
	t.Parallel()
	if status := answerTo(t, Start(t, Options{NoWorkers: true}), "Content-Length: 100\r\n\r\n["); status != http.StatusRequestTimeout {
		t.Errorf("got %d", status)
	}
}
