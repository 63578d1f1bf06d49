package server

func (s *Server) authoringRoutes() []route { return nil }
