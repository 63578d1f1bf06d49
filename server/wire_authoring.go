package server

func (s *Server) authoringRoutes() []route { return s.explanationRoutes() }
