package server

import (
	"context"
	"time"

	"github.com/gofiber/fiber/v2"
	"github.com/valyala/fasthttp"

	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/server/console"
)

// MaxBodyBytes is the largest request body.
const MaxBodyBytes = 32 << 20

// A slow client costs a connection and its buffers, and these bound how many, how large and for how long.
const (
	maxConnections = 16 << 10
	smallBodyBytes = 128 << 10
	readTimeout    = 10 * time.Second // for the headers and a small body; each further one adds a second
)

// allowBody sees the headers before the body is read. The memory for a body is taken at once,
// so only a known caller may announce a large one.
func (s *Server) allowBody(header *fasthttp.RequestHeader) fasthttp.RequestConfig {
	const chunked = -1
	switch length := header.ContentLength(); {
	case length != chunked && length <= smallBodyBytes, length > MaxBodyBytes:
		return fasthttp.RequestConfig{}
	case s.isStranger(header):
		return fasthttp.RequestConfig{MaxRequestBodySize: smallBodyBytes}
	case length == chunked:
		return fasthttp.RequestConfig{ReadTimeout: time.Minute}
	default:
		return fasthttp.RequestConfig{ReadTimeout: readTimeout + time.Duration(length/smallBodyBytes)*time.Second}
	}
}

// isStranger is false when the stores cannot say, so that a client hears of the outage and not of a limit.
func (s *Server) isStranger(header *fasthttp.RequestHeader) bool {
	ctx := context.Background()
	_, err := s.identify(ctx, string(header.Peek(fiber.HeaderAuthorization)))
	for _, name := range console.SessionCookies {
		if session := header.Cookie(name); err != nil && session != nil {
			_, err = s.admin.Sessions.Authenticate(ctx, string(session))
		}
	}
	return fault.Unauthenticated.Is(err)
}
