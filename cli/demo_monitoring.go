package cli

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/assay-engine/assay/admin/lists"
	"github.com/assay-engine/assay/cli/demo"
	watchlist "github.com/assay-engine/assay/engine/lists"
)

// updateList lists the owner of a customer that has been approved.
func (d demoStory) updateList(ctx context.Context) error {
	const owner = "QUINTELA, Ana"
	added := watchlist.Entry{ID: "D-5", Name: owner, Kind: watchlist.Person}
	file, err := json.Marshal(append(slices.Clone(demo.Sanctions), added))
	if err != nil {
		return err
	}
	version, _, err := d.Admin.Lists.Upload(ctx, demoAdmin, lists.Upload{Name: "sanctions", File: bytes.NewReader(file)})
	if err != nil {
		return err
	}
	pass, err := d.Admin.Monitoring.Screening(ctx, version.Name, version.Version)
	if err != nil {
		return err
	}
	fmt.Printf("\nThe sanctions list now adds %s, who owns a customer.\n", owner)
	return reportPass(ctx, d.api, pass, false)
}
