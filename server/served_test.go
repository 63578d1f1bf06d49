package server

import "github.com/gofiber/fiber/v2"

// Served is every route that Fiber has, whether or not it came from the table.
func (s *Server) Served() []fiber.Route { return s.app.GetRoutes(true) }
