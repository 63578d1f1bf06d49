package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
)

type applyCommand struct {
	Dir     string `arg:"" help:"The folder of all the algorithms and policies that should be live."`
	Message string `short:"m" placeholder:"TEXT" help:"What changed and why, for the reviewer."`
	publishFlags
	remote
}

func (c *applyCommand) Help() string {
	return "It prints the plan, uploads what the server lacks, and makes the whole folder live as one release. " +
		"What is live and not in the folder is retired; lists stay as they are. " +
		"If a version lacks its approval, nothing goes live: reviewers are asked, and you run it again afterwards."
}

func (c *applyCommand) Run(ctx context.Context) error {
	scripts, err := loadFolder(c.Dir)
	if err != nil {
		return err
	}
	api, err := c.connect(ctx)
	if err != nil {
		return err
	}
	folder, err := compareFolder(ctx, api, scripts)
	if err != nil {
		return err
	}
	folder.printPlan(os.Stdout)
	switch unstored := len(folder.unstored()); {
	case folder.isLive(folder.live):
		fmt.Printf("Nothing to do: release %d is this folder.\n", folder.live.Number)
		return nil
	case c.DryRun && unstored > 0:
		fmt.Printf("Would upload %s. Nothing was changed.\n", plural(unstored, "version"))
		return nil
	}
	change, err := folder.upload(ctx, c.Message, os.Stdout)
	if err != nil {
		return err
	}
	switch live, err := c.publish(ctx, api, change, nil); {
	case isRefusal(err) && !c.DryRun:
		return errors.Join(err, folder.requestReviews(ctx, change, c.Message))
	case err == nil && live != nil && !folder.isLive(live):
		return fmt.Errorf("someone changed what is live meanwhile, so release %d is not this folder: run this again",
			live.Number)
	default:
		return err
	}
}
