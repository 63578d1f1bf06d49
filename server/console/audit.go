package console

func (c *console) auditPage(v *visit) error {
	entries, err := c.store.AuditLog(v.ctx, v.paging())
	if err != nil {
		return err
	}
	return v.page("audit", "Audit log", entries)
}

func (c *console) verifyAudit(v *visit) error {
	verdict, err := c.store.VerifyAudit(v.ctx)
	if err != nil {
		return err
	}
	return v.fragment("audit-verdict", "Audit log", verdict)
}
