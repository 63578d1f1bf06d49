package server

import (
	"bytes"
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/gofiber/fiber/v2"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/fault"
)

// input is a field of a route's input struct. One tag says where it comes from:
//
//	path:"id"  query:"limit"  header:"Idempotency-Key"  body:"application/json"
//
// The tag doc describes it, and blank:"refused" marks a parameter that would widen the reply if it came empty.
// A body is decoded from JSON, unless its field is bytes: those are Fiber's own, and are reused once the handler returns.
type input struct {
	reflect.StructField
	place, name string // for a body, the name is its media types
}

type inputs []input

func inputsOf(in reflect.Type) (all inputs) {
	for _, field := range reflect.VisibleFields(in) {
		for _, place := range []string{"path", "query", "header", "body"} {
			if name, ok := field.Tag.Lookup(place); ok {
				all = append(all, input{field, place, name})
			}
		}
	}
	return all
}

func (all inputs) bind(c *fiber.Ctx, in reflect.Value) error {
	var faults score.Diagnostics
	set := func(input input, text string) {
		if err := parseInto(in.FieldByIndex(input.Index).Addr().Interface(), text); err != nil {
			faults.Add(input.name, "%s", score.DiagnosticsOf(err)[0].Message)
		}
	}
	// A filter that is misspelt, blank or given twice must not quietly match what was not asked for.
	given := make([]int, 0, 8)
	for name, value := range c.Request().URI().QueryArgs().All() {
		isNamed := func(input input) bool { return input.place == "query" && input.name == string(name) }
		switch i := slices.IndexFunc(all, isNamed); {
		case i < 0:
			faults.Add(score.ValidText(string(name)), "is not a parameter of this route%s",
				score.DidYouMean(string(name), all.queryNames()))
		case slices.Contains(given, i) && all[i].Type.Kind() != reflect.Slice:
			faults.Add(all[i].name, "may be given only once")
		case len(value) == 0 && all[i].Tag.Get("blank") == "refused":
			faults.Add(all[i].name, "is blank: give it a value, or leave it out")
		default:
			given = append(given, i)
			set(all[i], string(value))
		}
	}
	for _, input := range all {
		switch input.place {
		case "path":
			text, _ := url.PathUnescape(c.Params(input.name))
			set(input, strings.Clone(text))
		case "header":
			set(input, strings.Clone(c.Get(input.name)))
		case "body":
			if err := bindBody(c.Request().Body(), in.FieldByIndex(input.Index)); err != nil {
				return err
			}
		}
	}
	return faults.Err()
}

func (all inputs) queryNames() (names []string) {
	for _, input := range all {
		if input.place == "query" {
			names = append(names, input.name)
		}
	}
	return names
}

func parseInto(target any, text string) (err error) {
	expected := ""
	switch target := target.(type) {
	case *string:
		*target = text
	case *score.Decision:
		*target = score.Decision(text)
	case *[]string:
		*target = append(*target, text)
	case *int:
		var number uint64
		number, err = strconv.ParseUint(text, 10, 31)
		*target, expected = int(number), "a whole number"
	case **int:
		*target = new(int)
		return parseInto(*target, text)
	case **bool:
		*target = new(bool)
		return parseInto(*target, text)
	case *bool:
		*target, err = strconv.ParseBool(cmp.Or(text, "true"))
		expected = "true or false"
	case *time.Duration:
		*target, err = time.ParseDuration(text)
		expected = "a duration such as 5s"
	case *time.Time:
		*target, err = score.ParseTime(text)
	case encoding.TextUnmarshaler:
		err = target.UnmarshalText([]byte(text))
	default:
		panic(fmt.Sprintf("a route has an input of type %T", target))
	}
	if err != nil && expected != "" {
		return errors.New("must be " + expected)
	}
	return err
}

func bindBody(body []byte, field reflect.Value) error {
	if isBytes(field.Type()) {
		field.SetBytes(body)
		return nil
	}
	if len(body) == 0 {
		return nil // what is required says so itself
	}
	return decodeBody(body, field.Addr().Interface())
}

func isBytes(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8
}

func decodeBody(body []byte, target any) error {
	err := score.DecodeInto(withoutBOM(body), target)
	if errors.As(err, new(score.Diagnostics)) {
		return err
	}
	return malformed(err)
}

func withoutBOM(body []byte) []byte { return bytes.TrimPrefix(body, []byte("\uFEFF")) }

// malformed words the error of a body that is not JSON.
func malformed(err error) error {
	if err == nil {
		return nil
	}
	place := "the body"
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		place = strings.TrimSuffix(
			fmt.Sprintf("the body at byte %d %s", syntax.ByteOffset, score.FieldPath(syntax.JSONPointer)), " ",
		)
	}
	return fault.Malformed.Errorf("%.200s is %s", place, score.SyntaxMessage(err))
}
