package score

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// parser lays the tokens of a JSON text out as [Data].
type parser struct {
	in     jsontext.Decoder
	buffer bytes.Buffer
	input  []byte
	broken error // the text is not JSON, or is too deep to read on

	// The rest is of the value being read.
	fault   error // it is JSON, but has no one meaning
	loose   bool  // it has spaces or escapes, so it may have a shorter form
	strings []byte
	open    []node // the children so far of the containers being read
	closed  []node // those of finished containers, each one's side by side
}

var parsers = sync.Pool{New: func() any { return new(parser) }}

func newParser(input []byte) *parser {
	p := parsers.Get().(*parser)
	p.buffer, p.input, p.broken = *bytes.NewBuffer(input), input, nil
	p.in.Reset(&p.buffer, jsontext.AllowDuplicateNames(true)) // they are cheaper to find among the nodes
	return p
}

func (p *parser) release() {
	if kept := 64 << 10; len(p.input) < kept {
		parsers.Put(p)
	}
}

// whole reads an input that is one value.
func (p *parser) whole() (Data, error) {
	data := p.read()
	if deep, ok := errors.AsType[Diagnostics](p.broken); ok {
		return Data{}, deep[0]
	} else if p.end(); p.broken != nil {
		return Data{}, Diagnostic{Field: p.path(), Message: SyntaxMessage(p.broken)}
	}
	return data, p.fault
}

func (p *parser) end() {
	if p.broken != nil {
		return
	}
	if _, err := p.in.ReadToken(); !errors.Is(err, io.EOF) {
		p.broken = errors.New("not valid JSON: unexpected text after the value")
	}
}

func (p *parser) path() string { return FieldPath(p.in.StackPointer()) }

// read gives the next value, which is null if it has a fault.
func (p *parser) read() Data {
	p.fault, p.loose, p.strings, p.open, p.closed = nil, false, p.strings[:0], p.open[:0], p.closed[:0]
	root := p.value(p.token(), 0)
	if p.broken != nil || p.fault != nil {
		return Data{}
	}
	p.closed = append(p.closed, root)
	parsed := &document{text: string(p.strings), nodes: slices.Clone(p.closed)}
	return Data{parsed, &parsed.nodes[len(parsed.nodes)-1]}
}

// token gives the text of the next token, and a closing bracket once the input is broken.
func (p *parser) token() []byte {
	start := p.in.InputOffset()
	if p.broken == nil {
		_, p.broken = p.in.ReadToken()
	}
	if p.broken != nil {
		return []byte("]")
	}
	text := p.input[start:p.in.InputOffset()]
	for ; text[0] <= ' ' || text[0] == ',' || text[0] == ':'; text = text[1:] {
		p.loose = p.loose || text[0] <= ' '
	}
	return text
}

func (p *parser) refuse(pointer jsontext.Pointer, message string) {
	if p.fault == nil {
		p.fault = Diagnostic{Field: FieldPath(pointer), Message: message}
	}
}

func (p *parser) value(token []byte, depth int) node {
	switch token[0] {
	case '"':
		return node{kind: Text, body: p.string(token)}
	case '{':
		return p.container(Object, depth+1)
	case '[':
		return p.container(List, depth+1)
	case 't':
		return node{kind: True}
	case 'f':
		return node{kind: False}
	case 'n', ']':
		return node{kind: Null}
	}
	return p.number(token)
}

func (p *parser) container(kind Kind, depth int) node {
	if depth > MaxNesting {
		p.broken = Diagnostics{{Field: p.path(), Message: fmt.Sprintf("nested more than %d levels deep", MaxNesting)}}
	}
	first := len(p.open)
	for token := p.token(); token[0] != '}' && token[0] != ']'; token = p.token() {
		var name span
		if kind == Object {
			name, token = p.string(token), p.token()
		}
		child := p.value(token, depth)
		child.name = name
		p.open = append(p.open, child)
	}
	if kind == Object {
		p.settle(p.open[first:])
	}
	start := len(p.closed)
	p.closed, p.open = append(p.closed, p.open[first:]...), p.open[:first]
	return node{kind: kind, body: spanOf(start, len(p.closed))}
}

// settle puts an object's fields in the order that [Data.Field] expects, and sees that their names all differ.
func (p *parser) settle(fields []node) {
	name := func(field node) []byte { return p.strings[field.name.start:field.name.end] }
	sorted := len(fields) > maxUnsorted
	if sorted {
		slices.SortFunc(fields, func(a, b node) int { return bytes.Compare(name(a), name(b)) })
	}
	for i := 1; i < len(fields) && p.fault == nil; i++ {
		earlier := fields[:i]
		if sorted {
			earlier = earlier[i-1:]
		}
		for j := range earlier {
			if bytes.Equal(name(earlier[j]), name(fields[i])) {
				p.refuse(p.in.StackPointer().AppendToken(string(name(fields[i]))), "given twice")
			}
		}
	}
}

func (p *parser) string(quoted []byte) span {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return p.keep(quoted[1 : len(quoted)-1])
	}
	start := len(p.strings)
	p.strings, _ = jsontext.AppendUnquote(p.strings, quoted) // the decoder has checked it
	p.loose = true
	return spanOf(start, len(p.strings))
}

func (p *parser) keep(text []byte) span {
	p.strings = append(p.strings, text...)
	return spanOf(len(p.strings)-len(text), len(p.strings))
}

func (p *parser) number(numeral []byte) node {
	if !bytes.ContainsAny(numeral, ".eE") {
		if whole, err := strconv.Atoi(string(numeral)); err != nil || whole > MaxExactInteger || whole < -MaxExactInteger {
			return node{kind: Text, body: p.keep(numeral)}
		} else if whole != 0 { // which may be -0
			return node{kind: Number, number: float64(whole)}
		}
	}
	value, err := strconv.ParseFloat(string(numeral), 64)
	if err != nil && p.fault == nil {
		p.refuse(p.in.StackPointer(), "the number is too large")
	}
	return node{kind: Number, number: value}
}
