package cli

import (
	"context"
	"fmt"

	"github.com/assay-engine/assay/internal/store"
)

type auditCommand struct {
	Verify auditVerifyCommand `cmd:"" help:"Check every hash of the audit log."`
}

type auditVerifyCommand struct{ remote }

func (c *auditVerifyCommand) Run(ctx context.Context) error {
	api, err := c.connect(ctx)
	if err != nil {
		return err
	}
	var verdict store.AuditVerdict
	if err := api.Get(ctx, "/admin/audit/verify", &verdict); err != nil {
		return err
	}
	if !verdict.Intact {
		return exitError{fmt.Errorf("the audit log is broken: %s", verdict.Problem), exitMismatch}
	}
	fmt.Printf("The audit log is intact up to entry %d, whose hash is %s.\n", verdict.Head.Number, verdict.Head.Hash)
	return nil
}
