package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/assay-engine/assay/admin/algorithms"
	"github.com/assay-engine/assay/cli/client"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/catalog"
)

type pushCommand struct {
	scriptFiles
	Message string         `short:"m" placeholder:"TEXT" help:"What changed and why, for the reviewer."`
	Base    *versionNumber `placeholder:"VERSION" help:"Go ahead only if the version that you edited is still the newest."`
	DryRun  bool           `help:"Show the plan, and upload nothing."`
	remote
}

func (c *pushCommand) Run(ctx context.Context) error {
	scripts, err := c.load()
	if err != nil {
		return fmt.Errorf("%w\nnothing was uploaded", err)
	}
	if c.Base != nil && len(scripts) != 1 {
		return exitError{errors.New("--base is a version of one algorithm, so it takes one script"), exitUsage}
	}
	api, err := c.connect(ctx)
	if err != nil {
		return err
	}
	changed, failed, err := c.plan(ctx, api, scripts)
	switch {
	case err != nil:
		return err
	case len(changed) == 0:
		fmt.Println("Nothing changed.")
	case c.DryRun:
		fmt.Printf("Would upload %s.\n", plural(len(changed), "version"))
	default:
		if err := c.upload(ctx, api, changed); err != nil {
			return err
		}
	}
	if failed {
		return exitError{errors.New("a version whose tests fail cannot be activated"), exitMismatch}
	}
	return nil
}

// plan has the server check every script before the first is uploaded.
func (c *pushCommand) plan(
	ctx context.Context, api client.Client, scripts []script,
) (changed []script, failed bool, err error) {
	leftBehind := map[string]bool{}
	for _, script := range scripts {
		var plan algorithms.Plan
		if err := c.send(ctx, api, "/admin/drafts/check", script, &plan); err != nil {
			return nil, false, err
		}
		fmt.Printf("%-9s  %s v%d: %s\n", changeOf(&plan), plan.Name, plan.Version, contentOf(&plan))
		printFailures(script, plan.Report)
		if failed = failed || plan.Report.Failed > 0; plan.Changed() {
			changed = append(changed, script)
		}
		for _, name := range plan.NeedVersions {
			leftBehind[name] = true
		}
	}
	for _, script := range scripts {
		delete(leftBehind, script.Name)
	}
	printNeedVersions(slices.Sorted(maps.Keys(leftBehind)))
	return changed, failed, nil
}

func changeOf(plan *algorithms.Plan) string {
	switch {
	case !plan.Changed():
		return "unchanged"
	case plan.Version == 1:
		return "new"
	}
	return "changed"
}

func contentOf(plan *algorithms.Plan) string {
	tests := testCount(plan.Report)
	switch {
	case plan.Version == 1 || !plan.Changed():
		return tests
	case plan.TestsChanged && len(plan.Report.Results) == 0:
		tests = "its tests are removed"
	}
	for _, name := range slices.Backward(plan.ModulesChanged) {
		tests = "new " + score.ModuleFile(name) + "; " + tests
	}
	switch {
	case !plan.SourceChanged:
		return "same source; " + tests
	case !plan.TestsChanged:
		return "new source; " + tests
	}
	return "new source and tests; " + tests
}

func (c *pushCommand) upload(ctx context.Context, api client.Client, scripts []script) error {
	for _, script := range scripts {
		var version catalog.Version
		if err := c.send(ctx, api, "/admin/algorithms", script, &version); err != nil {
			return err
		}
		fmt.Printf("Uploaded %s v%d.\n", version.Name, version.Version)
	}
	fmt.Println("No decision changes until a version is activated.")
	return nil
}

func (c *pushCommand) send(ctx context.Context, api client.Client, path string, s script, out any) error {
	upload := s.upload()
	upload.Message, upload.Base = score.ValidText(c.Message), (*int)(c.Base)
	return sendScript(ctx, api, path, s, upload, out)
}

// sendScript may repeat itself, since the same upload twice makes one version.
func sendScript(ctx context.Context, api client.Client, path string, s script, upload algorithms.Upload, out any) error {
	body, err := json.Marshal(upload)
	if err == nil {
		_, err = api.Persist(ctx, client.Request{Method: http.MethodPost, Path: path, Body: body}, out)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", s.path, err)
	}
	return nil
}
