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

func (c *console) usersPage(r *request) error {
	users, err := c.admin.Users.List(r.ctx, r.paging())
	if err != nil {
		return err
	}
	return r.page("users", "Users", users)
}

func (c *console) createUser(r *request) error {
	request := access.NewUser{Name: r.field("name"), Roles: checked[auth.Role](r, "roles")}
	user, err := c.admin.Users.Create(r.ctx, r.who, request)
	if err != nil {
		return err
	}
	return c.invite(r, user.Name)
}

func (c *console) resetPassword(r *request) error { return c.invite(r, r.param("name")) }

func (c *console) invite(r *request, user string) error {
	path, err := c.admin.Sessions.Invite(r.ctx, r.who, user)
	if err != nil {
		return err
	}
	return r.fragment("secret", "Sign-in link", secret{
		Title:  "Send this link to " + user,
		Advice: "It works once, within a day, and lets them choose a password.",
		Value:  r.origin().String() + path,
	})
}

func (c *console) setRoles(r *request) error {
	change := access.UserChange{Roles: checked[auth.Role](r, "roles")}
	_, err := c.admin.Users.Update(r.ctx, r.who, r.param("name"), change)
	return r.done(err, "/users", "Saved the roles of %s.", r.param("name"))
}

func (c *console) moveToSignOn(r *request) error {
	_, err := c.admin.Users.Update(r.ctx, r.who, r.param("name"), access.UserChange{SingleSignOn: new(true)})
	return r.done(err, "/users", "%s now signs in through your provider.", r.param("name"))
}

func (c *console) deleteUser(r *request) error {
	err := c.admin.Users.Delete(r.ctx, r.who, r.param("name"))
	return r.done(err, "/users", "Deleted %s and revoked their keys.", r.param("name"))
}

func (c *console) keysPage(r *request) error {
	keys, err := c.admin.Keys.List(r.ctx, r.paging())
	if err != nil {
		return err
	}
	users, err := c.admin.Users.List(r.ctx, everything)
	if err != nil {
		return err
	}
	return r.page("keys", "Keys", struct {
		db.Page[access.Key]
		Users []access.User
	}{keys, users.Items})
}

func (c *console) createKey(r *request) error {
	request := access.NewKey{Name: r.field("name"), Role: auth.Role(r.form("role")), User: r.form("user")}
	key, err := c.admin.Keys.Create(r.ctx, r.who, request)
	if err != nil {
		return err
	}
	return r.fragment("secret", "New key", secret{
		Title:  "Copy the key " + key.Name + " now",
		Advice: "It is not stored, and will not be shown again.",
		Value:  key.Secret,
	})
}

func (c *console) revokeKey(r *request) error {
	return r.done(c.admin.Keys.Revoke(r.ctx, r.who, r.param("name")), "/keys", "Revoked the key %s.", r.param("name"))
}
