package server

func (s *Server) privacyRoutes() []route { return nil }
