package console

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// fact is part of a JSON value, laid out for a reader who does not know JSON. It has a text or parts.
type fact struct {
	Label, Text string
	Parts       []fact
	More        int // parts left out
}

const (
	maxFactParts = 50
	maxFactDepth = 4
	maxFactRunes = 1000
)

func factsOf(value jsontext.Value) fact { return factOf(value, maxFactDepth) }

func factOf(value jsontext.Value, depth int) fact {
	switch value.Kind() {
	case '{', '[':
		if depth == 0 {
			return fact{Text: shortened(string(value))}
		}
		return partsOf(value, depth)
	case '"':
		var text string
		_ = json.Unmarshal(value, &text) // it is a stored string
		return fact{Text: shortened(text)}
	case 't':
		return fact{Text: "yes"}
	case 'f':
		return fact{Text: "no"}
	case '0':
		return fact{Text: string(value)}
	}
	return fact{}
}

// partsOf keeps an object's members in their order. A list of plain values becomes one text.
func partsOf(value jsontext.Value, depth int) (all fact) {
	in := jsontext.NewDecoder(bytes.NewBuffer(value))
	_, err := in.ReadToken()
	var texts []string
	for err == nil && in.PeekKind() != '}' && in.PeekKind() != ']' {
		var label string
		if value.Kind() == '{' {
			name, _ := in.ReadToken() // a fault comes again with the value
			label = words(name.String())
		}
		var member jsontext.Value
		if member, err = in.ReadValue(); len(all.Parts) == maxFactParts {
			all.More++
			continue
		}
		part := factOf(member, depth-1)
		if part.Label = label; part.Parts == nil {
			texts = append(texts, part.Text)
		}
		all.Parts = append(all.Parts, part)
	}
	if value.Kind() == '[' && len(texts) == len(all.Parts) {
		return fact{Text: strings.Join(texts, ", "), More: all.More}
	}
	return all
}

func shortened(text string) string {
	if runes := []rune(text); len(runes) > maxFactRunes {
		return string(runes[:maxFactRunes]) + "…"
	}
	return text
}

// plain writes a value of a selector as its author would.
func plain(value any) string {
	text, err := json.Marshal(value, json.Deterministic(true))
	if err != nil { // a date or a duration, or a number that JSON lacks
		return fmt.Sprint(value)
	}
	return string(text)
}
