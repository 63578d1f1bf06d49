package cli

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/assay-engine/assay/admin/algorithms"
	"github.com/assay-engine/assay/cli/client"
	"github.com/assay-engine/assay/internal/catalog"
)

type moduleCommand struct {
	Ls       moduleLsCommand       `cmd:"" help:"Show every module, and the algorithms that need a new version to take it up."`
	Show     moduleShowCommand     `cmd:"" help:"Show which version of a module each algorithm uses."`
	Download moduleDownloadCommand `cmd:"" help:"Write a module's source."`
	Push     modulePushCommand     `cmd:"" help:"Upload a module on its own. assay push uploads those that its scripts require."`
}

func modulePath(name string) string { return "/admin/modules/" + url.PathEscape(name) }

type moduleLsCommand struct{ remote }

func (c *moduleLsCommand) Run(ctx context.Context) error {
	header := []string{"MODULE", "VERSION", "BY", "NEED A NEW VERSION"}
	return printList(ctx, c.remote, "/admin/modules", header, func(m *algorithms.Module) []string {
		return []string{m.Name, strconv.Itoa(m.Version), m.CreatedBy, strings.Join(m.NeedVersions(), ", ")}
	})
}

type moduleShowCommand struct {
	Name string `arg:"" help:"The module."`
	remote
}

func (c *moduleShowCommand) Run(ctx context.Context) error {
	var module algorithms.Module
	if err := c.get(ctx, modulePath(c.Name), &module); err != nil {
		return err
	}
	fmt.Printf("%s v%d, by %s at %s\n", module.Name, module.Version, module.CreatedBy, timeText(module.CreatedAt))
	if len(module.UsedBy) == 0 {
		fmt.Println("No algorithm uses it.")
	}
	for _, user := range module.UsedBy {
		state := ""
		if user.Live {
			state = " (live)"
		}
		fmt.Printf("  %s v%d%s uses v%d\n", user.Name, user.Version, state, user.ModuleVersion)
	}
	printNeedVersions(module.NeedVersions())
	return nil
}

func printNeedVersions(names []string) {
	if len(names) > 0 {
		fmt.Printf("Shared code has changed, so these need a new version to take it up: %s.\n", strings.Join(names, ", "))
	}
}

type moduleDownloadCommand struct {
	Name    string        `arg:"" help:"The module."`
	Version versionNumber `arg:"" optional:"" help:"The newest unless told."`
	remote
}

func (c *moduleDownloadCommand) Run(ctx context.Context) error {
	path := modulePath(c.Name)
	if c.Version != 0 {
		path += fmt.Sprint("/versions/", int(c.Version))
	}
	var module catalog.ModuleVersion
	if err := c.get(ctx, path, &module); err != nil {
		return err
	}
	_, err := os.Stdout.WriteString(module.Source)
	return err
}

type modulePushCommand struct {
	File    string `arg:"" help:"The Lua file, whose name is the module's."`
	Message string `short:"m" placeholder:"TEXT" help:"What changed and why."`
	remote
}

func (c *modulePushCommand) Run(ctx context.Context) error {
	source, err := os.ReadFile(c.File)
	if err != nil {
		return err
	}
	api, err := c.connect(ctx)
	if err != nil {
		return err
	}
	path := modulePath(strings.TrimSuffix(filepath.Base(c.File), ".lua")) + "?message=" + url.QueryEscape(c.Message)
	var module algorithms.Module
	status, err := api.Persist(ctx, client.Request{Method: http.MethodPut, Path: path, Body: source}, &module)
	if err != nil {
		return err
	}
	if status == http.StatusCreated {
		fmt.Printf("Uploaded the module %s v%d.\n", module.Name, module.Version)
	} else {
		fmt.Printf("Nothing differs from the module %s v%d.\n", module.Name, module.Version)
	}
	printNeedVersions(module.NeedVersions())
	return nil
}
