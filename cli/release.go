package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/assay-engine/assay/admin/review"
	"github.com/assay-engine/assay/cli/client"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/server/problem"
)

type releaseCommand struct {
	List     releaseListCommand     `cmd:"" help:"List the latest releases, with what each changed."`
	Publish  releasePublishCommand  `cmd:"" help:"Make versions, retirements and lists live as one release."`
	Diff     releaseDiffCommand     `cmd:"" help:"Compare two releases."`
	Rollback releaseRollbackCommand `cmd:"" help:"Undo all that a release changed, as one new release."`
}

const releasesPath = "/admin/releases"

type releaseListCommand struct {
	Limit uint `default:"20" help:"How many to list."`
	remote
}

func (c *releaseListCommand) Run(ctx context.Context) error {
	var page db.Page[catalog.Release]
	if err := c.get(ctx, fmt.Sprintf("%s?limit=%d", releasesPath, c.Limit+1), &page); err != nil {
		return err
	}
	if page.Next == nil {
		page.Items = append(page.Items, catalog.Release{}) // what came before the first
	}
	rows := [][]string{{"RELEASE", "TIME", "BY", "CHANGE"}}
	for i, release := range page.Items[:min(len(page.Items)-1, int(c.Limit))] {
		var parts []string
		for _, difference := range review.Differences(&page.Items[i+1], &release) {
			parts = append(parts, difference.String())
		}
		rows = append(rows, []string{
			strconv.Itoa(release.Number), timeText(release.CreatedAt), release.CreatedBy, strings.Join(parts, ", "),
		})
	}
	printTable(rows)
	return nil
}

// publishFlags is how a command makes a release.
type publishFlags struct {
	DryRun  bool `help:"Show the plan, and change nothing."`
	Replace *int `placeholder:"RELEASE" help:"Go ahead only if this release is live."`
}

type confirmFlag struct {
	Confirm []string `placeholder:"LIST" help:"Accept what this list's version loses."`
}

type releasePublishCommand struct {
	Versions []string `arg:"" optional:"" name:"name=version" help:"Versions of algorithms and policies, as in filings=2."`
	changeFlags
	confirmFlag
	publishFlags
	remote
}

func (c *releasePublishCommand) Run(ctx context.Context) error {
	change, err := c.changeset(c.Versions)
	if err != nil {
		return err
	}
	if change.Size() == 0 {
		return exitError{errors.New("name a version as NAME=VERSION, or give --retire or --list"), exitUsage}
	}
	api, err := c.connect(ctx)
	if err != nil {
		return err
	}
	_, err = c.publish(ctx, api, change, c.Confirm)
	return err
}

// publish prints the plan, and then asks for the release on condition that nothing has changed since.
// It gives nil if it made none.
func (f publishFlags) publish(
	ctx context.Context, api client.Client, change catalog.Changeset, confirm []string,
) (*catalog.Release, error) {
	request := review.NewRelease{Changeset: change, Consent: review.Consent{Confirm: confirm, Expected: f.Replace}}
	var plan review.ReleasePlan
	if err := api.Send(ctx, http.MethodPost, releasesPath+"/plan", request, &plan); err != nil {
		return nil, err
	}
	if len(plan.Parts) == 0 {
		fmt.Printf("All of that is live already, in release %d.\n", plan.Replaces)
		return nil, nil
	}
	printPlan(&plan)
	switch refused := len(plan.Refusals) > 0; {
	case f.DryRun && refused:
		return nil, errors.New("it would be refused:\n  " + strings.Join(plan.Refusals, "\n  "))
	case f.DryRun:
		fmt.Println("It would go live. Nothing was changed.")
		return nil, nil
	case !refused:
		request.Expected = &plan.Replaces
	}
	// A refused one is sent too, since that is what puts a list before those who may confirm it.
	var released review.Released
	if err := api.Send(ctx, http.MethodPost, releasesPath, request, &released); err != nil {
		return nil, fmt.Errorf("%w\nnothing went live", err)
	}
	fmt.Printf("Release %d is live.\n", released.Number)
	return &released.Release, nil
}

// isRefusal reports whether the server wants another person, or another role.
func isRefusal(err error) bool {
	refusal, refused := errors.AsType[*problem.Problem](err)
	return refused && refusal.Status == http.StatusForbidden
}

func printPlan(plan *review.ReleasePlan) {
	fmt.Printf("In place of release %d:\n", plan.Replaces)
	for _, part := range plan.Parts {
		var notes []string
		switch by := strings.Join(part.ApprovedBy, " and "); {
		case part.Refusal != "":
			notes = append(notes, "refused")
		case by != "" && part.To == 0:
			notes = append(notes, "requested by "+by)
		case by != "":
			notes = append(notes, "approved by "+by)
		case part.Kind == review.ScriptPart:
			notes = append(notes, "unreviewed")
		}
		if part.Loss != "" {
			notes = append(notes, part.Loss)
		}
		for _, missing := range part.Missing {
			notes = append(notes, "the server lacks the "+missing)
		}
		printLines("  ", part.String()+"  "+strings.Join(notes, "; "))
	}
}

type releaseDiffCommand struct {
	From int  `arg:"" help:"A release's number, or 0 for nothing."`
	To   *int `arg:"" optional:"" help:"Another: the live one unless told."`
	remote
}

func (c *releaseDiffCommand) Run(ctx context.Context) error {
	query := url.Values{"from": {strconv.Itoa(c.From)}}
	if c.To != nil {
		query.Set("to", strconv.Itoa(*c.To))
	}
	var diff review.ReleaseDiff
	if err := c.get(ctx, releasesPath+"/diff?"+query.Encode(), &diff); err != nil {
		return err
	}
	if len(diff.Differences) == 0 {
		fmt.Printf("Releases %d and %d have the same versions.\n", diff.From.Number, diff.To.Number)
		return nil
	}
	fmt.Printf("From release %d to release %d:\n", diff.From.Number, diff.To.Number)
	for _, difference := range diff.Differences {
		printLines("  ", difference.String())
	}
	return nil
}

type releaseRollbackCommand struct {
	Release int `arg:"" help:"The number of the release to undo."`
	confirmFlag
	publishFlags
	remote
}

func (c *releaseRollbackCommand) Run(ctx context.Context) error {
	api, err := c.connect(ctx)
	if err != nil {
		return err
	}
	var undo catalog.Changeset
	if err := api.Get(ctx, fmt.Sprintf("%s/%d/rollback", releasesPath, c.Release), &undo); err != nil {
		return err
	}
	_, err = c.publish(ctx, api, undo, c.Confirm)
	return err
}
