package openapi

import (
	"cmp"
	"encoding"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
)

// Schemas describes Go types, and collects those that have names.
type Schemas struct {
	Named map[string]*Schema

	names map[reflect.Type]string
	enums map[reflect.Type][]string
}

// NewSchemas knows the values of these types.
func NewSchemas(enums ...Enum) *Schemas {
	s := &Schemas{Named: map[string]*Schema{}, names: map[reflect.Type]string{}, enums: map[reflect.Type][]string{}}
	for _, enum := range enums {
		s.enums[enum.of] = enum.values
	}
	return s
}

// Enum is every value of a type, which reflection cannot find.
type Enum struct {
	of     reflect.Type
	values []string
}

// EnumOf takes an empty value to mean that the type writes that one as null.
func EnumOf[T ~string](values ...T) Enum {
	enum := Enum{of: reflect.TypeFor[T]()}
	for _, value := range values {
		enum.values = append(enum.values, string(value))
	}
	return enum
}

// Of describes a type as it is written when it is not null.
func (s *Schemas) Of(t reflect.Type) *Schema {
	switch values, isEnum := s.enums[t]; {
	case t.Kind() == reflect.Pointer:
		return s.Of(t.Elem())
	case isEnum:
		return s.refer(t, func() *Schema { return enumSchema(s.names[t], values) })
	case t == reflect.TypeFor[time.Time]():
		return &Schema{Type: "string", Format: "date-time"}
	case implements[json.Marshaler](t), implements[json.MarshalerTo](t), t.Kind() == reflect.Interface:
		return &Schema{} // any value, null included
	case implements[encoding.TextMarshaler](t), implements[encoding.TextAppender](t):
		return &Schema{Type: "string"}
	}
	return s.ofKind(t)
}

// enumSchema names the constants for generators. Left to themselves, they call a role Client, as they do the client.
func enumSchema(name string, values []string) *Schema {
	schema := &Schema{Type: "string"}
	for _, value := range values {
		if value != "" {
			schema.Enum, schema.EnumNames = append(schema.Enum, value), append(schema.EnumNames, name+camelCase(value))
		}
	}
	return schema
}

func implements[Interface any](t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[Interface]())
}

func (s *Schemas) ofKind(t reflect.Type) *Schema {
	switch t.Kind() {
	case reflect.String:
		return &Schema{Type: "string"}
	case reflect.Bool:
		return &Schema{Type: "boolean"}
	case reflect.Float32, reflect.Float64:
		return &Schema{Type: "number", Format: "double"}
	case reflect.Int64, reflect.Uint64, reflect.Uint32:
		return &Schema{Type: "integer", Format: "int64"}
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Uint, reflect.Uint8, reflect.Uint16:
		return &Schema{Type: "integer"}
	case reflect.Slice, reflect.Array: // a nil one is written as [], and a nil map as {}
		if t.Elem() == reflect.TypeFor[byte]() {
			return &Schema{Type: "string", Format: "byte"}
		}
		return &Schema{Type: "array", Items: s.orNull(t.Elem())}
	case reflect.Map:
		return &Schema{Type: "object", Additional: s.orNull(t.Elem())}
	case reflect.Struct:
		if t.Name() == "" {
			return s.object(t)
		}
		return s.refer(t, func() *Schema { return s.object(t) })
	}
	panic("JSON cannot hold a " + t.String())
}

// orNull is [Schemas.Of] for a place where a null is written out.
func (s *Schemas) orNull(t reflect.Type) *Schema {
	schema := s.Of(t)
	if t.Kind() != reflect.Pointer && !slices.Contains(s.enums[t], "") {
		return schema
	}
	// Nullable means something only beside a type. What has a name is an enum or an object.
	if schema.Ref != "" {
		schema = &Schema{Type: "object", AllOf: []*Schema{schema}}
		if t.Kind() == reflect.String || t.Kind() == reflect.Pointer && t.Elem().Kind() == reflect.String {
			schema.Type = "string"
		}
	}
	schema.Nullable = schema.Type != ""
	return schema
}

// wrapped can take more keywords, which beside a reference would be ignored.
func wrapped(schema *Schema) *Schema {
	if schema.Ref != "" {
		return &Schema{AllOf: []*Schema{schema}}
	}
	return schema
}

// refer names a type before it builds the schema, so that a type may hold itself.
func (s *Schemas) refer(t reflect.Type, build func() *Schema) *Schema {
	name, known := s.names[t]
	if !known {
		name = s.freeName(t)
		s.names[t], s.Named[name] = name, new(Schema)
		s.Named[name] = build()
	}
	return &Schema{Ref: "#/components/schemas/" + name}
}

// embedding is a struct whose fields are written into an object. Those behind a pointer may be absent.
type embedding struct {
	reflect.Type
	optional bool
}

// object goes level by level, because a field hides those of the same name in deeper embeddings.
func (s *Schemas) object(t reflect.Type) *Schema {
	object := &Schema{Type: "object", Properties: map[string]*Schema{}}
	for queue := []embedding{{t, false}}; len(queue) > 0; queue = queue[1:] {
		for field := range queue[0].Fields() {
			tag := strings.Split(field.Tag.Get("json"), ",")
			name, options := cmp.Or(tag[0], field.Name), tag[1:]
			switch inner := pointee(field.Type); {
			case field.Tag.Get("json") == "-", !field.IsExported() && !field.Anonymous:
			case !slices.Contains(options, "embed") && (!field.Anonymous || tag[0] != ""):
				s.addProperty(object, name, field, options, queue[0].optional)
			case inner.Kind() == reflect.Struct:
				queue = append(queue, embedding{inner, queue[0].optional || inner != field.Type})
			default: // a map or a jsontext.Value that takes all other names
				object.Additional = cmp.Or(s.Of(inner).Additional, s.Of(inner))
			}
		}
	}
	return object
}

func pointee(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

func (s *Schemas) addProperty(object *Schema, name string, field reflect.StructField, options []string, optional bool) {
	if object.Properties[name] != nil {
		return
	}
	omitted := slices.Contains(options, "omitzero") || slices.Contains(options, "omitempty")
	property := s.orNull(field.Type)
	if omitted {
		property = s.Of(field.Type)
	}
	if slices.Contains(options, "string") {
		property.Type, property.Format = "string", ""
	}
	if doc := field.Tag.Get("doc"); doc != "" {
		property = wrapped(property)
		property.Description = doc
	}
	if object.Properties[name] = property; !omitted && !optional {
		object.Required = append(object.Required, name)
	}
}
