package server

import (
	"context"

	"github.com/gofiber/fiber/v2"

	"github.com/assay-engine/assay/admin/access"
	"github.com/assay-engine/assay/internal/auth"
)

func (s *Server) accessRoutes() []route {
	return []route{
		on("GET /me", "getIdentity", anyRole, "Tell whose key this is", whoAmI),
		on("POST /admin/users", "createUser", admins,
			"Create a user", creating(s.admin.Users.Create), fiber.StatusCreated),
		on("GET /admin/users", "listUsers", admins, "List users", listing(s.admin.Users.List)),
		on("GET /admin/users/:name", "getUser", admins, "Get a user", byName(s.admin.Users.Get)),
		on("PATCH /admin/users/:name", "updateUser", admins,
			"Change a user's roles or password", updating(s.admin.Users.Update)),
		on("DELETE /admin/users/:name", "deleteUser", admins,
			"Delete a user and revoke their keys", onNamed(s.admin.Users.Delete)),
		on("POST /admin/keys", "createKey", admins,
			"Issue a key, which is shown only in this reply", creating(s.admin.Keys.Create), fiber.StatusCreated),
		on("GET /admin/keys", "listKeys", admins, "List keys", listing(s.admin.Keys.List)),
		on("DELETE /admin/keys/:name", "revokeKey", admins, "Revoke a key", onNamed(s.admin.Keys.Revoke)),
		on("PUT /admin/keys/:name/rate_limit", "setRateLimit", admins, "Set a key's rate limit", s.setRateLimit),
		on("DELETE /admin/keys/:name/rate_limit", "removeRateLimit", admins,
			"Remove a key's rate limit", s.removeRateLimit),
	}
}

func whoAmI(_ context.Context, who auth.Identity, _ none) (auth.Identity, error) { return who, nil }

func (s *Server) setRateLimit(
	ctx context.Context, who auth.Identity, in namedBody[auth.RateLimit],
) (*access.Key, error) {
	return s.admin.Keys.SetRateLimit(ctx, who, in.Name, &in.Body)
}

func (s *Server) removeRateLimit(ctx context.Context, who auth.Identity, in named) (none, error) {
	_, err := s.admin.Keys.SetRateLimit(ctx, who, in.Name, nil)
	return none{}, err
}
