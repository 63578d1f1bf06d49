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
		s.labelRoutes(),
		s.dossierRoutes(),
		s.eventRoutes(),
		s.exportRoutes(),
		s.batchRoutes(),
		s.caseRoutes(),
		s.algorithmRoutes(),
		s.moduleRoutes(),
		s.releaseRoutes(),
		s.reviewRoutes(),
		s.backtestRoutes(),
		s.commentRoutes(),
		s.notificationRoutes(),
		s.worldRoutes(),
		s.listRoutes(),
		s.monitoringRoutes(),
		s.webhookRoutes(),
		s.accessRoutes(),
		s.auditRoutes(),
		s.personalDataRoutes(),
		s.statusRoutes(),
		s.healthRoutes(),
		s.openAPIRoutes(),
	)
}

// permission says who may call a route. An admin always may, and an auditor may call every GET.
// The zero value admits nobody else.
type permission struct {
	public bool
	roles  []auth.Role
}

var (
	public    = permission{public: true}
	anyRole   = permission{roles: auth.Roles}
	clients   = permission{roles: []auth.Role{auth.Client, auth.Analyst}}
	analysts  = permission{roles: []auth.Role{auth.Analyst}}
	authors   = permission{roles: []auth.Role{auth.Author}}
	reviewers = permission{roles: []auth.Role{auth.Reviewer}}
	staff     = permission{roles: []auth.Role{auth.Author, auth.Reviewer}}
	admins    = permission{}

	people = staff.and(auth.Analyst) // everyone who works in Assay, as against its client apps
)

func (p permission) and(roles ...auth.Role) permission {
	p.roles = slices.Concat(p.roles, roles)
	return p
}

type route struct {
	name, summary string
	method, path  string
	access        permission
	statuses      []int // of success; the first is the usual one
	in, out       reflect.Type
	serve         func(*fiber.Ctx, auth.Identity) error
}

// handler is a route's work. In is a struct that bind.go fills. Out is sent as JSON, unless it is a [reply] or [none].
type handler[In, Out any] = func(ctx context.Context, who auth.Identity, in In) (Out, error)

// none is the input or the reply of a route that has none.
type none struct{}

// on makes a route from a line such as "GET /things/:id". It answers 200, or 204 if Out is [none].
func on[In, Out any](
	line, name string, allowed permission, summary string, handle handler[In, Out], statuses ...int,
) route {
	method, path, _ := strings.Cut(line, " ")
	if method == fiber.MethodGet {
		allowed = allowed.and(auth.Auditor)
	}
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
