package server

import (
	"context"

	"github.com/gofiber/fiber/v2"

	"github.com/assay-engine/assay/admin"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/store"
)

func (s *Server) peopleRoutes() []route {
	return []route{
		on("GET /me", "getIdentity", anyRole, "Tell whose key this is", whoAmI),
		on("POST /admin/users", "createUser", admins, "Create a user", creating(s.admin.Users.Create), fiber.StatusCreated),
		on("GET /admin/users", "listUsers", admins, "List users", listing(s.admin.Users.List)),
		on("GET /admin/users/:name", "getUser", admins, "Get a user", reading(s.admin.Users.Get)),
		on("PATCH /admin/users/:name", "updateUser", admins, "Change a user's roles or password", s.updateUser),
		on("DELETE /admin/users/:name", "deleteUser", admins, "Delete a user and revoke their keys", acting(s.admin.Users.Delete)),
		on("POST /admin/keys", "createKey", admins, "Issue a key, which is shown only in this reply", creating(s.admin.Keys.Create), fiber.StatusCreated),
		on("GET /admin/keys", "listKeys", admins, "List keys", listing(s.admin.Keys.List)),
		on("DELETE /admin/keys/:name", "revokeKey", admins, "Revoke a key", acting(s.admin.Keys.Revoke)),
	}
}

func whoAmI(_ context.Context, who auth.Identity, _ none) (auth.Identity, error) { return who, nil }

type updateUserInput struct {
	named
	jsonBody[admin.UserChange]
}

func (s *Server) updateUser(ctx context.Context, who auth.Identity, in updateUserInput) (*store.User, error) {
	return s.admin.Users.Update(ctx, who, in.Name, in.Body)
}
