package server

func (s *Server) auditRoutes() []route {
	return []route{
		on("GET /admin/audit", "listAuditEntries", reviewers,
			"Read the audit log, newest first", listing(s.queue.DB.AuditLog)),
		on("GET /admin/audit/verify", "verifyAudit", reviewers,
			"Check every hash of the audit log", noInput(s.queue.DB.VerifyAudit)),
	}
}
