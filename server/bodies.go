package server

import (
	"context"
	"regexp"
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
	if who.Has(auth.Admin) && listUpload.MatchString(string(header.Method())+" "+string(header.RequestURI())) {
		config = fasthttp.RequestConfig{MaxRequestBodySize: lists.MaxFileBytes, ReadTimeout: 10 * time.Minute}
	}
	if length != chunked {
		config.ReadTimeout = readTimeout + time.Duration(length/smallBodyBytes)*time.Second
	}
	return config
}

var listUpload = regexp.MustCompile(`^(PUT /admin/lists/[^/?]+|POST /console/lists)/?(\?|$)`)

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
