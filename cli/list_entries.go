package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"

	"github.com/assay-engine/assay/admin/lists"
	"github.com/assay-engine/assay/cli/client"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/files"
)

type listDiffCommand struct {
	listArg
	Version int `arg:"" optional:"" help:"The live one unless told."`
	Against int `placeholder:"N" help:"Unless told, the live version for a draft, or else the one that it replaced."`
}

func (c *listDiffCommand) Run(ctx context.Context) error {
	version, err := c.orLive(ctx, c.Version)
	if err != nil {
		return err
	}
	query := queryOf("against", strconv.Itoa(c.Against), "limit", strconv.Itoa(db.MaxPageSize))
	for {
		var diff lists.ListDiff
		if err := c.get(ctx, c.versionPath(version)+"/diff?"+query.Encode(), &diff); err != nil {
			return err
		}
		for _, difference := range diff.Items {
			printListDifference(difference)
		}
		if diff.Next == nil {
			fmt.Printf("%s v%d: %s.\n", c.Name, version, changesText(diff.ListChanges))
			return nil
		}
		query.Set("cursor", *diff.Next)
		query.Set("against", strconv.Itoa(diff.Against)) // another may go live between pages
	}
}

func printListDifference(d lists.ListDifference) {
	entry := cmp.Or(d.After, d.Before)
	sign := map[string]string{"added": "+", "changed": "~", "removed": "-"}[d.Change]
	fmt.Println(sign, files.Printable(entry.ID+" "+cmp.Or(entry.Name, strings.Join(entry.Identifiers, ", "))))
	for _, part := range d.Parts() {
		printLines("    ", fmt.Sprintf("%s: %q to %q", part.Name, part.Before, part.After))
	}
}

type listDownloadCommand struct {
	listArg
	Version int `arg:"" optional:"" help:"The live one unless told."`
}

func (c *listDownloadCommand) Run(ctx context.Context) error {
	version, err := c.orLive(ctx, c.Version)
	if err != nil {
		return err
	}
	api, err := c.connect(ctx)
	if err != nil {
		return err
	}
	response, err := api.Open(ctx, client.Request{Method: http.MethodGet, Path: c.versionPath(version) + "/download"})
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if _, err := io.Copy(os.Stdout, response.Body); err != nil {
		return fmt.Errorf("the download is incomplete: %w", err)
	}
	return nil
}

type listSearchCommand struct {
	listArg
	Text       []string `arg:"" help:"A name, or with --identifier a number."`
	Identifier bool     `help:"Look up an identifier."`
	Kind       []string `placeholder:"KIND" help:"What the name may be: person, company, vessel or aircraft."`
	BirthDate  string   `placeholder:"DATE" help:"Such as 1970, 1970-03 or 1970-03-25."`
	In         int      `placeholder:"VERSION" help:"The version to search: the live one unless told."`
}

func (c *listSearchCommand) Run(ctx context.Context) error {
	version, err := c.orLive(ctx, c.In)
	if err != nil {
		return err
	}
	api, err := c.connect(ctx)
	if err != nil {
		return err
	}
	by := "name"
	if c.Identifier {
		by = "identifier"
	}
	query := queryOf(by, strings.Join(c.Text, " "), "birth_date", c.BirthDate, "version", strconv.Itoa(version),
		"limit", "100")
	query["kind"] = c.Kind
	rows := [][]string{{"ID", "NAME", "KIND", "SCORE", "MATCHED", "WHY"}}
	err = eachItem(ctx, api, c.path()+"/search", query, func(match *lists.ListMatch) error {
		score := fmt.Sprintf("%.2f", cmp.Or(match.Score, 1))
		rows = append(rows, []string{match.ID, match.Name, string(match.Kind), score, match.Matched, match.Why})
		return nil
	})
	if err == nil {
		printTable(rows)
	}
	return err
}
