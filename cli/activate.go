package cli

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/assay-engine/assay/admin"
	"github.com/assay-engine/assay/internal/store"
)

type activateCommand struct {
	versionArgs
	Replace *versionNumber `placeholder:"VERSION" help:"Go ahead only if this version is live; 0 for none."`
	remote
}

func (c *activateCommand) Run(ctx context.Context) error {
	api, err := c.connect(ctx)
	if err != nil {
		return err
	}
	var standing admin.Standing
	if err := api.Get(ctx, c.path("/review"), &standing); err != nil {
		return err
	}
	expected := standing.ExpectedVersion
	if c.Replace != nil {
		expected = int(*c.Replace)
	} else if live := standing.LiveVersion; live != expected {
		return fmt.Errorf("%s was approved in place of %s, and now %s is live: see assay diff %s %d %d, then add --replace %[5]d",
			c.versionArgs, versionOrNone(expected), versionOrNone(live), c.Name, live, c.Version)
	}
	var activation admin.Activation
	if err := api.Send(ctx, http.MethodPost, c.path("/activate"), admin.Expectation{Live: &expected}, &activation); err != nil {
		return err
	}
	switch review := reviewOf(&activation.Activation); activation.Replaced {
	case activation.Version:
		fmt.Printf("%s is live already.\n", c.versionArgs)
	case 0:
		fmt.Printf("%s is live (%s).\n", c.versionArgs, review)
	default:
		fmt.Printf("%s is live in place of v%d (%s).\n", c.versionArgs, activation.Replaced, review)
	}
	for _, missing := range activation.Missing {
		fmt.Printf("The server lacks the %s, so runs that ask for it will fail.\n", missing)
	}
	return nil
}

func reviewOf(activation *store.Activation) string {
	review := "unreviewed"
	if len(activation.ApprovedBy) > 0 {
		review = "approved by " + strings.Join(activation.ApprovedBy, " and ")
	}
	if activation.Rollback {
		review += ", was live before"
	}
	return review
}
