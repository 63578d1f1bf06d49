package console

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/gofiber/fiber/v2"
)

// Site is how browsers reach the console. The zero value suits a server with nothing before it.
type Site struct {
	PublicURL      *url.URL       // a scheme and a host
	TrustedProxies []netip.Prefix // those whose X-Forwarded-For is believed
}

// origin is the scheme and the host in the browser's address bar.
func (r *request) origin() *url.URL {
	if public := r.console.site.PublicURL; public != nil {
		return public
	}
	return &url.URL{Scheme: r.http.Protocol(), Host: r.http.Hostname()}
}

// address is the browser's. Each proxy adds at the end of X-Forwarded-For whom it heard from, and the client can write
// anything before that, so the list is read backwards, and only as far as trusted proxies wrote it.
func (r *request) address() netip.Addr {
	var hops []string
	for _, header := range r.http.Request().Header.PeekAll(fiber.HeaderXForwardedFor) {
		hops = append(hops, strings.Split(string(header), ",")...)
	}
	address := parseHop(r.http.IP())
	for _, hop := range slices.Backward(hops) {
		trusted := slices.ContainsFunc(r.console.site.TrustedProxies, func(proxies netip.Prefix) bool {
			return proxies.Contains(address)
		})
		earlier := parseHop(strings.TrimSpace(hop))
		if !trusted || !earlier.IsValid() {
			break
		}
		address = earlier
	}
	return address
}

// parseHop allows a port, which some load balancers add.
func parseHop(text string) netip.Addr {
	if withPort, err := netip.ParseAddrPort(text); err == nil {
		return withPort.Addr().Unmap()
	}
	address, _ := netip.ParseAddr(text)
	return address.Unmap()
}
