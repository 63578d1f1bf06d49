// Package openapi is the part of OpenAPI 3.0 that Assay's document needs (this file), and the schemas of Go types
// as encoding/json/v2 writes them (schemas.go, with names.go).
package openapi

// Version is the one that client generators support best.
const Version = "3.0.3"

// Document describes an API.
type Document struct {
	OpenAPI    string                           `json:"openapi"`
	Info       Info                             `json:"info"`
	Servers    []Server                         `json:"servers"`
	Paths      map[string]map[string]*Operation `json:"paths"` // by path, and then by method in lower case
	Components Components                       `json:"components"`
}

// Server is where the API is. Its URL may be relative to that of the document.
type Server struct {
	URL string `json:"url"`
}

// Info introduces an API.
type Info struct {
	Title       string `json:"title"`
	Description string `json:"description"`
	Version     string `json:"version"`
}

// Components is what operations refer to.
type Components struct {
	Schemas         map[string]*Schema        `json:"schemas"`
	Responses       map[string]Response       `json:"responses"`
	SecuritySchemes map[string]SecurityScheme `json:"securitySchemes"`
}

// SecurityScheme is a way to authenticate.
type SecurityScheme struct {
	Type   string `json:"type"`
	Scheme string `json:"scheme"`
}

// Operation is one method on one path.
type Operation struct {
	ID          string                `json:"operationId"`
	Summary     string                `json:"summary"`
	Description string                `json:"description"`
	Tags        []string              `json:"tags"`
	Security    []map[string][]string `json:"security"`
	Parameters  []Parameter           `json:"parameters,omitempty"`
	Body        *Body                 `json:"requestBody,omitzero"`
	Responses   map[string]Response   `json:"responses"`
}

// Parameter is an input in the path, the query or a header.
type Parameter struct {
	Name        string  `json:"name"`
	In          string  `json:"in"`
	Description string  `json:"description,omitempty"`
	Required    bool    `json:"required,omitzero"`
	Schema      *Schema `json:"schema"`
}

// Body is the body of a request.
type Body struct {
	Description string  `json:"description,omitempty"`
	Content     Content `json:"content"`
}

// Response is a reply, or a reference to one.
type Response struct {
	Ref         string            `json:"$ref,omitempty"`
	Description string            `json:"description,omitempty"`
	Headers     map[string]Header `json:"headers,omitempty"`
	Content     Content           `json:"content,omitempty"`
}

// Header is a header of a reply.
type Header struct {
	Description string  `json:"description"`
	Schema      *Schema `json:"schema"`
}

// Content is keyed by media type.
type Content map[string]Media

// Media is a body in one media type.
type Media struct {
	Schema *Schema `json:"schema"`
}

// Schema describes JSON values.
type Schema struct {
	Ref         string             `json:"$ref,omitempty"`
	AllOf       []*Schema          `json:"allOf,omitempty"`
	Type        string             `json:"type,omitempty"`
	Format      string             `json:"format,omitempty"`
	Description string             `json:"description,omitempty"`
	Nullable    bool               `json:"nullable,omitzero"`
	Enum        []string           `json:"enum,omitempty"`
	EnumNames   []string           `json:"x-enum-varnames,omitempty"`
	Items       *Schema            `json:"items,omitzero"`
	Required    []string           `json:"required,omitempty"`
	Properties  map[string]*Schema `json:"properties,omitempty"`
	Additional  *Schema            `json:"additionalProperties,omitzero"`
}
