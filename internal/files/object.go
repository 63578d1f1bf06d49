package files

import (
	"bytes"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// splitObject gives the members of an object, in order and as written.
func splitObject(data jsontext.Value) (keys []string, values []jsontext.Value, ok bool) {
	in := jsontext.NewDecoder(bytes.NewBuffer(data))
	if token, err := in.ReadToken(); err != nil || token.Kind() != '{' {
		return nil, nil, false
	}
	for in.PeekKind() != '}' {
		key, err := in.ReadToken()
		if err != nil {
			return nil, nil, false
		}
		keys = append(keys, key.String())
		value, err := in.ReadValue()
		if err != nil {
			return nil, nil, false
		}
		values = append(values, value.Clone())
	}
	return keys, values, string(bytes.TrimSpace(in.UnreadBuffer())) == "}"
}

// object is a JSON object that is still open.
type object []byte

func newObject(size int) object { return append(make(object, 0, size+2), '{') }

func (o object) withKey(key string) object {
	if len(o) > 1 {
		o = append(o, ',')
	}
	o, _ = jsontext.AppendQuote(o, key) // fails only on bad UTF-8, which was refused on reading
	return append(o, ':')
}

func (o object) with(key string, value []byte) object { return append(o.withKey(key), value...) }

func (o object) withText(key, text string) object {
	o, _ = jsontext.AppendQuote(o.withKey(key), text)
	return o
}

func (o object) withTexts(texts map[string]string) object {
	for _, key := range slices.Sorted(maps.Keys(texts)) {
		o = o.withText(key, texts[key])
	}
	return o
}

func (o object) close() jsontext.Value { return jsontext.Value(append(o, '}')) }
