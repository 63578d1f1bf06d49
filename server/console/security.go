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
func (v *visit) setPolicy() {
	v.http.Set(fiber.HeaderContentSecurityPolicy, "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-"+v.nonce+
		"'; img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'")
	v.http.Set(fiber.HeaderReferrerPolicy, "same-origin")
	v.http.Set(fiber.HeaderCacheControl, "no-store")
}

var errCrossSite = fault.Forbidden.Errorf("this form is out of date, or came from another site: reload the page and try again")

var crossOrigin = http.NewCrossOriginProtection()

// checkOrigin also guards the forms that come before a session, and so have no token.
func (v *visit) checkOrigin() error {
	request := &http.Request{Method: v.http.Method(), Host: string(v.http.Request().Host()), URL: &url.URL{}, Header: v.http.GetReqHeaders()}
	if crossOrigin.Check(request) != nil {
		return errCrossSite
	}
	return nil
}

// token goes with every form. Only the holder of the session can know it.
func (v *visit) token() string { return auth.HashKey("form " + v.session) }

func (v *visit) checkToken() error {
	if v.http.Method() != fiber.MethodGet && subtle.ConstantTimeCompare([]byte(v.form("csrf")), []byte(v.token())) != 1 {
		return errCrossSite
	}
	return nil
}

const (
	sessionCookie = "assay_session"
	noticeCookie  = "assay_notice"
	themeCookie   = "assay_theme"
)

// setCookie removes the cookie if it has no life.
func (v *visit) setCookie(name, value string, life time.Duration) {
	cookie := &fiber.Cookie{
		Name: v.cookieName(name), Value: value, Path: "/", MaxAge: int(life.Seconds()),
		HTTPOnly: true, Secure: !v.plainLoopback(), SameSite: fiber.CookieSameSiteLaxMode,
	}
	if life == 0 {
		cookie.Expires = time.Unix(1, 0)
	}
	v.http.Cookie(cookie)
}

// cookieName has the prefix that keeps a neighbouring subdomain from planting the cookie, wherever browsers take it.
func (v *visit) cookieName(name string) string {
	if v.plainLoopback() {
		return name
	}
	return securePrefix + name
}

const securePrefix = "__Host-"

// SessionCookies is every name under which a browser may send its session.
var SessionCookies = []string{sessionCookie, securePrefix + sessionCookie}

// plainLoopback reports whether the browser is on this machine with no TLS, the one case for a cookie that is not Secure.
func (v *visit) plainLoopback() bool {
	host := (&url.URL{Host: v.http.Hostname()}).Hostname()
	address, _ := netip.ParseAddr(host)
	return v.http.Protocol() == "http" && (host == "localhost" || address.IsLoopback())
}

// within gives the part of a target after /console, or nothing if it leads anywhere else.
func within(target string) string {
	parsed, err := url.Parse(target)
	if err != nil || !strings.HasPrefix(target, root+"/") || strings.Contains(target, `\`) || path.Clean(parsed.Path) != parsed.Path {
		return ""
	}
	return strings.TrimPrefix(parsed.String(), root)
}
