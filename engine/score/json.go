package score

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	// MaxNesting is the deepest that objects and lists may nest in a company, a context or an answer.
	MaxNesting = 64

	// MaxExactInteger is the end of the range in which a float64 holds every integer.
	MaxExactInteger = 1 << 53
)

type decoder struct {
	jsontext.Decoder
	input bytes.Buffer
	text  string // a copy of the input, of which the decoded strings are parts
}

var decoders = sync.Pool{New: func() any { return new(decoder) }}

// DecodeJSON gives data as nil, bool, float64, string, []any or map[string]any.
// An integer beyond [MaxExactInteger] becomes the string of its digits, because a float64 would round it.
// The error is a [Diagnostic] whose field is the path to the fault.
func DecodeJSON(data []byte) (any, error) {
	d := decoders.Get().(*decoder)
	defer decoders.Put(d)
	d.input, d.text = *bytes.NewBuffer(data), string(data)
	// Objects find their own duplicates, at no cost, as they fill their maps.
	d.Reset(&d.input, jsontext.AllowDuplicateNames(true))

	value, err := d.value()
	if err == nil {
		if _, end := d.ReadToken(); !errors.Is(end, io.EOF) {
			err = errors.New("unexpected text after the value")
		}
	}
	if err != nil {
		return nil, Diagnostic{Field: FieldPath(d.StackPointer()), Message: SyntaxMessage(err)}
	}
	return value, nil
}

func (d *decoder) value() (any, error) {
	if d.PeekKind() == '"' {
		return d.string()
	}
	token, err := d.ReadToken()
	if err != nil {
		return nil, err
	}
	if d.StackDepth() > MaxNesting {
		return nil, fmt.Errorf("nested more than %d levels deep", MaxNesting)
	}
	switch token.Kind() {
	case '{':
		return d.object()
	case '[':
		return d.list()
	case '0':
		return number(token)
	case 'n':
		return nil, nil
	default:
		return token.Bool(), nil
	}
}

// string allocates only for a string that has escapes.
func (d *decoder) string() (string, error) {
	quoted, err := d.ReadValue()
	if err != nil {
		return "", err
	}
	if bytes.IndexByte(quoted, '\\') >= 0 {
		unquoted, err := jsontext.AppendUnquote(nil, quoted)
		return string(unquoted), err
	}
	end := int(d.InputOffset())
	return d.text[end-len(quoted)+1 : end-1], nil
}

func (d *decoder) object() (any, error) {
	object := map[string]any{}
	for d.PeekKind() != '}' {
		name, err := d.string()
		if err != nil {
			return nil, err
		}
		size := len(object)
		if object[name], err = d.value(); err != nil {
			return nil, err
		}
		if len(object) == size {
			return nil, errors.New("given twice")
		}
	}
	_, err := d.ReadToken()
	return object, err
}

func (d *decoder) list() (any, error) {
	list := make([]any, 0, 4)
	for d.PeekKind() != ']' {
		item, err := d.value()
		if err != nil {
			return nil, err
		}
		list = append(list, item)
	}
	_, err := d.ReadToken()
	return list, err
}

func number(token jsontext.Token) (any, error) {
	value, err := token.Float()
	if err == nil && value > -MaxExactInteger && value < MaxExactInteger {
		return value, nil
	}
	text := token.String()
	if !strings.ContainsAny(text, ".eE") && strings.TrimPrefix(text, "-") != strconv.Itoa(MaxExactInteger) {
		return text, nil
	}
	if err != nil {
		return nil, errors.New("the number is too large")
	}
	return value, nil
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
