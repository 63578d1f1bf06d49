package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/assay-engine/assay/admin/algorithms"
	"github.com/assay-engine/assay/internal/files"
)

type diffCommand struct {
	Name     string          `arg:"" help:"The algorithm's name."`
	Versions []versionNumber `arg:"" optional:"" help:"Two versions; or one, to compare with the live one; or none, for the newest."`
	remote
}

func (c *diffCommand) Validate() error {
	if len(c.Versions) > 2 {
		return errors.New("give at most two versions")
	}
	return nil
}

func (c *diffCommand) Run(ctx context.Context) error {
	path := algorithmPath(c.Name) + "/diff"
	switch len(c.Versions) {
	case 1:
		path += fmt.Sprintf("?to=%d", c.Versions[0])
	case 2:
		path += fmt.Sprintf("?from=%d&to=%d", c.Versions[0], c.Versions[1])
	}
	var diff algorithms.Diff
	if err := c.get(ctx, path, &diff); err != nil {
		return err
	}
	fmt.Printf("%s v%d → v%d\n", diff.Name, diff.From, diff.To)
	printDeclared("selector", diff.Changes.Selector)
	printDeclared("weight", diff.Changes.Weight)
	printDeclared("sources", diff.Changes.Sources)
	printDeclared("lists", diff.Changes.Lists)
	printDeclared("links", diff.Changes.Links)
	printDeclared("counts", diff.Changes.Counts)
	printDeclared("algorithms", diff.Changes.Algorithms)
	printDeclared("optional", diff.Changes.Optional)
	printDeclared("recheck_after_days", diff.Changes.RecheckAfterDays)
	printDeclared("second_person", diff.Changes.SecondPerson)
	if diff.Changes == (algorithms.DeclaredChanges{}) {
		fmt.Println("What it declares is the same.")
	}
	if diff.Unified == "" {
		fmt.Println("The source is the same.")
	}
	texts := []string{diff.Unified}
	for _, module := range diff.Modules {
		texts = append(texts, module.Unified)
	}
	for _, unified := range append(texts, diff.Tests) {
		if unified != "" {
			printLines("", "\n"+unified)
		}
	}
	return nil
}

func printDeclared[T any](what string, change *algorithms.FromTo[T]) {
	if change != nil {
		oneLine := strings.Fields(fmt.Sprintf("%v → %v", change.From, change.To))
		fmt.Printf("%-9s %s\n", what+":", files.Printable(strings.Join(oneLine, " ")))
	}
}
