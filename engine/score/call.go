package score

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"
)

// RequestKind is the function of `world` that a script called.
type RequestKind string

// The questions that a script can ask.
const (
	Get    RequestKind = "get"    // world.get(source, path, params)
	Post   RequestKind = "post"   // world.post(source, path, params, body)
	Query  RequestKind = "query"  // world.query(source, query_name, params)
	Lookup RequestKind = "lookup" // world.lookup(list, identifier)
	Search RequestKind = "search" // world.search(list, name, options)
	Links  RequestKind = "links"  // world.links()
)

// Request is one question. Its JSON has sorted keys, so equal questions have equal bytes.
type Request struct {
	Kind    RequestKind    `json:"kind"`
	Target  string         `json:"target,omitempty"`  // the source or list
	Subject string         `json:"subject,omitempty"` // the path, query name, identifier or company name
	Params  jsontext.Value `json:"params,omitzero"`
	Body    jsontext.Value `json:"body,omitzero"`
}

// Equal reports whether both ask the same question.
func (r Request) Equal(other Request) bool {
	return r.Kind == other.Kind && r.Target == other.Target && r.Subject == other.Subject &&
		bytes.Equal(r.Params, other.Params) && bytes.Equal(r.Body, other.Body)
}

// Call is a request with what came of it. Replay reads these and asks nothing outside.
type Call struct {
	Request
	Answer     jsontext.Value `json:"answer,omitzero"`
	Error      string         `json:"error,omitempty"`
	DurationMS float64        `json:"duration_ms"`
}
