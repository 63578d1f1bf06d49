package cli

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/assay-engine/assay/admin/access"
	"github.com/assay-engine/assay/admin/algorithms"
	"github.com/assay-engine/assay/admin/backtests"
	"github.com/assay-engine/assay/admin/comments"
	"github.com/assay-engine/assay/admin/leaderboards"
	"github.com/assay-engine/assay/admin/lists"
	"github.com/assay-engine/assay/admin/review"
	"github.com/assay-engine/assay/cli/client"
	"github.com/assay-engine/assay/cli/demo"
	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/files"
	"github.com/assay-engine/assay/internal/pause"
	"github.com/assay-engine/assay/internal/source"
	"github.com/assay-engine/assay/scripts"
)

// demoStory fills a new server with what a team would have after its first week.
type demoStory struct {
	*Service
	api      client.Client
	registry string
}

var (
	demoAdmin    = auth.Identity{User: access.FirstAdmin, Roles: []auth.Role{auth.Admin}}
	demoAuthor   = auth.Identity{User: "ana", Roles: []auth.Role{auth.Author}}
	demoReviewer = auth.Identity{User: "rui", Roles: []auth.Role{auth.Reviewer}}
)

func (d demoStory) tell(ctx context.Context, crowd int) error {
	for _, step := range []func(context.Context) error{d.setUpWorld, d.deployStarters, d.showcase} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	fmt.Printf("\nScore a company of your own:\n\n"+
		"  curl '%s/score_evaluations?wait=5s' -H 'Authorization: Bearer %s' -d '%s'\n\n", d.api.URL, d.api.Key,
		`[{"name": "Zephyr Petrochemical Ltd", "national_id": "12345", "country": "AE"}]`)
	fmt.Printf("Scoring %d more made-up companies...\n", crowd)
	companies := demo.Crowd(crowd, score.Now())
	for some := range slices.Chunk(companies, 250) {
		if _, _, err := d.score(ctx, some...); err != nil {
			return err
		}
	}
	if err := d.workCases(ctx); err != nil {
		return err
	}
	if err := d.labelCrowd(ctx, companies); err != nil {
		return err
	}
	if err := d.updateList(ctx); err != nil {
		return err
	}
	if err := d.proposeChange(ctx); err != nil {
		return err
	}
	if err := d.invite(ctx); err != nil {
		return err
	}
	return d.trickle(ctx, companies)
}

// trickle scores the companies once more, slowly, which gives the charts and the shadow something to show.
func (d demoStory) trickle(ctx context.Context, companies []demo.Company) error {
	for _, company := range companies {
		if err := pause.For(ctx, time.Second); err != nil {
			return err
		}
		if _, _, err := d.score(ctx, company); err != nil {
			return err
		}
	}
	return nil
}

func (d demoStory) setUpWorld(ctx context.Context) error {
	for _, person := range []auth.Identity{demoAuthor, demoReviewer} {
		user := access.NewUser{Name: person.User, Roles: person.Roles}
		if _, err := d.Admin.Users.Create(ctx, demoAdmin, user); err != nil {
			return err
		}
	}
	registry := &source.Config{
		Name: "registry", Kind: source.HTTP, BaseURL: d.registry, Description: "A made-up company registry.",
	}
	if err := d.Admin.Sources.Put(ctx, demoAdmin, registry); err != nil {
		return err
	}
	for _, board := range []leaderboards.NewLeaderboard{
		{Name: "most-trusted", Size: 100},
		{Name: "riskiest-in-britain", Size: 100, Where: `company.country == "GB"`, Order: leaderboards.Ascending},
	} {
		if _, err := d.Admin.Leaderboards.Create(ctx, demoAdmin, board); err != nil {
			return err
		}
	}
	file, err := json.Marshal(demo.Sanctions)
	if err != nil {
		return err
	}
	_, _, err = d.Admin.Lists.Upload(ctx, demoAdmin, lists.Upload{Name: "sanctions", File: bytes.NewReader(file)})
	return err
}

// starter reads an embedded algorithm and its tests, with any edits to both.
func starter(name, message string, edits ...string) algorithms.Upload {
	source, _ := scripts.Files.ReadFile(name + ".lua")
	tests, _ := scripts.Files.ReadFile(name + "_test.yaml")
	edit := strings.NewReplacer(edits...).Replace
	return algorithms.Upload{Source: edit(string(source)), Tests: new(edit(string(tests))), Message: message}
}

