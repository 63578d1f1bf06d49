package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/assay-engine/assay/cli/client"
)

// remote is the flags of a command that calls a server.
type remote struct {
	Server string `env:"ASSAY_SERVER" default:"http://127.0.0.1:8080" placeholder:"URL" help:"The server: http://127.0.0.1:8080 unless told."`
	Key    string `env:"ASSAY_KEY" placeholder:"KEY" help:"An API key. Prefer the variable: a flag shows in the list of processes."`
}

// connect finds a wrong address or key at once, before any command starts to be patient with the server.
func (r remote) connect(ctx context.Context) (client.Client, error) {
	api := client.Client{URL: r.Server, Key: r.Key}
	if r.Key == "" {
		return api, errors.New("set ASSAY_KEY to an API key")
	}
	if address, err := url.Parse(r.Server); err != nil || address.Host == "" {
		return api, fmt.Errorf("the server %q must be a URL, as in http://127.0.0.1:8080", r.Server)
	}
	if err := api.Get(ctx, "/me", nil); err != nil {
		return api, fmt.Errorf("cannot use the server at %s: %w", r.Server, err)
	}
	return api, nil
}

// call connects and makes one request. In and out may be nil.
func (r remote) call(ctx context.Context, method, path string, in, out any) error {
	api, err := r.connect(ctx)
	if err != nil {
		return err
	}
	return api.Send(ctx, method, path, in, out)
}

func (r remote) get(ctx context.Context, path string, out any) error {
	return r.call(ctx, http.MethodGet, path, nil, out)
}

func evaluationPath(id string) string { return "/score_evaluations/" + url.PathEscape(id) }
