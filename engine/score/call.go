package score

import (
	"errors"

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

	Owners  RequestKind = "owners"  // world.owners()
	Similar RequestKind = "similar" // world.similar(name)
	Count   RequestKind = "count"   // world.count(field, window)
)

// Request is one question. Its JSON has sorted keys, so equal questions have equal bytes.
type Request struct {
	Kind    RequestKind    `json:"kind"`
	Target  string         `json:"target,omitempty"`  // the source, list or counted field
	Subject string         `json:"subject,omitempty"` // the path, query name, identifier, name or window
	Params  jsontext.Value `json:"params,omitzero"`
	Body    jsontext.Value `json:"body,omitzero"`
}

// ReadsList reports whether the target is a list.
func (r Request) ReadsList() bool { return r.Kind == Lookup || r.Kind == Search }

// ReadsHistory reports whether it is about the companies that are stored.
func (r Request) ReadsHistory() bool {
	return r.Kind == Links || r.Kind == Owners || r.Kind == Similar || r.Kind == Count
}

// Question is a request in a form that can be compared and used as a key.
type Question [5]string

// Question is equal for requests that ask the same.
func (r Request) Question() Question {
	return Question{string(r.Kind), r.Target, r.Subject, string(r.Params), string(r.Body)}
}

// Call is a request with what came of it. Replay reads these and asks nothing outside.
type Call struct {
	Request
	Answer     jsontext.Value `json:"answer,omitzero"`
	Cleared    jsontext.Value `json:"cleared,omitzero"` // the hits of a list that were left out of the answer
	Error      string         `json:"error,omitempty"`
	DurationMS float64        `json:"duration_ms"`
}

// Outcome is the answer, or the failure, as the script met it.
func (c *Call) Outcome() (jsontext.Value, error) {
	if c.Error != "" {
		return nil, errors.New(c.Error)
	}
	return c.Answer, nil
}
