package console

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"net/url"
	"strings"

	"github.com/gofiber/fiber/v2"

	"github.com/assay-engine/assay/admin/forms"
	"github.com/assay-engine/assay/internal/fault"
)

var errDoneAlready = fault.Conflict.Errorf("this was done already, but the answer was lost: reload the page to see it")

// once handles a request, unless it repeats a form whose reply was lost. It then leads where the first one did.
func (c *console) once(r *request, handle func(*request) error) error {
	if r.who.User == "" || r.http.Method() != fiber.MethodPost || r.form("once") == "" {
		return handle(r)
	}
	digest, err := r.digest()
	if err != nil {
		return err
	}
	earlier, err := forms.Once(r.ctx, c.queue.DB, r.who, digest, func(ctx context.Context) (string, error) {
		r.ctx = ctx
		err := handle(r)
		return r.ledTo(), err
	})
	switch {
	case err != nil || earlier == nil:
		return err
	case earlier.LedTo == "":
		return errDoneAlready
	}
	return r.redirect(strings.TrimPrefix(earlier.LedTo, root))
}

// ledTo gives the page to which the reply leads, unless its address may name a company, which is personal data.
func (r *request) ledTo() string {
	location := r.http.GetRespHeader(fiber.HeaderLocation)
	if strings.HasPrefix(location, root+"/companies/") {
		return ""
	}
	return strings.Clone(location)
}

// digest covers all that a form says, so one that was edited after a lost reply is not dropped as a repeat.
// It leaves out the token, which changes with the session.
func (r *request) digest() (forms.Digest, error) {
	sum, fields := sha256.New(), url.Values{}
	for name, value := range r.http.Request().PostArgs().All() {
		fields.Add(string(name), string(value))
	}
	if form, err := r.http.MultipartForm(); err == nil {
		maps.Copy(fields, form.Value)
	}
	fields.Del("csrf")
	fmt.Fprintln(sum, r.who.User, r.http.OriginalURL(), fields.Encode())
	if file, err := r.upload(); err == nil {
		defer file.Close()
		if _, err := io.Copy(sum, file); err != nil {
			return forms.Digest{}, err
		}
	}
	return forms.Digest(sum.Sum(nil)), nil
}
