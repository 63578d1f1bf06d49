// Package server is the HTTP face of Assay, on Fiber. Handlers hold no rules: they call queue, admin and the store.
//
// Every route is a row of the table that routes.go gathers from the files of the features. A row states the roles
// that may call it, and the types of its input (bind.go) and its reply (reply.go). Errors become problem
// documents in problem.go.
package server

import (
	"context"
	"log/slog"
	"net"
	"runtime/debug"
	"strings"
	"time"

	"github.com/gofiber/fiber/v2"
	"github.com/gofiber/fiber/v2/middleware/recover"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/assay-engine/assay/admin"
	"github.com/assay-engine/assay/admin/access"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/store"
	"github.com/assay-engine/assay/queue"
	"github.com/assay-engine/assay/server/console"
)

// Server serves the API.
type Server struct {
	store   *store.Store
	history *history.History
	queue   *queue.Queue
	admin   *admin.Admin
	log     *slog.Logger
	app     *fiber.App

	requests *prometheus.HistogramVec

	// stopping ends when shutdown begins. Handlers that wait use it, so that they answer in time.
	stopping context.Context
}

// maxHeaderBytes leaves room for the tokens and cookies that single sign-on proxies add.
const maxHeaderBytes = 64 << 10

// New makes a server.
func New(q *queue.Queue, a *admin.Admin, site console.Site) *Server {
	s := &Server{store: q.Store, history: q.History, queue: q, admin: a, log: q.Log, requests: newRequestHistogram()}
	s.app = fiber.New(fiber.Config{
		CaseSensitive:                true,
		DisableStartupMessage:        true,
		DisablePreParseMultipartForm: true,
		BodyLimit:                    MaxBodyBytes,
		ReadBufferSize:               maxHeaderBytes,
		ReadTimeout:                  readTimeout,
		Concurrency:                  maxConnections,
		WriteTimeout:                 time.Minute,
		IdleTimeout:                  2 * time.Minute,
		ErrorHandler:                 s.sendProblem,
	})
	s.app.Server().HeaderReceived = s.allowBody
	s.app.Use(s.record, recover.New(recover.Config{EnableStackTrace: true, StackTraceHandler: s.logPanic}), screen)
	for _, route := range s.routes() {
		s.app.Add(route.method, route.path, s.guard(route))
		if route.method == fiber.MethodGet {
			s.app.Head(route.path, s.guard(route))
		}
	}
	console.Mount(s.app, q, a, site)
	return s
}

// Serve answers requests until ctx ends, and then finishes those in hand.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	s.stopping = ctx
	ended := make(chan error, 1)
	go func() { ended <- s.app.Listener(listener) }()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
		defer func() { _ = listener.Close() }() // Fiber has not heard of it yet if the stop came at once
		return s.app.ShutdownWithTimeout(10 * time.Second)
	}
}

// screen does what every request needs before its route.
func screen(c *fiber.Ctx) error {
	c.Set(fiber.HeaderXContentTypeOptions, "nosniff")
	if err := checkEncoding(c); err != nil {
		return err
	}
	defer c.Request().ReleaseBody(MaxBodyBytes) // or the buffer of a list's file would be kept for other requests
	return c.Next()
}

func (s *Server) guard(route route) fiber.Handler {
	return func(c *fiber.Ctx) error {
		var who auth.Identity
		if !route.access.public {
			var err error
			if who, err = s.identify(c.UserContext(), c.Get(fiber.HeaderAuthorization)); err != nil {
				return err
			}
			if err := who.Require(route.access.roles...); err != nil {
				return err
			}
			if err := s.throttle(c, who); err != nil {
				return err
			}
			if err := inflate(c); err != nil {
				return err
			}
			c.SetUserContext(access.WithCaller(c.UserContext(), who))
		}
		return route.serve(c, who)
	}
}

func (s *Server) identify(ctx context.Context, authorization string) (auth.Identity, error) {
	scheme, key, _ := strings.Cut(authorization, " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return auth.Identity{}, fault.Unauthenticated.Errorf("send a key in the header Authorization: Bearer KEY")
	}
	return s.admin.Keys.Authenticate(ctx, strings.TrimSpace(key))
}

func (s *Server) logPanic(c *fiber.Ctx, _ any) {
	s.log.Error("a handler panicked", "route", c.Route().Path, "stack", string(debug.Stack()))
}
