package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/assay-engine/assay/admin/lists"
	"github.com/assay-engine/assay/internal/pause"
	"github.com/assay-engine/assay/internal/source"
)

type listFollowCommand struct {
	listArg
	URL        string   `arg:"" name:"url" help:"Where the file is published."`
	Every      string   `placeholder:"1h" help:"How often to ask."`
	MaxAge     string   `placeholder:"720h" help:"A file that is unchanged for longer is stale."`
	RedirectTo []string `placeholder:"URL" sep:"none" help:"A base URL on another host to which it may redirect."`
	Secret     string   `placeholder:"NAME" help:"The name of the secret to send, as for a source."`
	Auth       string   `placeholder:"TYPE" help:"How to send it: bearer, basic, header or query."`
	AuthName   string   `placeholder:"NAME" help:"The header or the query parameter."`
	Username   string   `placeholder:"NAME" help:"The user, for basic."`
	listFileFlags
}

func (c *listFollowCommand) Run(ctx context.Context) error {
	auth := source.Auth{Type: source.AuthType(c.Auth), Secret: c.Secret, Name: c.AuthName, Username: c.Username}
	return c.awaitFetch(ctx, http.MethodPut, "/follow", lists.ListFollowing{
		Download: source.Download{URL: c.URL, Auth: auth, RedirectTo: c.RedirectTo}, Every: c.Every, MaxAge: c.MaxAge,
		Encoding: c.Encoding, Map: c.Map, DateOrder: c.DateOrder, Sheet: c.Sheet, Entry: c.Entry,
	})
}

type listFetchCommand struct{ listArg }

func (c *listFetchCommand) Run(ctx context.Context) error {
	return c.awaitFetch(ctx, http.MethodPost, "/fetch", nil)
}

// awaitFetch makes a request that starts a fetch, and shows how that went.
func (a listArg) awaitFetch(ctx context.Context, method, path string, in any) error {
	var asked lists.ListFollow
	if err := a.call(ctx, method, a.path()+path, in, &asked); err != nil {
		return err
	}
	const patience = 15 * time.Minute
	for start := time.Now(); time.Since(start) < patience; {
		if err := pause.For(ctx, 200*time.Millisecond); err != nil {
			return err
		}
		var state lists.ListState
		if err := a.get(ctx, a.path(), &state); err != nil {
			return err
		}
		if state.Follow != nil && state.Follow.NextAt.Equal(asked.NextAt) {
			continue
		}
		printListState(&state)
		if len(state.Warnings) > 0 {
			return fmt.Errorf("%s may be behind its URL", a.Name)
		}
		return nil
	}
	return errors.New("the fetch has yet to end; is a worker running?")
}

type listUnfollowCommand struct{ listArg }

func (c *listUnfollowCommand) Run(ctx context.Context) error {
	if err := c.call(ctx, http.MethodDelete, c.path()+"/follow", nil, nil); err != nil {
		return err
	}
	fmt.Printf("%s follows no URL now.\n", c.Name)
	return nil
}
