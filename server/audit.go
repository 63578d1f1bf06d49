package server

import (
	"context"

	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/store"
)

func (s *Server) auditRoutes() []route {
	return []route{
		on("GET /admin/audit", "listAuditEntries", reviewers, "Read the audit log, newest first", listing(s.store.AuditLog)),
		on("GET /admin/audit/verify", "verifyAudit", reviewers, "Check every hash of the audit log", s.verifyAudit),
	}
}

func (s *Server) verifyAudit(ctx context.Context, _ auth.Identity, _ none) (store.AuditVerdict, error) {
	return s.store.VerifyAudit(ctx)
}
