package cli

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"
	"strconv"

	"github.com/go-json-experiment/json"

	"github.com/assay-engine/assay/admin/comments"
	"github.com/assay-engine/assay/cli/client"
	"github.com/assay-engine/assay/engine/score"
)

type commentCommand struct {
	Add    commentAddCommand    `cmd:"" default:"withargs" help:"Comment on a version. The word add may be left out."`
	List   commentListCommand   `cmd:"" help:"Show a version's comments."`
	Edit   commentEditCommand   `cmd:"" help:"Replace the text of your comment."`
	Delete commentDeleteCommand `cmd:"" help:"Delete your comment with all its replies."`
	Vote   commentVoteCommand   `cmd:"" help:"Set your vote on a comment."`
}

type commentAddCommand struct {
	versionArgs
	Text    string `arg:"" help:"The comment."`
	Line    int    `placeholder:"N" help:"The line of the source that it is about."`
	ReplyTo int    `placeholder:"ID" help:"The comment that it answers."`
	remote
}

func (c *commentAddCommand) Run(ctx context.Context) error {
	api, err := c.connect(ctx)
	if err != nil {
		return err
	}
	body, err := json.Marshal(comments.NewComment{Body: score.ValidText(c.Text), Line: c.Line, Parent: c.ReplyTo})
	if err != nil {
		return err
	}
	var comment comments.Comment
	request := client.Request{Method: http.MethodPost, Path: c.path("/comments"), Body: body, IdempotencyKey: rand.Text()}
	if _, err := api.Persist(ctx, request, &comment); err != nil {
		return err
	}
	fmt.Printf("Posted comment %d on %s.\n", comment.ID, c.versionArgs)
	return nil
}

type commentListCommand struct {
	versionArgs
	Parent int `placeholder:"ID" help:"Show only the replies to this comment."`
	Depth  int `default:"10" help:"How many levels to show."`
	remote
}

func (c *commentListCommand) Run(ctx context.Context) error {
	api, err := c.connect(ctx)
	if err != nil {
		return err
	}
	query := url.Values{"parent": {strconv.Itoa(c.Parent)}, "depth": {strconv.Itoa(c.Depth)}}
	return eachItem(ctx, api, c.path("/comments"), query, func(thread *comments.Thread) error {
		printThread("", thread)
		return nil
	})
}

func printThread(indent string, thread *comments.Thread) {
	fmt.Printf("%s#%d %s at %s", indent, thread.ID, thread.CreatedBy, timeText(thread.CreatedAt))
	if thread.Line != 0 {
		fmt.Printf(", on line %d", thread.Line)
	}
	if thread.EditedAt != nil {
		fmt.Print(", edited")
	}
	if len(thread.Votes) > 0 {
		fmt.Printf(", %d up and %d down", thread.Count(1), thread.Count(-1))
	}
	fmt.Println()
	printLines(indent+"| ", thread.Body)
	for i := range thread.Replies {
		printThread(indent+"    ", &thread.Replies[i])
	}
	if more := thread.ReplyCount - len(thread.Replies); more > 0 {
		fmt.Printf("%s    %d more: see --parent %d\n", indent, more, thread.ID)
	}
}

type commentArg struct {
	ID int `arg:"" help:"The comment's number."`
}

func (a commentArg) path() string { return "/admin/comments/" + strconv.Itoa(a.ID) }

type commentEditCommand struct {
	commentArg
	Text string `arg:"" help:"The new text."`
	remote
}

func (c *commentEditCommand) Run(ctx context.Context) error {
	return c.call(ctx, http.MethodPatch, c.path(), map[string]string{"body": score.ValidText(c.Text)}, nil)
}

type commentDeleteCommand struct {
	commentArg
	remote
}

func (c *commentDeleteCommand) Run(ctx context.Context) error {
	return c.call(ctx, http.MethodDelete, c.path(), nil, nil)
}

type commentVoteCommand struct {
	commentArg
	Vote string `arg:"" enum:"up,down,none" help:"up, down or none."`
	remote
}

func (c *commentVoteCommand) Run(ctx context.Context) error {
	votes := map[string]int{"up": 1, "down": -1, "none": 0}
	return c.call(ctx, http.MethodPut, c.path()+"/vote", map[string]int{"vote": votes[c.Vote]}, nil)
}
