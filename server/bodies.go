package server

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"time"

	"github.com/gofiber/fiber/v2"
	"github.com/valyala/fasthttp"

	"github.com/assay-engine/assay/admin/lists"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/server/console"
)

// MaxBodyBytes is the largest request body, but for the file of a list.
const MaxBodyBytes = 32 << 20

// A slow client costs a connection and its buffers, and these bound how many, how large and for how long.
const (
	maxConnections = 16 << 10
	smallBodyBytes = 128 << 10
	readTimeout    = 10 * time.Second // for the headers and a small body; each further one adds a second
)

// allowBody sees the headers before the body is read. The memory for a body is taken at once,
// so only a known caller may announce a large one, and only an admin a list's file.
func (s *Server) allowBody(header *fasthttp.RequestHeader) fasthttp.RequestConfig {
	const chunked = -1
	length := header.ContentLength()
	if length != chunked && length <= smallBodyBytes {
		return fasthttp.RequestConfig{}
	}
	// When the stores cannot say who calls, the usual limit holds, so that a client hears of the outage.
	who, err := s.callerOf(header)
	if fault.Unauthenticated.Is(err) {
		return fasthttp.RequestConfig{MaxRequestBodySize: smallBodyBytes}
	}
	config := fasthttp.RequestConfig{ReadTimeout: time.Minute}
	if who.Has(auth.Admin) && isListUpload(header) {
		config = fasthttp.RequestConfig{MaxRequestBodySize: lists.MaxFileBytes, ReadTimeout: 10 * time.Minute}
	}
	if length != chunked {
		config.ReadTimeout = readTimeout + time.Duration(length/smallBodyBytes)*time.Second
	}
	return config
}

var listUpload = regexp.MustCompile(`^(PUT /admin/lists/[^/?]+|POST /console/lists)/?(\?|$)`)

func isListUpload(header *fasthttp.RequestHeader) bool {
	return listUpload.MatchString(string(header.Method()) + " " + string(header.RequestURI()))
}

func isGzipped(c *fiber.Ctx) bool {
	return strings.EqualFold(c.Get(fiber.HeaderContentEncoding), "gzip")
}

// checkEncoding lets a gzipped body through to the API alone: the console reads bodies through Fiber,
// which would inflate one with no limit.
func checkEncoding(c *fiber.Ctx) error {
	encoding := c.Get(fiber.HeaderContentEncoding)
	if encoding == "" || encoding == "identity" || isGzipped(c) && !strings.HasPrefix(c.Path(), "/console") {
		return nil
	}
	c.Set(fiber.HeaderAcceptEncoding, "gzip")
	return fiber.NewError(fiber.StatusUnsupportedMediaType, "the API takes a body that is plain or gzipped")
}

// inflate unpacks a gzipped body, within the limit of a plain one. Call it once the caller is known to be allowed.
func inflate(c *fiber.Ctx) error {
	request := c.Request()
	if !isGzipped(c) || len(request.Body()) == 0 {
		return nil
	}
	limit := MaxBodyBytes
	if isListUpload(&request.Header) {
		limit = lists.MaxFileBytes
	}
	body, err := request.BodyGunzipWithLimit(limit)
	switch {
	case errors.Is(err, fasthttp.ErrBodyTooLarge):
		return fault.TooLarge.Errorf("unpacked, the body is larger than the limit of %d MiB", limit>>20)
	case err != nil:
		return fault.Malformed.Errorf("the body is said to be gzipped, but cannot be unpacked: %v", err)
	}
	request.SetBodyRaw(body)
	request.Header.Del(fiber.HeaderContentEncoding)
	return nil
}

func (s *Server) callerOf(header *fasthttp.RequestHeader) (auth.Identity, error) {
	ctx := context.Background()
	who, err := s.identify(ctx, string(header.Peek(fiber.HeaderAuthorization)))
	for _, name := range console.SessionCookies {
		if session := header.Cookie(name); err != nil && session != nil {
			who, err = s.admin.Sessions.Authenticate(ctx, string(session))
		}
	}
	return who, err
}
