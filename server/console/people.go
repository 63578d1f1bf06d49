package console

import (
	"github.com/assay-engine/assay/admin/access"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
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
	request := access.NewUser{Name: v.field("name"), Roles: checked[auth.Role](v, "roles")}
	user, err := c.admin.Users.Create(v.ctx, v.who, request)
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
		Title:  "Send this link to " + user,
		Advice: "It works once, within a day, and lets them choose a password.",
		Value:  v.http.BaseURL() + path,
	})
}

func (c *console) setRoles(v *visit) error {
	change := access.UserChange{Roles: checked[auth.Role](v, "roles")}
	_, err := c.admin.Users.Update(v.ctx, v.who, v.param("name"), change)
	return v.done(err, "/users", "Saved the roles of %s.", v.param("name"))
}

func (c *console) deleteUser(v *visit) error {
	err := c.admin.Users.Delete(v.ctx, v.who, v.param("name"))
	return v.done(err, "/users", "Deleted %s and revoked their keys.", v.param("name"))
}

func (c *console) keysPage(v *visit) error {
	keys, err := c.admin.Keys.List(v.ctx, v.paging())
	if err != nil {
		return err
	}
	users, err := c.admin.Users.List(v.ctx, everything)
	if err != nil {
		return err
	}
	return v.page("keys", "Keys", struct {
		db.Page[access.Key]
		Users []access.User
	}{keys, users.Items})
}

func (c *console) createKey(v *visit) error {
	request := access.NewKey{Name: v.field("name"), Role: auth.Role(v.form("role")), User: v.form("user")}
	key, err := c.admin.Keys.Create(v.ctx, v.who, request)
	if err != nil {
		return err
	}
	return v.fragment("secret", "New key", secret{
		Title:  "Copy the key " + key.Name + " now",
		Advice: "It is not stored, and will not be shown again.",
		Value:  key.Secret,
	})
}

func (c *console) revokeKey(v *visit) error {
	return v.done(c.admin.Keys.Revoke(v.ctx, v.who, v.param("name")), "/keys", "Revoked the key %s.", v.param("name"))
}
