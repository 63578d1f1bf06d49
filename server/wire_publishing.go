package server

func (s *Server) publishingRoutes() []route { return nil }
