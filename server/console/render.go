package console

import (
	"embed"
	"fmt"
	"html/template"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/gofiber/fiber/v2"

	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/problem"
)

//go:embed templates static
var embedded embed.FS

// templates are parsed at the first visit, so that the other commands start no slower for them.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(functions).ParseFS(embedded, "templates/*.html"))
})

// view is what a template sees: its own data, and what it may know of the visit.
type view struct {
	visit *visit
	Data  any
}

// With is for calling another template.
func (w view) With(data any) view { return view{w.visit, data} }

func (w view) Who() auth.Identity       { return w.visit.who }
func (w view) Nonce() string            { return w.visit.nonce }
func (w view) Query(name string) string { return w.visit.query(name) }
func (w view) Here() string             { return w.visit.http.OriginalURL() }

// Can reports whether the user is an admin or has one of the roles.
func (w view) Can(roles ...auth.Role) bool { return w.visit.who.Has(roles...) }

// CSRF is the hidden field of every form.
func (w view) CSRF() template.HTML {
	return template.HTML(`<input type="hidden" name="csrf" value="` + w.visit.token() + `">`)
}

// In reports whether the page is in one of these parts of the console.
func (w view) In(parts ...string) bool {
	part, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(w.visit.http.Path(), root), "/"), "/")
	return slices.Contains(parts, part)
}

// Link gives this page's address with one parameter changed.
func (w view) Link(name, value string) string {
	query, _ := url.ParseQuery(string(w.visit.http.Request().URI().QueryString()))
	query.Del("cursor")
	if query.Del(name); value != "" {
		query.Set(name, value)
	}
	return strings.TrimSuffix(w.visit.http.Path()+"?"+query.Encode(), "?")
}

// frame is what stands around every page.
type frame struct {
	Title, Notice, Theme string
	Unread               int
	Main                 template.HTML
}

// page sends a template inside the frame.
func (v *visit) page(name, title string, data any) error {
	main, err := v.render(name, data)
	if err != nil {
		return err
	}
	around := frame{Title: title, Theme: v.http.Cookies(v.cookieName(themeCookie)), Main: template.HTML(main)}
	if !v.scripted() {
		around.Notice, around.Unread = v.takeNotice(), v.console.unread(v)
	}
	return v.send("frame", around)
}

// fragment sends a template for console.js to put into the page that asked. With no script, it is a page of its own.
func (v *visit) fragment(name, title string, data any) error {
	if v.scripted() {
		return v.send(name, data)
	}
	return v.page(name, title, data)
}

func (v *visit) send(name string, data any) error {
	html, err := v.render(name, data)
	if err != nil {
		return err
	}
	return v.http.Type("html", "utf-8").SendString(html)
}

func (v *visit) render(name string, data any) (string, error) {
	var html strings.Builder
	err := templates().ExecuteTemplate(&html, name, view{v, data})
	return html.String(), err
}

func (v *visit) sendJSON(value any) error {
	return json.MarshalWrite(v.http.Type("json"), value, jsontext.AllowInvalidUTF8(true))
}

// redirect takes a path within the console.
func (v *visit) redirect(path string) error {
	if !v.scripted() {
		return v.http.Redirect(root+path, fiber.StatusSeeOther)
	}
	v.http.Location(root + path)
	return v.http.SendStatus(fiber.StatusNoContent)
}

// done ends a change: with its error, or on the page at path, which says what happened.
func (v *visit) done(err error, path, format string, args ...any) error {
	if err != nil {
		return err
	}
	v.setCookie(noticeCookie, url.QueryEscape(fmt.Sprintf(format, args...)), time.Minute)
	return v.redirect(path)
}

func (v *visit) takeNotice() string {
	notice, _ := url.QueryUnescape(v.http.Cookies(v.cookieName(noticeCookie)))
	if notice != "" {
		v.setCookie(noticeCookie, "", 0)
	}
	return notice
}

func (v *visit) fail(err error) error {
	shown := *problem.Of(err)
	if shown.Status == fiber.StatusInternalServerError {
		shown.RequestID = v.http.GetRespHeader(fiber.HeaderXRequestID)
		v.console.queue.Log.Error("a console page failed", "route", v.http.Route().Path, "request_id", shown.RequestID, "error", err)
	}
	if shown.RetryAfter > 0 {
		v.http.Set(fiber.HeaderRetryAfter, strconv.Itoa(int(math.Ceil(shown.RetryAfter.Seconds()))))
	}
	v.http.Status(shown.Status)
	if v.scripted() {
		return v.send("problem", shown)
	}
	return v.page("error", shown.Title, shown)
}
