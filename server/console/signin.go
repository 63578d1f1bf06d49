package console

import (
	"time"

	"github.com/assay-engine/assay/admin/access"
)

func (c *console) signInPage(v *visit) error { return v.page("sign-in", "Sign in", nil) }

func (c *console) signIn(v *visit) error {
	session, err := c.admin.Sessions.SignIn(v.ctx, v.form("name"), v.form("password"), v.address())
	return v.enter(session, err)
}

func (c *console) welcomePage(v *visit) error {
	link, err := c.admin.Sessions.ReadLink(v.ctx, v.param("token"))
	if err != nil {
		return err
	}
	return v.page("welcome", "Welcome", link)
}

func (c *console) welcome(v *visit) error {
	return v.enter(c.admin.Sessions.UseLink(v.ctx, v.param("token"), v.form("password")))
}

func (v *visit) enter(session string, err error) error {
	if err != nil {
		return err
	}
	v.setCookie(sessionCookie, session, access.SessionLife)
	return v.redirect(within(v.form("next")))
}

func (c *console) signOut(v *visit) error {
	if err := c.admin.Sessions.SignOut(v.ctx, v.session); err != nil {
		return err
	}
	v.setCookie(sessionCookie, "", 0)
	return v.redirect("/sign-in")
}

func (c *console) accountPage(v *visit) error { return v.page("account", "Your account", nil) }

func (c *console) changePassword(v *visit) error {
	session, err := c.admin.Sessions.ChangePassword(v.ctx, v.who, v.form("current"), v.form("password"), v.address())
	if err == nil {
		v.setCookie(sessionCookie, session, access.SessionLife)
	}
	return v.done(err, "/account", "Your password is changed, and your other sessions have ended.")
}

func (c *console) chooseTheme(v *visit) error {
	if theme := v.form("theme"); theme == "light" || theme == "dark" {
		v.setCookie(themeCookie, theme, 365*24*time.Hour)
	} else {
		v.setCookie(themeCookie, "", 0)
	}
	return v.redirect(within(v.form("next")))
}
