package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/assay-engine/assay/internal/client"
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
	if err := api.Get(ctx, "/me", nil); err != nil {
		return api, fmt.Errorf("cannot use the server at %s: %w", r.Server, err)
	}
	return api, nil
}
