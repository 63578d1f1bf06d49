package score

import (
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	// MaxNesting is the deepest that objects and lists may nest in a company, a context or an answer.
	MaxNesting = 64

	// MaxExactInteger is the end of the range in which a float64 holds every integer.
	MaxExactInteger = 1 << 53
)

// ParseJSON reads one JSON value. The error is a [Diagnostic] whose field is the path to the fault.
func ParseJSON(text []byte) (Data, error) {
	p := newParser(text)
	defer p.release()
	return p.whole()
}

// DecodeJSON is [ParseJSON] and then [Data.Any].
func DecodeJSON(text []byte) (any, error) {
	data, err := ParseJSON(text)
	return data.Any(), err
}

// DecodeInto fills a struct from what a user wrote. A field that is unknown or wrong gives [Diagnostics].
// Any other error is one for [SyntaxMessage].
func DecodeInto(text []byte, target any) error {
	err := json.Unmarshal(text, target, json.RejectUnknownMembers(true))
	wrong, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return err
	}
	field := FieldPath(wrong.JSONPointer)
	switch {
	case errors.Is(wrong.Err, json.ErrUnknownName):
		return Invalid(field, "is not a known field")
	case wrong.Err != nil:
		return Invalid(field, "%v", wrong.Err)
	}
	return Invalid(field, "cannot be a JSON %s", kindName(wrong.JSONKind))
}

func kindName(kind jsontext.Kind) string {
	switch kind {
	case '{':
		return "object"
	case '[':
		return "list"
	}
	return kind.String()
}

// FieldPath spells a JSON pointer as people write it: members[2].name.
func FieldPath(pointer jsontext.Pointer) string {
	var path strings.Builder
	for token := range pointer.Tokens() {
		if _, err := strconv.Atoi(token); err == nil {
			path.WriteString("[" + token + "]")
		} else {
			path.WriteString("." + token)
		}
	}
	return strings.TrimPrefix(path.String(), ".")
}

// SyntaxMessage words a decoding error without the library's name and pointer.
func SyntaxMessage(err error) string {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return "not valid JSON: it ends too soon"
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return "not valid JSON: " + syntax.Err.Error()
	}
	return err.Error()
}

// ValidText replaces the bytes that JSON cannot hold.
func ValidText(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }
