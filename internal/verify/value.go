package verify

import (
	"regexp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// kind is one of JSON's, worded for messages.
type kind string

const (
	null    kind = "null"
	boolean kind = "true or false"
	number  kind = "a number"
	text    kind = "text"
	list    kind = "a list"
	object  kind = "a mapping of keys to values"
)

// value is JSON that remembers its line, and the text of each scalar. Aliases share one, so nothing may change it.
type value struct {
	kind  kind
	line  int
	size  int      // what it counts toward the limit
	text  string   // of a scalar
	keys  []*value // of an object
	items []*value
}

var jsonNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$`)

// kindOfPlain types a scalar that has no quotes. Only what JSON would call a number is one: to YAML, 0123 is 83.
func kindOfPlain(typed string) kind {
	switch typed {
	case "", "~", "null", "Null", "NULL":
		return null
	case "true", "True", "TRUE", "false", "False", "FALSE":
		return boolean
	}
	if jsonNumber.MatchString(typed) {
		return number
	}
	return text
}

func (v *value) isTrue() bool { return v.kind == boolean && (v.text[0] == 't' || v.text[0] == 'T') }

func (v *value) index(key string) int {
	return slices.IndexFunc(v.keys, func(k *value) bool { return k.text == key })
}

// inherit adds the keys of another object that this one lacks.
func (v *value) inherit(from *value) {
	has := make(map[string]bool, len(v.keys))
	for _, key := range v.keys {
		has[key.text] = true
	}
	for i, key := range from.keys {
		if !has[key.text] {
			v.keys, v.items = append(v.keys, key), append(v.items, from.items[i])
		}
	}
}

// each gives a copy whose items are converted.
func (v *value) each(convert func(*value) *value) *value {
	converted := *v
	converted.items = make([]*value, len(v.items))
	for i, item := range v.items {
		converted.items[i] = convert(item)
	}
	return &converted
}

// withText gives a copy in which these keys, known to hold text, do so even if it looks like a number.
func (v *value) withText(keys ...string) *value {
	converted := *v
	converted.items = slices.Clone(v.items)
	for _, key := range keys {
		if i := v.index(key); i >= 0 && v.items[i].kind == number {
			converted.items[i] = &value{kind: text, text: v.items[i].text}
		}
	}
	return &converted
}

func (v *value) json() jsontext.Value { return v.appendJSON(nil) }

func (v *value) appendJSON(out []byte) []byte {
	switch {
	case v.kind == null:
		return append(out, "null"...)
	case v.isTrue():
		return append(out, "true"...)
	case v.kind == boolean:
		return append(out, "false"...)
	case v.kind == number:
		return append(out, v.text...)
	case v.kind == text:
		out, _ = jsontext.AppendQuote(out, v.text) // the file is UTF-8
		return out
	}
	brackets := "[]"
	if v.kind == object {
		brackets = "{}"
	}
	out = append(out, brackets[0])
	for i, item := range v.items {
		if i > 0 {
			out = append(out, ',')
		}
		if v.kind == object {
			out = append(v.keys[i].appendJSON(out), ':')
		}
		out = item.appendJSON(out)
	}
	return append(out, brackets[1])
}
