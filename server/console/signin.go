package console

import (
	"cmp"
	"net/url"
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/assay-engine/assay/admin/access"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/fault"
)

func (c *console) signInPage(r *request) error { return r.page("sign-in", "Sign in", nil) }

func (c *console) signIn(r *request) error {
	session, err := c.admin.Sessions.SignIn(r.ctx, r.form("name"), r.form("password"), r.address())
	return r.enter(session, err)
}

// Methods is the ways of signing in.
func (w view) Methods() access.Methods { return w.request.console.admin.Sessions.Methods() }

// attemptCookie has a name of its own for each attempt, so that two tabs can sign in at once.
func attemptCookie(state string) string { return "assay_sso_" + auth.HashKey(state)[:8] }

func (c *console) beginSignOn(r *request) error {
	provider, attempt, err := c.admin.Sessions.BeginSignOn(r.ctx)
	if err != nil {
		return err
	}
	kept := url.Values{"attempt": {string(attempt)}}
	if next := r.query("next"); len(next) < 1000 { // or the cookie might be too large to keep
		kept.Set("next", next)
	}
	r.setCookie(attemptCookie(attempt.State()), kept.Encode(), 15*time.Minute)
	return r.http.Redirect(provider, fiber.StatusSeeOther)
}

func (c *console) finishSignOn(r *request) error {
	state := r.query("state")
	kept, _ := url.ParseQuery(r.http.Cookies(r.cookieName(attemptCookie(state))))
	r.setCookie(attemptCookie(state), "", 0)
	// Anyone can write a link to this page, so the provider's words are shown only to a browser that has been there.
	if refusal := r.query("error"); refusal != "" && kept.Has("attempt") {
		return fault.Forbidden.Errorf("the sign-in provider refused: %s", cmp.Or(r.query("error_description"), refusal))
	}
	session, err := c.admin.Sessions.FinishSignOn(r.ctx, access.Attempt(kept.Get("attempt")), state, r.query("code"))
	if err != nil {
		return err
	}
	r.setCookie(sessionCookie, session, access.SessionLife)
	return r.redirect(within(kept.Get("next")))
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

func (c *console) accountPage(r *request) error {
	user, err := c.admin.Users.Get(r.ctx, r.who.User)
	if err != nil {
		return err
	}
	return r.page("account", "Your account", user)
}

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