func (d demoStory) deployStarters(ctx context.Context) error {
	starters, err := engine.ScriptsIn(scripts.Files)
	if err != nil {
		return err
	}
	for _, file := range starters {
		name := strings.TrimSuffix(file, ".lua")
		if _, _, err := d.Admin.Algorithms.Upload(ctx, demoAuthor, starter(name, "Start from the starter")); err != nil {
			return err
		}
		if _, err := d.Admin.Reviews.Approve(ctx, demoReviewer, name, 1, review.NewApproval{}); err != nil {
			return err
		}
		if _, err := d.Admin.Reviews.Activate(ctx, demoAuthor, name, 1, review.Expectation{}); err != nil {
			return err
		}
	}
	return nil
}

// proposeChange leaves a second version waiting for review.
func (d demoStory) proposeChange(ctx context.Context) error {
	const name, version = "company_age", 2
	stricter := starter(name,
		"Ask for two years, and weigh age double. Most of last quarter's defaults were in their second year.",
		"LEAST_YEARS = 1", "LEAST_YEARS = 2", "at least a year ago", "at least two years ago",
		`!= nil",`, "!= nil\",\n  weight = 2,",
		`(years == 1 and " year ago" or " years ago")`, `" years ago"`,
		"a year to the day", "two years to the day", "2025-03-0", "2024-03-0",
		"1 year ago", "2 years ago", "364 days", "729 days")
	if _, _, err := d.Admin.Algorithms.Upload(ctx, demoAuthor, stricter); err != nil {
		return err
	}
	_, backtestErr := d.Admin.Backtests.Start(ctx, demoAuthor, name, version, backtests.NewBacktest{})
	_, _, shadowErr := d.Admin.Shadows.Start(ctx, demoAuthor, name, version)
	_, requestErr := d.Admin.Reviews.Request(ctx, demoAuthor, name, version, review.NewReviewRequest{})
	question, _, err := d.Admin.Comments.Post(ctx, demoReviewer, name, version, comments.NewComment{
		Line: 1, Body: "The backtest turns a fair number of companies negative. Would 18 months catch the same defaults?",
	})
	if err := errors.Join(backtestErr, shadowErr, requestErr, err); err != nil {
		return err
	}
	_, _, err = d.Admin.Comments.Post(ctx, demoAuthor, name, version, comments.NewComment{
		Parent: question.ID, Body: "About half of them. The rest came between months 18 and 24, so I would keep two years.",
	})
	return err
}

func (d demoStory) invite(ctx context.Context) error {
	password := strings.ToLower(rand.Text())
	if _, err := d.Admin.Users.Update(ctx, demoAdmin, demoAdmin.User, access.UserChange{Password: password}); err != nil {
		return err
	}
	link, err := d.Admin.Sessions.NewLink(ctx, demoAdmin.User)
	if err == nil {
		fmt.Printf("\nOpen the console, where cases and a change to company_age await your review:\n\n  %s%s\n\n",
			d.api.URL, link)
		fmt.Printf("The link works once; after that, sign in as %s with the password %s.\n"+
			"Serving until Ctrl-C. Nothing is kept.\n", demoAdmin.User, password)
	}
	return err
}

func (d demoStory) showcase(ctx context.Context) error {
	writer, err := files.NewWriter(files.Table, nil)
	if err != nil {
		return err
	}
	writer.ShowDecisions()
	table := writer.Header()
	for _, made := range demo.Showcase(score.Now()) {
		evaluations, companies, err := d.score(ctx, made)
		if err != nil {
			return err
		}
		if table, err = writer.Append(table, &evaluations[0], companies[0].Subject); err != nil {
			return err
		}
	}
	_, err = os.Stdout.Write(table)
	return err
}

func (d demoStory) score(ctx context.Context, made ...demo.Company) ([]score.Evaluation, []*score.Company, error) {
	companies := make([]*score.Company, len(made))
	for i := range made {
		text, err := json.Marshal(made[i])
		if err != nil {
			return nil, nil, err
		}
		if companies[i], err = score.ParseSubmission(text); err != nil {
			return nil, nil, err
		}
	}
	body, err := json.Marshal(made)
	if err != nil {
		return nil, nil, err
	}
	// The idempotency key makes every repeat a way to keep waiting.
	request := client.Request{
		Method: http.MethodPost, Path: "/score_evaluations?wait=30s", Body: body, IdempotencyKey: rand.Text(),
	}
	var evaluations []score.Evaluation
	for status := 0; err == nil && status != http.StatusOK; {
		status, err = d.api.Persist(ctx, request, &evaluations)
	}
	return evaluations, companies, err
}
