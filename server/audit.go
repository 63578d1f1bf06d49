package server

import (
	"context"

	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
)

func (s *Server) auditRoutes() []route {
	return []route{
		on("GET /admin/audit", "listAuditEntries", reviewers,
			"Read the audit log, newest first", s.listAudit),
		on("GET /admin/audit/verify", "verifyAudit", reviewers,
			"Check every hash of the audit log", noInput(s.queue.DB.VerifyAudit)),
	}
}

type listAuditInput struct {
	db.AuditQuery
	db.Paging
}

func (s *Server) listAudit(ctx context.Context, _ auth.Identity, in listAuditInput) (db.Page[db.AuditEntry], error) {
	return s.queue.DB.AuditLog(ctx, in.AuditQuery, in.Paging)
}
