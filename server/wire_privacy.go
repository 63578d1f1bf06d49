package server

func (s *Server) privacyRoutes() []route { return s.personalDataRoutes() }
