package cli

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/assay-engine/assay/admin/access"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/server/console"
)

// siteFlags is how people reach a server.
type siteFlags struct {
	PublicURL      string   `env:"ASSAY_PUBLIC_URL" placeholder:"URL" help:"The address that people open, as in https://assay.example.com."`
	TrustedProxies []string `env:"ASSAY_TRUSTED_PROXIES" placeholder:"CIDR" help:"Proxies whose X-Forwarded-For is believed: addresses or ranges."`
	TLSCert        string   `env:"ASSAY_TLS_CERT" placeholder:"FILE" help:"Serve HTTPS with this PEM certificate and its chain."`
	TLSKey         string   `env:"ASSAY_TLS_KEY" placeholder:"FILE" help:"The certificate's key, unless it is in the same file."`
}

func (f siteFlags) site() (site console.Site, err error) {
	if f.PublicURL != "" {
		site.PublicURL, err = secureURL("--public-url", strings.ToLower(strings.TrimSuffix(f.PublicURL, "/")))
		if err != nil {
			return site, err
		}
		if site.PublicURL.String() != site.PublicURL.Scheme+"://"+site.PublicURL.Host {
			return site, errors.New("--public-url must end after the host and port: Assay cannot be served under a path")
		}
	}
	for _, text := range f.TrustedProxies {
		text = strings.TrimSpace(text)
		proxies, err := netip.ParsePrefix(text)
		if one, failure := netip.ParseAddr(text); failure == nil {
			proxies, err = one.Prefix(one.BitLen())
		}
		if err != nil {
			return site, fmt.Errorf("--trusted-proxies: %q is no address, nor a range such as 10.0.0.0/8", text)
		}
		site.TrustedProxies = append(site.TrustedProxies, proxies)
	}
	return site, nil
}

// secureURL allows plain HTTP only on this machine, since sessions and tokens travel to the URL.
func secureURL(flag, text string) (*url.URL, error) {
	parsed, err := url.Parse(text)
	if err != nil || parsed.Hostname() == "" || parsed.Scheme != "https" && !console.IsPlainLoopback(parsed) {
		return nil, fmt.Errorf("%s must start with https://, or with http:// for localhost", flag)
	}
	return parsed, nil
}

// url gives the address to print for a server.
func (f siteFlags) url(listener net.Listener) string {
	switch {
	case f.PublicURL != "":
		return strings.TrimSuffix(f.PublicURL, "/")
	case f.TLSCert != "":
		return "https://" + localAddress(listener)
	}
	return "http://" + localAddress(listener)
}

// localAddress can be opened on this machine, which the address of every interface, [::], cannot.
func localAddress(listener net.Listener) string {
	if address, ok := listener.Addr().(*net.TCPAddr); ok && address.IP.IsUnspecified() {
		return fmt.Sprint("localhost:", address.Port)
	}
	return listener.Addr().String()
}

// secure puts TLS on a listener, if there is a certificate. A renewed one is served within a second, with no restart.
func (f siteFlags) secure(listener net.Listener, log *slog.Logger) (net.Listener, error) {
	if f.TLSCert == "" && f.TLSKey != "" {
		return nil, errors.New("--tls-key needs --tls-cert too")
	}
	if f.TLSCert == "" {
		return listener, nil
	}
	var current atomic.Pointer[tls.Certificate]
	load := func() error {
		certificate, err := tls.LoadX509KeyPair(f.TLSCert, cmp.Or(f.TLSKey, f.TLSCert))
		if err == nil {
			current.Store(&certificate)
		}
		return err
	}
	if err := load(); err != nil {
		return nil, fmt.Errorf("cannot use --tls-cert and --tls-key: %w", err)
	}
	reloads := &rate.Sometimes{Interval: time.Second}
	return tls.NewListener(listener, &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		reloads.Do(func() {
			if err := load(); err != nil {
				log.Warn("the certificate's files cannot be used, so the last good one is served", "error", err)
			}
		})
		return current.Load(), nil
	}}), nil
}

// signInFlags is how people sign in.
type signInFlags struct {
	Issuer       string   `name:"oidc-issuer" env:"ASSAY_OIDC_ISSUER" placeholder:"URL" help:"The OpenID Connect provider."`
	ClientID     string   `name:"oidc-client-id" env:"ASSAY_OIDC_CLIENT_ID" placeholder:"ID" help:"Assay's id at the provider. Its secret goes in ASSAY_OIDC_CLIENT_SECRET."`
	ClientSecret string   `name:"oidc-client-secret" env:"ASSAY_OIDC_CLIENT_SECRET" hidden:""`
	Roles        []string `name:"oidc-role" env:"ASSAY_OIDC_ROLES" sep:";" placeholder:"ROLE=GROUP" help:"Give a role to the members of a group."`
	NameClaim    string   `name:"oidc-name-claim" env:"ASSAY_OIDC_NAME_CLAIM" default:"email" help:"The claim that names a new user."`
	GroupsClaim  string   `name:"oidc-groups-claim" env:"ASSAY_OIDC_GROUPS_CLAIM" default:"groups" help:"The claim that lists a person's groups."`
	Scopes       []string `name:"oidc-scopes" env:"ASSAY_OIDC_SCOPES" placeholder:"SCOPE" help:"The scopes to ask for: profile, email and, where offered, groups, unless told."`
	Passwords    bool     `env:"ASSAY_PASSWORDS" default:"true" negatable:"" help:"Let people sign in with a password."`
}

func (f signInFlags) methods(site console.Site) (access.Methods, error) {
	methods := access.Methods{NoPasswords: !f.Passwords}
	switch {
	case f.Issuer == "" && (f.ClientID != "" || len(f.Roles) > 0 || !f.Passwords):
		return methods, errors.New("--oidc-client-id, --oidc-role and --no-passwords need --oidc-issuer")
	case f.Issuer == "":
		return methods, nil
	case f.ClientID == "" || len(f.Roles) == 0 || site.PublicURL == nil:
		return methods, errors.New("--oidc-issuer needs --oidc-client-id, --public-url and at least one --oidc-role")
	}
	if _, err := secureURL("--oidc-issuer", f.Issuer); err != nil {
		return methods, err
	}
	methods.Provider = &access.Provider{
		Issuer: f.Issuer, ClientID: f.ClientID, ClientSecret: f.ClientSecret,
		RedirectURL: site.PublicURL.String() + access.CallbackPath,
		Scopes:      f.Scopes, NameClaim: f.NameClaim, GroupsClaim: f.GroupsClaim, Groups: map[auth.Role][]string{},
	}
	for _, pair := range f.Roles {
		name, group, _ := strings.Cut(strings.TrimSpace(pair), "=")
		role := auth.Role(name)
		if !slices.Contains(auth.Roles, role) || group == "" {
			return methods, fmt.Errorf("--oidc-role: %q must be ROLE=GROUP, where ROLE is %s",
				pair, auth.Allowed(auth.Roles, " or "))
		}
		methods.Provider.Groups[role] = append(methods.Provider.Groups[role], group)
	}
	return methods, nil
}
