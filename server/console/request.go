package console

import (
	"context"
	"io"
	"net/url"
	"strconv"
	"strings"

	"github.com/gofiber/fiber/v2"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
)

// request is one request. Its methods copy what they read, because Fiber reuses its own strings.
type request struct {
	console *console
	http    *fiber.Ctx
	ctx     context.Context
	who     auth.Identity
	session string
	nonce   string
}

// scripted reports whether console.js is asking, which wants fragments in place of pages.
func (r *request) scripted() bool { return r.http.Get("Assay-Script") != "" }

func (r *request) param(name string) string {
	text, _ := url.PathUnescape(r.http.Params(name))
	return strings.Clone(text)
}

func (r *request) query(name string) string {
	return strings.Clone(strings.TrimSpace(r.http.Query(name)))
}

// form gives a field with the line ends that its writer typed: browsers send each as CR LF.
func (r *request) form(name string) string {
	return strings.Clone(strings.ReplaceAll(r.http.FormValue(name), "\r\n", "\n"))
}

// field is [request.form] for a value in which surrounding space means nothing.
func (r *request) field(name string) string { return strings.TrimSpace(r.form(name)) }

// lines gives the lines of a field that are not blank.
func (r *request) lines(name string) (lines []string) {
	for line := range strings.Lines(r.form(name)) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// checked gives the values of the ticked boxes of a name.
func checked[T ~string](r *request, name string) []T {
	values := []T{}
	for _, value := range r.http.Request().PostArgs().PeekMulti(name) {
		values = append(values, T(value))
	}
	return values
}

// upload opens the form's file.
func (r *request) upload() (io.ReadSeekCloser, error) {
	header, err := r.http.FormFile("file")
	if err != nil {
		return nil, score.Invalid("file", "is required")
	}
	return header.Open()
}

// uploadName is that of the form's file.
func (r *request) uploadName() string {
	header, err := r.http.FormFile("file")
	if err != nil {
		return ""
	}
	return header.Filename
}

func (r *request) paging() db.Paging { return db.Paging{Cursor: r.query("cursor")} }

// everything is the paging of a list that people keep by hand, which is shown whole.
var everything = db.Paging{Limit: db.MaxPageSize}

// whole gives 0 for what is not a whole number, and no version, line or size is 0.
func whole(text string) int {
	number, _ := strconv.Atoi(text)
	return number
}
