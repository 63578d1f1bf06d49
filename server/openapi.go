package server

import (
	"context"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/gofiber/fiber/v2"

	"github.com/assay-engine/assay/admin/backtests"
	"github.com/assay-engine/assay/admin/cases"
	"github.com/assay-engine/assay/admin/leaderboards"
	"github.com/assay-engine/assay/admin/lists"
	"github.com/assay-engine/assay/admin/monitoring"
	"github.com/assay-engine/assay/admin/notifications"
	"github.com/assay-engine/assay/admin/privacy"
	"github.com/assay-engine/assay/admin/review"
	"github.com/assay-engine/assay/admin/webhooks"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/source"
	"github.com/assay-engine/assay/server/openapi"
	"github.com/assay-engine/assay/server/problem"
)

func (s *Server) openAPIRoutes() []route {
	document := sync.OnceValues(func() ([]byte, error) {
		return json.Marshal(describeAPI(s.routes()), json.Deterministic(true), jsontext.WithIndent("  "))
	})
	return []route{
		on(
			"GET /openapi.json",
			"getOpenAPI",
			public,
			"Describe this API",
			func(context.Context, auth.Identity, none) (reply[map[string]any], error) {
				text, err := document()
				return reply[map[string]any]{write: func(body []byte) ([]byte, error) { return append(body, text...), nil }}, err
			}),
	}
}

var enums = []openapi.Enum{
	openapi.EnumOf(score.Waiting, score.Processing, score.Processed, score.TimedOut, score.Failed, score.ErasedRun),
	openapi.EnumOf(score.Positive, score.Negative, score.Inconclusive, ""),
	openapi.EnumOf(score.Get, score.Post, score.Query, score.Lookup, score.Search, score.Links, score.Owners,
		score.Similar, score.Count),
	openapi.EnumOf(score.Approve, score.Review, score.Decline, ""),
	openapi.EnumOf(score.Causes...),
	openapi.EnumOf(score.KindAlgorithm, score.KindPolicy),
	openapi.EnumOf(auth.Roles...),
	openapi.EnumOf(source.HTTP, source.Postgres),
	openapi.EnumOf(source.BearerAuth, source.BasicAuth, source.HeaderAuth, source.QueryAuth),
	openapi.EnumOf(leaderboards.Descending, leaderboards.Ascending),
	openapi.EnumOf(leaderboards.KeepLatest, leaderboards.KeepBest),
	openapi.EnumOf(lists.Statuses...),
	openapi.EnumOf(monitoring.PassKinds...),
	openapi.EnumOf(monitoring.Outcomes...),
	openapi.EnumOf(monitoring.Reasons...),
	openapi.EnumOf(notifications.Kinds...),
	openapi.EnumOf(webhooks.Delivered, webhooks.Retrying, webhooks.Abandoned),
	openapi.EnumOf(backtests.Waiting, backtests.Processing, backtests.Processed, backtests.Cancelled, backtests.Failed),
	openapi.EnumOf(review.Stages...),
	openapi.EnumOf(webhooks.EventTypes...),
	openapi.EnumOf(cases.Statuses...),
	openapi.EnumOf(cases.Causes...),
	openapi.EnumOf(cases.EventKinds...),
	openapi.EnumOf(privacy.LearningNames, privacy.ErasingIndexed, privacy.Searching, privacy.Erasing, privacy.CatchingUp,
		privacy.RewritingFiles, privacy.Done),
}

// company describes what score.ParseSubmission accepts.
type company struct {
	Name        string         `json:"name"`
	NationalID  string         `json:"national_id"`
	Type        string         `json:"type,omitempty"`
	Country     string         `json:"country,omitempty"`
	Description string         `json:"business_description,omitempty"`
	Members     []member       `json:"members,omitempty"`
	Others      map[string]any `json:",embed"`
}

type member struct {
	Name     string         `json:"name,omitempty"`
	Document string         `json:"document,omitempty"`
	Others   map[string]any `json:",embed"`
}

var pathParameter = regexp.MustCompile(`:(\w+)`)

