package console

import (
	"cmp"

	"github.com/assay-engine/assay/admin"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/store"
)

// secret is something that is shown once.
type secret struct {
	Title, Advice, Value string
}

func (c *console) usersPage(v *visit) error {
	users, err := c.admin.Users.List(v.ctx, v.paging())
	if err != nil {
		return err
	}
	return v.page("users", "Users", users)
}

func (c *console) createUser(v *visit) error {
	user, err := c.admin.Users.Create(v.ctx, v.who, admin.NewUser{Name: v.field("name"), Roles: checked[auth.Role](v, "roles")})
	if err != nil {
		return err
	}
	return c.invite(v, user.Name)
}

func (c *console) resetPassword(v *visit) error { return c.invite(v, v.param("name")) }

func (c *console) invite(v *visit, user string) error {
	path, err := c.admin.Sessions.Invite(v.ctx, v.who, user)
	if err != nil {
		return err
	}
	return v.fragment("secret", "Sign-in link", secret{
		Title: "Send this link to " + user, Advice: "It works once, within a day, and lets them choose a password.", Value: v.http.BaseURL() + path,
	})
}

func (c *console) setRoles(v *visit) error {
	_, err := c.admin.Users.Update(v.ctx, v.who, v.param("name"), admin.UserChange{Roles: checked[auth.Role](v, "roles")})
	return v.done(err, "/users", "Saved the roles of %s.", v.param("name"))
}

func (c *console) deleteUser(v *visit) error {
	return v.done(c.admin.Users.Delete(v.ctx, v.who, v.param("name")), "/users", "Deleted %s and revoked their keys.", v.param("name"))
}

func (c *console) keysPage(v *visit) error {
	keys, keysErr := c.admin.Keys.List(v.ctx, v.paging())
	users, usersErr := c.admin.Users.List(v.ctx, everything)
	if err := cmp.Or(keysErr, usersErr); err != nil {
		return err
	}
	return v.page("keys", "Keys", struct {
		db.Page[store.Key]
		Users []store.User
	}{keys, users.Items})
}

func (c *console) createKey(v *visit) error {
	key, err := c.admin.Keys.Create(v.ctx, v.who, admin.NewKey{Name: v.field("name"), Role: auth.Role(v.form("role")), User: v.form("user")})
	if err != nil {
		return err
	}
	return v.fragment("secret", "New key", secret{Title: "Copy the key " + key.Name + " now", Advice: "It is not stored, and will not be shown again.", Value: key.Secret})
}

func (c *console) revokeKey(v *visit) error {
	return v.done(c.admin.Keys.Revoke(v.ctx, v.who, v.param("name")), "/keys", "Revoked the key %s.", v.param("name"))
}
