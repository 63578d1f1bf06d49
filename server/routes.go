package server

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"github.com/gofiber/fiber/v2"

	"github.com/assay-engine/assay/internal/auth"
)

func (s *Server) routes() []route {
	return slices.Concat(
		s.evaluationRoutes(),
		s.explanationRoutes(),
		s.historyRoutes(),
		s.linkRoutes(),
		s.leaderboardRoutes(),
		s.eventRoutes(),
		s.exportRoutes(),
		s.algorithmRoutes(),
		s.releaseRoutes(),
		s.reviewRoutes(),
		s.backtestRoutes(),
		s.commentRoutes(),
		s.worldRoutes(),
		s.webhookRoutes(),
		s.peopleRoutes(),
		s.auditRoutes(),
		s.personalDataRoutes(),
		s.statisticsRoutes(),
		s.healthRoutes(),
		s.openAPIRoutes(),
	)
}

// access says who may call a route. An admin always may, and the zero value admits nobody else.
type access struct {
	public bool
	roles  []auth.Role
}

var (
	public    = access{public: true}
	anyRole   = access{roles: auth.Roles}
	clients   = access{roles: []auth.Role{auth.Client}}
	authors   = access{roles: []auth.Role{auth.Author}}
	reviewers = access{roles: []auth.Role{auth.Reviewer}}
	staff     = access{roles: []auth.Role{auth.Author, auth.Reviewer}}
	admins    = access{}
)

type route struct {
	name, summary string
	method, path  string
	access        access
	statuses      []int // of success; the first is the usual one
	in, out       reflect.Type
	serve         func(*fiber.Ctx, auth.Identity) error
}

// handler is a route's work. In is a struct that bind.go fills. Out is sent as JSON, unless it is a [reply] or [none].
type handler[In, Out any] = func(ctx context.Context, who auth.Identity, in In) (Out, error)

// none is the input or the reply of a route that has none.
type none struct{}

// on makes a route from a line such as "GET /things/:id". It answers 200, or 204 if Out is [none].
func on[In, Out any](line, name string, allowed access, summary string, handle handler[In, Out], statuses ...int) route {
	method, path, _ := strings.Cut(line, " ")
	r := route{
		name: name, summary: summary, method: method, path: path, access: allowed, statuses: statuses,
		in: reflect.TypeFor[In](), out: reflect.TypeFor[Out](),
	}
	if r.out == reflect.TypeFor[none]() {
		r.statuses = []int{fiber.StatusNoContent}
	} else if statuses == nil {
		r.statuses = []int{fiber.StatusOK}
	}
	inputs := inputsOf(r.in)
	r.serve = func(c *fiber.Ctx, who auth.Identity) error {
		var in In
		if err := inputs.bind(c, reflect.ValueOf(&in).Elem()); err != nil {
			return err
		}
		out, err := handle(c.UserContext(), who, in)
		if err != nil {
			return err
		}
		return send(c.Status(r.statuses[0]), out)
	}
	return r
}