// describeAPI makes the document from the routes' own types, so it cannot fall behind them.
func describeAPI(routes []route) openapi.Document {
	schemas := openapi.NewSchemas(enums...)
	document := openapi.Document{
		OpenAPI: openapi.Version,
		Info: openapi.Info{
			Title: "Assay", Version: "1", Description: "Scores companies for trust, and replays every decision.",
		},
		Servers: []openapi.Server{{URL: "/"}},
		Paths:   map[string]map[string]*openapi.Operation{},
		Components: openapi.Components{
			Schemas:         schemas.Named,
			SecuritySchemes: map[string]openapi.SecurityScheme{"key": {Type: "http", Scheme: "bearer"}},
			Responses: map[string]openapi.Response{"Refusal": {
				Description: "An RFC 9457 problem document. With 422, its errors name each field or script line.",
				Headers: map[string]openapi.Header{
					"Retry-After": {Description: "With 429 and 503, the seconds to wait.",
						Schema: &openapi.Schema{Type: "integer"}},
				},
				Content: openapi.Content{problem.MediaType: {Schema: schemas.Of(reflect.TypeFor[problem.Problem]())}},
			}},
		},
	}
	for _, route := range routes {
		path := pathParameter.ReplaceAllString(route.path, "{$1}")
		if document.Paths[path] == nil {
			document.Paths[path] = map[string]*openapi.Operation{}
		}
		document.Paths[path][strings.ToLower(route.method)] = route.describe(schemas)
	}
	return document
}

func (r route) describe(schemas *openapi.Schemas) *openapi.Operation {
	area, _, _ := strings.Cut(strings.TrimPrefix(r.path, "/admin")[1:], "/")
	operation := &openapi.Operation{
		ID: r.name, Summary: r.summary, Description: "Needs no key.", Tags: []string{area},
		Responses: map[string]openapi.Response{"default": {Ref: "#/components/responses/Refusal"}},
	}
	if !r.access.public {
		operation.Security = []map[string][]string{{"key": nil}}
		operation.Description = "Roles: " + auth.Allowed(r.access.roles, ", ") + "."
	}
	for _, input := range inputsOf(r.in) {
		if input.place == "body" {
			operation.Body = &openapi.Body{Description: input.Tag.Get("doc"), Content: input.content(schemas)}
			continue
		}
		operation.Parameters = append(operation.Parameters, openapi.Parameter{
			Name: input.name, In: input.place, Description: input.Tag.Get("doc"), Required: input.place == "path",
			Schema: input.schema(schemas),
		})
	}
	for _, status := range r.statuses {
		operation.Responses[strconv.Itoa(status)] = openapi.Response{
			Description: http.StatusText(status), Content: contentOf(r.out, schemas),
		}
	}
	return operation
}

// schema is for a parameter, which parseInto reads in more forms than JSON has.
func (i input) schema(schemas *openapi.Schemas) *openapi.Schema {
	if i.Type.Kind() == reflect.Struct || i.Type == reflect.TypeFor[time.Duration]() {
		return &openapi.Schema{Type: "string"}
	}
	return schemas.Of(i.Type)
}

func (i input) content(schemas *openapi.Schemas) openapi.Content {
	switch {
	case i.Type == reflect.TypeFor[companyList]():
		return jsonContent(schemas, reflect.TypeFor[[]company]())
	case !isBytes(i.Type):
		return jsonContent(schemas, i.Type)
	}
	content := rawContent(i.name)
	if _, ok := content[fiber.MIMEApplicationJSON]; ok {
		content[fiber.MIMEApplicationJSON] = openapi.Media{Schema: new(openapi.Schema)}
	}
	return content
}

func contentOf(out reflect.Type, schemas *openapi.Schemas) openapi.Content {
	switch value := reflect.Zero(out).Interface().(type) {
	case none:
		return nil
	case interface{ schema() reflect.Type }:
		if value.schema() == reflect.TypeFor[string]() {
			return rawContent(fiber.MIMETextPlain)
		}
		return jsonContent(schemas, value.schema())
	case sender:
		fields := reflect.VisibleFields(out)
		embedded := slices.IndexFunc(fields,
			func(field reflect.StructField) bool { return field.Type == reflect.TypeFor[stream]() })
		return rawContent(fields[embedded].Tag.Get("media"))
	}
	return jsonContent(schemas, out)
}

func jsonContent(schemas *openapi.Schemas, t reflect.Type) openapi.Content {
	return openapi.Content{fiber.MIMEApplicationJSON: {Schema: schemas.Of(t)}}
}

func rawContent(mediaTypes string) openapi.Content {
	content := openapi.Content{}
	for mediaType := range strings.SplitSeq(mediaTypes, ",") {
		schema := &openapi.Schema{Type: "string", Format: "binary"}
		if strings.HasPrefix(mediaType, "text/") {
			schema.Format = ""
		}
		content[mediaType] = openapi.Media{Schema: schema}
	}
	return content
}
