package cli

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/assay-engine/assay/admin/review"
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
	var status review.Status
	if err := api.Get(ctx, c.path("/review"), &status); err != nil {
		return err
	}
	expected := status.ExpectedVersion
	if c.Replace != nil {
		expected = int(*c.Replace)
	} else if live := status.LiveVersion; live != expected {
		return fmt.Errorf(
			"%s was approved in place of %s, and now %s is live: see assay diff %s %d %d, then add --replace %[5]d",
			c.versionArgs, versionOrNone(expected), versionOrNone(live), c.Name, live, c.Version)
	}
	var activation review.Activated
	expectation := review.Expectation{Live: &expected}
	if err := api.Send(ctx, http.MethodPost, c.path("/activate"), expectation, &activation); err != nil {
		return err
	}
	switch grounds := reviewOf(&activation.Activation); activation.Replaced {
	case activation.Version:
		fmt.Printf("%s is live already.\n", c.versionArgs)
	case 0:
		fmt.Printf("%s is live (%s).\n", c.versionArgs, grounds)
	default:
		fmt.Printf("%s is live in place of v%d (%s).\n", c.versionArgs, activation.Replaced, grounds)
	}
	for _, missing := range activation.Missing {
		fmt.Printf("The server lacks the %s, so runs that ask for it will fail.\n", missing)
	}
	return nil
}

func reviewOf(activation *review.Activation) string {
	grounds := "unreviewed"
	if len(activation.ApprovedBy) > 0 {
		grounds = "approved by " + strings.Join(activation.ApprovedBy, " and ")
	}
	if activation.Rollback {
		grounds += ", was live before"
	}
	return grounds
}
