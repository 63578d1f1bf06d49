// Package client calls Assay's HTTP API, for the commands that work against a server.
package client

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/assay-engine/assay/internal/pause"
	"github.com/assay-engine/assay/server/problem"
)

// Client is safe for concurrent use.
type Client struct {
	URL string
	Key string
}

// Request is one call.
type Request struct {
	Method, Path   string
	Body           []byte
	IdempotencyKey string
}

// Get reads a path into out.
func (c Client) Get(ctx context.Context, path string, out any) error {
	_, err := c.Do(ctx, Request{Method: http.MethodGet, Path: path}, out)
	return err
}

// Send sends in as JSON and reads the reply into out. Either may be nil.
func (c Client) Send(ctx context.Context, method, path string, in, out any) (err error) {
	request := Request{Method: method, Path: path}
	if in != nil {
		if request.Body, err = json.Marshal(in); err != nil {
			return err
		}
	}
	_, err = c.Do(ctx, request, out)
	return err
}

// Do makes a request and reads the reply into out, which may be nil. A refusal is a [*problem.Problem].
func (c Client) Do(ctx context.Context, request Request, out any) (status int, err error) {
	response, err := c.Open(ctx, request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && out != nil {
		err = json.Unmarshal(body, out)
	}
	return response.StatusCode, err
}

var httpClient = &http.Client{
	Transport: &http.Transport{
		Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: 64, IdleConnTimeout: time.Minute,
		ResponseHeaderTimeout: 2 * time.Minute,
	},
	// A redirect, such as a proxy's from http to https, would turn a POST into a GET, which succeeds and does nothing.
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// Open is [Client.Do] for a reply that is read as a stream.
func (c Client) Open(ctx context.Context, request Request) (*http.Response, error) {
	sent, err := http.NewRequestWithContext(ctx, request.Method, strings.TrimSuffix(c.URL, "/")+request.Path,
		bytes.NewReader(request.Body))
	if err != nil {
		return nil, err
	}
	sent.Header.Set("Authorization", "Bearer "+c.Key)
	sent.Header.Set("Content-Type", "application/json")
	if request.IdempotencyKey != "" {
		sent.Header.Set("Idempotency-Key", request.IdempotencyKey)
	}
	response, err := httpClient.Do(sent)
	if err != nil || response.StatusCode < http.StatusMultipleChoices {
		return response, err
	}
	defer response.Body.Close()
	refusal := problem.New(response.StatusCode, fmt.Sprintf("%s answered %s", c.URL, response.Status))
	if location := response.Header.Get("Location"); location != "" {
		refusal.Detail += fmt.Sprintf(" and points to %q; give the server's own address", location)
	}
	_ = json.UnmarshalRead(response.Body, refusal) // a proxy's page is no problem document, and leaves the detail as it is
	seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
	refusal.RetryAfter = time.Duration(seconds) * time.Second
	return nil, refusal
}

// outagePatience is how long [Client.Persist] outlasts a server that is down.
const outagePatience = 2 * time.Minute

// Persist is [Client.Do] for a request that is safe to repeat. It slows down when told to, and outlasts an outage.
func (c Client) Persist(ctx context.Context, request Request, out any) (status int, err error) {
	for lastAnswer := time.Now(); ; {
		status, err = c.Do(ctx, request, out)
		wait := time.Second
		refusal, refused := errors.AsType[*problem.Problem](err)
		switch {
		case refused && refusal.Status == http.StatusTooManyRequests:
			lastAnswer, wait = time.Now(), max(wait, refusal.RetryAfter)
		case err == nil, refused && refusal.Status < http.StatusBadGateway, time.Since(lastAnswer) > outagePatience:
			return status, err
		}
		if pause.For(ctx, wait) != nil {
			return status, err
		}
	}
}
