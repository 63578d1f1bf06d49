package cli

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/assay-engine/assay/admin"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/client"
	"github.com/assay-engine/assay/internal/demo"
	"github.com/assay-engine/assay/internal/files"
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
	demoAdmin  = auth.Identity{User: admin.FirstAdmin, Roles: []auth.Role{auth.Admin}}
	demoAuthor = auth.Identity{User: "ana", Roles: []auth.Role{auth.Author}}
)

func (d demoStory) tell(ctx context.Context, crowd int) error {
	if err := d.setUp(ctx); err != nil {
		return err
	}
	if err := d.showcase(ctx); err != nil {
		return err
	}
	fmt.Printf("\nScore a company of your own:\n\n  curl '%s/score_evaluations?wait=5s' -H 'Authorization: Bearer %s' -d '%s'\n\n", d.api.URL, d.api.Key,
		`[{"name": "Zephyr Petrochemicals", "national_id": "12345", "country": "AE"}]`)
	for some := range slices.Chunk(demo.Crowd(crowd, score.Now()), 250) {
		if _, _, err := d.score(ctx, some...); err != nil {
			return err
		}
	}
	fmt.Println("Serving until Ctrl-C. Nothing is kept.")
	return nil
}

func (d demoStory) setUp(ctx context.Context) error {
	if _, err := d.Admin.Users.Create(ctx, demoAdmin, admin.NewUser{Name: demoAuthor.User, Roles: demoAuthor.Roles}); err != nil {
		return err
	}
	registry := &source.Config{Name: "registry", Kind: source.HTTP, BaseURL: d.registry, Description: "A made-up company registry."}
	if err := d.Admin.Sources.Put(ctx, demoAdmin, registry); err != nil {
		return err
	}
	if _, _, err := d.Admin.Lists.Upload(ctx, demoAdmin, "sanctions", demo.Sanctions); err != nil {
		return err
	}
	names, _ := fs.Glob(scripts.Files, "*.lua")
	for _, name := range names {
		text, _ := scripts.Files.ReadFile(name)
		version, _, err := d.Admin.Algorithms.Upload(ctx, demoAuthor, admin.Upload{Source: string(text), Message: "Start from the starter"})
		if err != nil {
			return err
		}
		if _, err := d.Admin.Releases.Activate(ctx, demoAdmin, version.Name, version.Version, admin.Expectation{}); err != nil {
			return err
		}
	}
	return nil
}

func (d demoStory) showcase(ctx context.Context) error {
	writer, err := files.NewWriter(files.Table, nil)
	if err != nil {
		return err
	}
	table := writer.Header()
	for _, made := range demo.Showcase(score.Now()) {
		evaluations, companies, err := d.score(ctx, made)
		if err != nil {
			return err
		}
		if table, err = writer.Append(table, &evaluations[0], companies[0]); err != nil {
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
		if companies[i], err = score.ParseCompany(text); err != nil {
			return nil, nil, err
		}
	}
	evaluations, err := submit(ctx, d.api, companies)
	return evaluations, companies, err
}
