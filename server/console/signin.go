package console

import (
	"time"

	"github.com/assay-engine/assay/admin/access"
)

func (c *console) signInPage(r *request) error { return r.page("sign-in", "Sign in", nil) }

func (c *console) signIn(r *request) error {
	session, err := c.admin.Sessions.SignIn(r.ctx, r.form("name"), r.form("password"), r.address())
	return r.enter(session, err)
}

func (c *console) welcomePage(r *request) error {
	link, err := c.admin.Sessions.ReadLink(r.ctx, r.param("token"))
	if err != nil {
		return err
	}
	return r.page("welcome", "Welcome", link)
}

func (c *console) welcome(r *request) error {
	return r.enter(c.admin.Sessions.UseLink(r.ctx, r.param("token"), r.form("password")))
}

func (r *request) enter(session string, err error) error {
	if err != nil {
		return err
	}
	r.setCookie(sessionCookie, session, access.SessionLife)
	return r.redirect(within(r.form("next")))
}

func (c *console) signOut(r *request) error {
	if err := c.admin.Sessions.SignOut(r.ctx, r.session); err != nil {
		return err
	}
	r.setCookie(sessionCookie, "", 0)
	return r.redirect("/sign-in")
}

func (c *console) accountPage(r *request) error { return r.page("account", "Your account", nil) }

func (c *console) changePassword(r *request) error {
	session, err := c.admin.Sessions.ChangePassword(r.ctx, r.who, r.form("current"), r.form("password"), r.address())
	if err == nil {
		r.setCookie(sessionCookie, session, access.SessionLife)
	}
	return r.done(err, "/account", "Your password is changed, and your other sessions have ended.")
}

func (c *console) chooseTheme(r *request) error {
	if theme := r.form("theme"); theme == "light" || theme == "dark" {
		r.setCookie(themeCookie, theme, 365*24*time.Hour)
	} else {
		r.setCookie(themeCookie, "", 0)
	}
	return r.redirect(within(r.form("next")))
}
