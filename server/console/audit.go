package console

func (c *console) auditPage(v *visit) error {
	entries, err := c.queue.DB.AuditLog(v.ctx, v.paging())
	if err != nil {
		return err
	}
	return v.page("audit", "Audit log", entries)
}

func (c *console) verifyAudit(v *visit) error {
	verdict, err := c.queue.DB.VerifyAudit(v.ctx)
	if err != nil {
		return err
	}
	return v.fragment("audit-verdict", "Audit log", verdict)
}
