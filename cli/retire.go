package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/assay-engine/assay/admin/review"
)

type retireCommand struct {
	Name     string   `arg:"" help:"The algorithm's name."`
	Request  bool     `xor:"step" help:"Ask for a second person's approval. It runs on until then."`
	Approve  bool     `xor:"step" help:"Approve another person's request, which retires it."`
	Withdraw bool     `xor:"step" help:"Take back a request, or turn it down."`
	Reviewer []string `placeholder:"USER" help:"Whom to ask: every reviewer unless told."`
	Message  string   `short:"m" placeholder:"TEXT" help:"Why, for them."`
	remote
}

func (c *retireCommand) Validate() error {
	if !c.Request && (c.Message != "" || len(c.Reviewer) > 0) {
		return errors.New("--reviewer and --message go with --request")
	}
	return nil
}

func (c *retireCommand) Run(ctx context.Context) error {
	path := algorithmPath(c.Name) + "/retirement_request"
	switch {
	case c.Request:
		return c.request(ctx, path)
	case c.Withdraw:
		return c.call(ctx, http.MethodDelete, path, nil, nil)
	case c.Approve:
		path += "/approve"
	default:
		path = algorithmPath(c.Name) + "/retire"
	}
	if err := c.call(ctx, http.MethodPost, path, nil, nil); err != nil {
		return err
	}
	fmt.Printf("%s is retired. Its past decisions still replay.\n", c.Name)
	return nil
}

func (c *retireCommand) request(ctx context.Context, path string) error {
	var request review.Request
	ask := review.NewReviewRequest{Reviewers: c.Reviewer, Note: c.Message}
	if err := c.call(ctx, http.MethodPost, path, ask, &request); err != nil {
		return err
	}
	asked := cmp.Or(strings.Join(request.Reviewers, " or "), "a reviewer, of whom there is none yet,")
	fmt.Printf("%s v%d stays live until %s runs: assay retire %[1]s --approve\n", c.Name, request.Version, asked)
	return nil
}
