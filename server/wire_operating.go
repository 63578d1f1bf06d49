package server

func (s *Server) operatingRoutes() []route { return s.statisticsRoutes() }
