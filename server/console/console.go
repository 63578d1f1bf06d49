// Package console is the web pages at /console: html/template on the server, one stylesheet, and a little script.
// Handlers hold no rules: they call the same methods of admin, queue and the store as the API does.
//
//   - routes.go lists every page and form with the roles that may use it. Each file of handlers has the
//     template of the same name in templates/.
//   - security.go is cookies, cross-site checks and the content security policy. site.go sees through proxies.
//   - once.go makes a form count once. navigation.go is the tabs, and filters.go what lists share.
//   - wording.go puts the messages of the API and the commands into the words of a page.
//   - request.go is one request, and render.go its reply: a page, a fragment, a redirect or an error.
//   - format.go, facts.go, highlight.go and chart.go prepare text, JSON, Lua and numbers for the templates.
//   - assets.go serves static/ as it is. static/codemirror.js is built from codemirror/.
package console

import (
	"crypto/rand"
	"net/url"
	"strings"

	"github.com/gofiber/fiber/v2"

	"github.com/assay-engine/assay/admin"
	"github.com/assay-engine/assay/admin/access"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/store"
	"github.com/assay-engine/assay/queue"
)

const root = "/console"

type console struct {
	store   *store.Store
	history *history.History
	queue   *queue.Queue
	admin   *admin.Admin
	readers map[string][]auth.Role // of each page, for the navigation
	site    Site
}

// Mount adds the console to an app.
func Mount(app *fiber.App, q *queue.Queue, a *admin.Admin, site Site) {
	c := &console{store: q.Store, history: q.History, queue: q, admin: a, site: site}
	c.readers = readersOf(c.routes())
	app.Get("/", func(ctx *fiber.Ctx) error { return ctx.Redirect(root) })
	app.Get(root+"/static/:version/:file", serveAsset)
	for _, route := range c.routes() {
		method, path, _ := strings.Cut(route.line, " ")
		app.Add(method, root+path, c.handler(route))
	}
	app.All(root+"/*", c.handler(route{roles: anyRole, handle: notFound}))
}

func notFound(*request) error { return fault.NotFound.Errorf("there is no such page") }

func (c *console) handler(route route) fiber.Handler {
	return func(http *fiber.Ctx) error {
		r := &request{console: c, http: http, ctx: http.UserContext(), nonce: rand.Text()}
		r.setPolicy()
		err := c.admit(r, route)
		if fault.Unauthenticated.Is(err) && http.Method() == fiber.MethodGet && !r.scripted() {
			return r.redirect("/sign-in?next=" + url.QueryEscape(http.OriginalURL()))
		}
		if err == nil {
			err = c.once(r, route.handle)
		}
		if err != nil {
			return r.fail(err)
		}
		return nil
	}
}

// admit finds out who is asking, and refuses unless the route is theirs to use and the request their own.
func (c *console) admit(r *request, route route) (err error) {
	if err := r.checkOrigin(); err != nil || route.roles == nil {
		return err
	}
	r.session = strings.Clone(r.http.Cookies(r.cookieName(sessionCookie)))
	if r.who, err = c.admin.Sessions.Authenticate(r.ctx, r.session); err != nil {
		return err
	}
	if err := r.checkToken(); err != nil {
		return err
	}
	r.ctx = access.WithCaller(r.ctx, r.who)
	return r.who.Require(route.allowed()...)
}
