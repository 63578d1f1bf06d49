package server

import "slices"

func (s *Server) publishingRoutes() []route {
	return slices.Concat(
		s.leaderboardRoutes(),
		s.historyRoutes(),
		s.eventRoutes(),
		s.webhookRoutes(),
		s.exportRoutes(),
		s.openAPIRoutes(),
	)
}
