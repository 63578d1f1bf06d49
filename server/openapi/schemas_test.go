package openapi

import (
	"net/netip"
	"reflect"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"
)

type (
	colour string
	inner  struct {
		Hidden string `json:"name"`
		Kept   bool
	}
	behind struct {
		Maybe int64 `json:"maybe,string"`
	}
	node struct {
		inner
		*behind
		Name    int            `json:"name"`
		Skipped int            `json:"-"`
		Next    *node          `json:"next"`
		Parent  *node          `json:"parent,omitzero"`
		Colour  colour         `json:"colour"`
		Times   []*time.Time   `json:"times,omitempty"`
		Address netip.Addr     `json:"address" doc:"Where."`
		Raw     jsontext.Value `json:"raw"`
		Bytes   []byte         `json:"bytes"`
		Others  map[string]int `json:",embed"`
	}
	box[T any] struct{ Item T }
)

func TestASchemaFollowsTheRulesOfTheEncoder(t *testing.T) {
	schemas := NewSchemas(EnumOf[colour]("red", ""))
	schemas.Of(reflect.TypeFor[node]())
	var want map[string]*Schema
	err := json.Unmarshal([]byte(`{
	  "Colour": {"type": "string", "enum": ["red"], "x-enum-varnames": ["ColourRed"]},
	  "Node": {"type": "object", "required": ["name", "next", "colour", "address", "raw", "bytes", "Kept"], "additionalProperties": {"type": "integer"}, "properties": {
	    "name": {"type": "integer"},
	    "next": {"type": "object", "allOf": [{"$ref": "#/components/schemas/Node"}], "nullable": true},
	    "parent": {"$ref": "#/components/schemas/Node"},
	    "colour": {"type": "string", "allOf": [{"$ref": "#/components/schemas/Colour"}], "nullable": true},
	    "times": {"type": "array", "items": {"type": "string", "format": "date-time", "nullable": true}},
	    "address": {"type": "string", "description": "Where."},
	    "raw": {},
	    "bytes": {"type": "string", "format": "byte"},
	    "Kept": {"type": "boolean"},
	    "maybe": {"type": "string"}}}}`), &want)
	if diff := cmp.Diff(want, schemas.Named); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestNamesAreReadableAndDistinct(t *testing.T) {
	type Month struct{}
	schemas := NewSchemas()
	schemas.Named["Month"] = new(Schema)
	for name, value := range map[string]any{"NodeBox": box[node]{}, "StringListBox": box[[]string]{}, "StringBox": box[string]{}, "OpenapiMonth": Month{}} {
		if got := schemas.Of(reflect.TypeOf(value)).Ref; got != "#/components/schemas/"+name {
			t.Errorf("got %s, want %s", got, name)
		}
	}
}
