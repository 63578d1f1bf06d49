package console

func (c *console) auditPage(r *request) error {
	entries, err := c.queue.DB.AuditLog(r.ctx, r.paging())
	if err != nil {
		return err
	}
	return r.page("audit", "Audit log", entries)
}

func (c *console) verifyAudit(r *request) error {
	verdict, err := c.queue.DB.VerifyAudit(r.ctx)
	if err != nil {
		return err
	}
	return r.fragment("audit-verdict", "Audit log", verdict)
}
