package servertest

import (
	"bytes"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
)

// Caller calls a server with one key.
type Caller struct {
	T   testing.TB
	URL string
	Key string
}

// Reply is what the server answered.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte

	t    testing.TB
	line string
}

// Call makes a request such as "GET /healthz". A body of string or []byte is sent as it is, and any other as JSON.
// Headers are pairs of name and value. The test fails if the reply does not match the OpenAPI document.
func (c Caller) Call(line string, body any, headers ...string) Reply {
	c.T.Helper()
	c.Document() // while the server is sure to be there
	method, path, _ := strings.Cut(line, " ")
	request, err := http.NewRequest(method, c.URL+path, bytes.NewReader(c.encode(body)))
	Check(c.T, err)
	request.Header.Set("Content-Type", "application/json")
	if c.Key != "" {
		request.Header.Set("Authorization", "Bearer "+c.Key)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	Check(c.T, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	Check(c.T, err)
	reply := Reply{Status: response.StatusCode, Header: response.Header, Body: text, t: c.T, line: line}
	if err := c.Conform(method, request.URL.EscapedPath(), reply); err != nil {
		c.T.Errorf("%s: the reply does not match /openapi.json: %.1000v", line, err)
	}
	return reply
}

func (c Caller) encode(body any) []byte {
	switch body := body.(type) {
	case nil:
		return nil
	case string:
		return []byte(body)
	case []byte:
		return body
	}
	text, err := json.Marshal(body)
	Check(c.T, err)
	return text
}

// Want ends the test unless the reply has this status, and holds each of the texts.
func (r Reply) Want(status int, texts ...string) Reply {
	r.t.Helper()
	if r.Status != status {
		r.t.Fatalf("%s: got status %d, want %d: %.2000s", r.line, r.Status, status, r.Body)
	}
	for _, text := range texts {
		if !bytes.Contains(r.Body, []byte(text)) {
			r.t.Fatalf("%s: the reply lacks %q: %.2000s", r.line, text, r.Body)
		}
	}
	return r
}

// Decode reads the reply's JSON as a T.
func Decode[T any](r Reply) (value T) {
	r.t.Helper()
	Check(r.t, json.Unmarshal(r.Body, &value))
	return value
}

// Get reads a path that must answer 200.
func Get[T any](c Caller, path string) T {
	c.T.Helper()
	return Decode[T](c.Call("GET "+path, nil).Want(http.StatusOK))
}
