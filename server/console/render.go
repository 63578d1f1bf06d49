package console

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"html/template"
	"io"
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
	"github.com/assay-engine/assay/internal/files"
	"github.com/assay-engine/assay/server/export"
	"github.com/assay-engine/assay/server/problem"
)

//go:embed templates static
var embedded embed.FS

// templates are parsed at the first request, so that the other commands start no slower for them.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(functions).ParseFS(embedded, "templates/*.html"))
})

// view is what a template sees: its own data, and what it may know of the request.
type view struct {
	request *request
	Data    any
}

// With is for calling another template.
func (w view) With(data any) view { return view{w.request, data} }

func (w view) Who() auth.Identity       { return w.request.who }
func (w view) Nonce() string            { return w.request.nonce }
func (w view) Query(name string) string { return w.request.query(name) }
func (w view) Path() string             { return w.request.http.Path() }
func (w view) Here() string             { return w.request.http.OriginalURL() }

// Can reports whether the user is an admin or has one of the roles.
func (w view) Can(roles ...auth.Role) bool { return w.request.who.Has(roles...) }

// CSRF is the hidden field of every form.
func (w view) CSRF() template.HTML {
	return template.HTML(`<input type="hidden" name="csrf" value="` + w.request.token() + `">`)
}

// In reports whether the page is in one of these parts of the console.
func (w view) In(parts ...string) bool {
	part, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(w.request.http.Path(), root), "/"), "/")
	return slices.Contains(parts, part)
}

// Link gives this page's address with one parameter changed.
func (w view) Link(name, value string) string {
	query, _ := url.ParseQuery(string(w.request.http.Request().URI().QueryString()))
	query.Del("cursor")
	if query.Del(name); value != "" {
		query.Set(name, value)
	}
	return strings.TrimSuffix(w.request.http.Path()+"?"+query.Encode(), "?")
}

// frame is what stands around every page.
type frame struct {
	Title, Notice, Theme string
	Unread               int
	Main                 template.HTML
}

// page sends a template inside the frame.
func (r *request) page(name, title string, data any) error {
	main, err := r.render(name, data)
	if err != nil {
		return err
	}
	around := frame{Title: title, Theme: r.http.Cookies(r.cookieName(themeCookie)), Main: template.HTML(main)}
	if !r.scripted() {
		around.Notice, around.Unread = r.takeNotice(), r.console.unread(r)
	}
	return r.send("frame", around)
}

// fragment sends a template for console.js to put into the page that asked. With no script, it is a page of its own.
func (r *request) fragment(name, title string, data any) error {
	if r.scripted() {
		return r.send(name, data)
	}
	return r.page(name, title, data)
}

func (r *request) send(name string, data any) error {
	html, err := r.render(name, data)
	if err != nil {
		return err
	}
	return r.http.Type("html", "utf-8").SendString(html)
}

func (r *request) render(name string, data any) (string, error) {
	var html strings.Builder
	err := templates().ExecuteTemplate(&html, name, view{r, data})
	return html.String(), err
}

func (r *request) sendJSON(value any) error {
	return json.MarshalWrite(r.http.Type("json"), value, jsontext.AllowInvalidUTF8(true))
}

// download sends a table for a spreadsheet, which write produces after the handler has returned.
func (r *request) download(format, filename string, write func(context.Context, io.Writer) error) error {
	if err := files.CheckSheetFormat(format); err != nil {
		return err
	}
	ctx, log := r.ctx, r.console.queue.Log
	export.Stream(r.http, files.MediaTypes[format], filename, func(out io.Writer) error {
		err := write(ctx, out)
		if err != nil {
			log.Warn("a download was cut short", "error", err)
		}
		return err
	})
	return nil
}

// redirect takes a path within the console.
func (r *request) redirect(path string) error {
	if !r.scripted() {
		return r.http.Redirect(root+path, fiber.StatusSeeOther)
	}
	r.http.Location(root + path)
	return r.http.SendStatus(fiber.StatusNoContent)
}

// done ends a change: with its error, or on the page at path, which says what happened.
func (r *request) done(err error, path, format string, args ...any) error {
	if err != nil {
		return err
	}
	r.setCookie(noticeCookie, url.QueryEscape(fmt.Sprintf(format, args...)), time.Minute)
	return r.redirect(path)
}

func (r *request) takeNotice() string {
	notice, _ := url.QueryUnescape(r.http.Cookies(r.cookieName(noticeCookie)))
	if notice != "" {
		r.setCookie(noticeCookie, "", 0)
	}
	return notice
}

func (r *request) fail(err error) error {
	shown := *problem.Of(err)
	if shown.Status == fiber.StatusInternalServerError {
		shown.RequestID = r.http.GetRespHeader(fiber.HeaderXRequestID)
		r.console.queue.Log.Error("a console page failed", "route", r.http.Route().Path, "request_id", shown.RequestID,
			"error", err)
	}
	if shown.RetryAfter > 0 {
		r.http.Set(fiber.HeaderRetryAfter, strconv.Itoa(int(math.Ceil(shown.RetryAfter.Seconds()))))
	}
	shown.Title = cmp.Or(titles[shown.Status], shown.Title)
	r.http.Status(shown.Status)
	if r.scripted() {
		return r.send("problem", shown)
	}
	return r.page("error", shown.Title, shown)
}
