package server

import (
	"github.com/gofiber/fiber/v2"

	"github.com/assay-engine/assay/internal/auth"
)

func (s *Server) throttle(*fiber.Ctx, auth.Identity) error { return nil }
