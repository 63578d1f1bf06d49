package console

import "github.com/assay-engine/assay/internal/db"

type auditPage struct {
	db.Page[db.AuditEntry]
	Actions []string
}

func (c *console) auditPage(r *request) (err error) {
	query := db.AuditQuery{Actor: r.query("actor"), Action: r.query("action"), Text: r.query("q")}
	if query.From, query.To, err = r.days(); err != nil {
		return err
	}
	var page auditPage
	if page.Page, err = c.queue.DB.AuditLog(r.ctx, query, r.paging()); err != nil {
		return err
	}
	if page.Actions, err = c.queue.DB.AuditActions(r.ctx); err != nil {
		return err
	}
	return r.page("audit", "Audit log", page)
}

func (c *console) verifyAudit(r *request) error {
	verdict, err := c.queue.DB.VerifyAudit(r.ctx)
	if err != nil {
		return err
	}
	return r.fragment("audit-verdict", "Audit log", verdict)
}
