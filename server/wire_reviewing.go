package server

import "slices"

func (s *Server) reviewingRoutes() []route {
	return slices.Concat(s.reviewRoutes(), s.backtestRoutes(), s.commentRoutes())
}
