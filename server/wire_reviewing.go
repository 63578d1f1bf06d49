package server

func (s *Server) reviewingRoutes() []route { return nil }
