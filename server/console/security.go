package console

import (
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/fault"
)

// setPolicy allows nothing inline but the editor's styles, which carry the nonce.
func (r *request) setPolicy() {
	r.http.Set(
		fiber.HeaderContentSecurityPolicy,
		"default-src 'none'; script-src 'self'; style-src 'self' 'nonce-"+r.nonce+
			"'; img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'")
	r.http.Set(fiber.HeaderReferrerPolicy, "same-origin")
	r.http.Set(fiber.HeaderCacheControl, "no-store")
}

var errCrossSite = fault.Forbidden.Errorf(
	"this form is out of date, or came from another site: reload the page and try again",
)

var crossOrigin = http.NewCrossOriginProtection()

// checkOrigin also guards the forms that come before a session, and so have no token.
func (r *request) checkOrigin() error {
	request := &http.Request{
		Method: r.http.Method(), Host: string(r.http.Request().Host()), URL: &url.URL{}, Header: r.http.GetReqHeaders(),
	}
	if public := r.console.site.PublicURL; public != nil && request.Header.Get("Origin") == public.String() {
		return nil // whatever Host a proxy has sent
	}
	if crossOrigin.Check(request) != nil {
		return errCrossSite
	}
	return nil
}

// token goes with every form. Only the holder of the session can know it.
func (r *request) token() string { return auth.HashKey("form " + r.session) }

// checkToken offers console.js the right token, which no other site can read. The script takes it if its page is
// the same user's, who has signed in again.
func (r *request) checkToken() error {
	if r.http.Method() == fiber.MethodGet || subtle.ConstantTimeCompare([]byte(r.form("csrf")), []byte(r.token())) == 1 {
		return nil
	}
	if !r.scripted() {
		return errCrossSite
	}
	r.http.Set("Assay-Token", r.token())
	r.http.Set("Assay-User", url.PathEscape(r.who.User))
	return fault.Forbidden.Errorf("you are now signed in as %s, and this page was opened by someone else", r.who.User)
}

const (
	sessionCookie = "assay_session"
	noticeCookie  = "assay_notice"
	themeCookie   = "assay_theme"
)

// setCookie removes the cookie if it has no life.
func (r *request) setCookie(name, value string, life time.Duration) {
	cookie := &fiber.Cookie{
		Name: r.cookieName(name), Value: value, Path: "/", MaxAge: int(life.Seconds()),
		HTTPOnly: true, Secure: !r.plainLoopback(), SameSite: fiber.CookieSameSiteLaxMode,
	}
	if life == 0 {
		cookie.Expires = time.Unix(1, 0)
	}
	r.http.Cookie(cookie)
}

// cookieName has the prefix that keeps a neighbouring subdomain from planting the cookie, wherever browsers take it.
func (r *request) cookieName(name string) string {
	if r.plainLoopback() {
		return name
	}
	return securePrefix + name
}

const securePrefix = "__Host-"

// SessionCookies is every name under which a browser may send its session.
var SessionCookies = []string{sessionCookie, securePrefix + sessionCookie}

// plainLoopback reports whether the browser is on this machine with no TLS, the one case for a cookie that is not Secure.
func (r *request) plainLoopback() bool { return IsPlainLoopback(r.origin()) }

// IsPlainLoopback reports whether a URL is of this machine, with no TLS.
func IsPlainLoopback(u *url.URL) bool {
	address, _ := netip.ParseAddr(u.Hostname())
	return u.Scheme == "http" && (u.Hostname() == "localhost" || address.IsLoopback())
}

// within gives the part of a target after /console, or nothing if it leads anywhere else.
func within(target string) string {
	parsed, err := url.Parse(target)
	if err != nil || !strings.HasPrefix(target, root+"/") || strings.Contains(target, `\`) ||
		path.Clean(parsed.Path) != parsed.Path {
		return ""
	}
	return strings.TrimPrefix(parsed.String(), root)
}
