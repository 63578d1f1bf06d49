package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/assay-engine/assay/admin/algorithms"
	"github.com/assay-engine/assay/cli/client"
	"github.com/assay-engine/assay/internal/catalog"
)

// changeFlags is the parts of a change other than its versions, which are arguments.
type changeFlags struct {
	Retire []string `placeholder:"NAME" help:"An algorithm or policy to take out of use."`
	List   []string `placeholder:"NAME=VERSION" help:"A version of a list."`
}

func (f changeFlags) given() bool { return len(f.Retire)+len(f.List) > 0 }

// changeset takes versions as NAME=VERSION.
func (f changeFlags) changeset(versions []string) (change catalog.Changeset, err error) {
	change.Retire = f.Retire
	if change.Versions, err = parseVersions(versions); err != nil {
		return change, err
	}
	change.Lists, err = parseVersions(f.List)
	return change, err
}

// resolve is [changeFlags.changeset] that also takes one algorithm as NAME VERSION, or as NAME for its newest.
func (f changeFlags) resolve(ctx context.Context, api client.Client, args []string) (catalog.Changeset, error) {
	switch {
	case len(args) == 0 || strings.Contains(strings.Join(args, ""), "="):
	case len(args) == 2:
		args = []string{args[0] + "=" + args[1]}
	case len(args) == 1:
		var algorithm algorithms.Algorithm
		if err := api.Get(ctx, algorithmPath(args[0]), &algorithm); err != nil {
			return catalog.Changeset{}, err
		}
		args = []string{fmt.Sprintf("%s=%d", args[0], algorithm.LatestVersion)}
	}
	return f.changeset(args)
}

func parseVersions(pairs []string) (map[string]int, error) {
	versions := map[string]int{}
	for _, pair := range pairs {
		name, text, _ := strings.Cut(pair, "=")
		var number versionNumber
		if number.UnmarshalText([]byte(text)) != nil {
			return nil, exitError{fmt.Errorf("%q must be a name and a version, as in filings=2", pair), exitUsage}
		}
		if _, twice := versions[name]; twice {
			return nil, exitError{fmt.Errorf("%s is named twice", name), exitUsage}
		}
		versions[name] = int(number)
	}
	return versions, nil
}
