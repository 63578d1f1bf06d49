package score

import (
	"iter"
	"slices"
	"strings"
)

// Data is free-form JSON as selectors and scripts see it. It never changes, so any number of runs share one.
// The zero value is null, and so is whatever is missing.
//
// A whole text is one flat table of nodes: a tree of maps costs more to build and collect than the rules take to run.
type Data struct {
	document *document
	node     *node
}

// Kind is the type of a JSON value.
type Kind uint8

// An integer beyond [MaxExactInteger] is the Text of its digits, because a float64 would round it.
const (
	Null Kind = iota
	False
	True
	Number
	Text
	List
	Object

	deferred // a node that stands for one of its document's deferred values; no Data has this kind
)

type document struct {
	text     string // its strings, end to end
	nodes    []node
	deferred []deferredValue // only in an [Evaluation.PolicyInput]
}

// deferredValue is made when it is first read.
type deferredValue struct {
	make func() Data
	made Data
}

func (d *document) valueOf(n *node) Data {
	if n.kind != deferred {
		return Data{d, n}
	}
	value := &d.deferred[n.body.start]
	if value.make != nil {
		value.made, value.make = value.make(), nil
	}
	return value.made
}

type node struct {
	name   span // of text, if the node is a field
	body   span // of text for a string, and of nodes for a list or an object
	number float64
	kind   Kind
}

type span struct{ start, end uint32 }

func (s span) of(text string) string { return text[s.start:s.end] }

// maxUnsorted is the number of fields up to which a search beats a sort. Those of a larger object are in order of name.
const maxUnsorted = 16

// Kind is the type of the value.
func (d Data) Kind() Kind {
	if d.node == nil {
		return Null
	}
	return d.node.kind
}

// Number is 0 for any other kind.
func (d Data) Number() float64 {
	if d.node == nil {
		return 0
	}
	return d.node.number
}

// Text is empty for any other kind.
func (d Data) Text() string {
	if d.Kind() != Text {
		return ""
	}
	return d.node.body.of(d.document.text)
}

func (d Data) children() []node {
	if d.Kind() < List {
		return nil
	}
	return d.document.nodes[d.node.body.start:d.node.body.end]
}

// Len counts the items of a list or the fields of an object.
func (d Data) Len() int { return len(d.children()) }

// Item reads a list, counting from 0.
func (d Data) Item(i int) Data {
	if d.Kind() != List || i < 0 || i >= d.Len() {
		return Data{}
	}
	return Data{d.document, &d.children()[i]}
}

// Field reads an object.
func (d Data) Field(name string) Data {
	if d.Kind() != Object {
		return Data{}
	}
	fields, text := d.children(), d.document.text
	if len(fields) > maxUnsorted {
		i, _ := slices.BinarySearchFunc(fields, name,
			func(field node, name string) int { return strings.Compare(field.name.of(text), name) })
		fields = fields[i:min(i+1, len(fields))]
	}
	for i := range fields {
		if fields[i].name.of(text) == name {
			return d.document.valueOf(&fields[i])
		}
	}
	return Data{}
}

// All gives the fields of an object, in no particular order, or the items of a list, whose names are empty.
func (d Data) All() iter.Seq2[string, Data] {
	return func(yield func(string, Data) bool) {
		children := d.children()
		for i := range children {
			if !yield(children[i].name.of(d.document.text), d.document.valueOf(&children[i])) {
				return
			}
		}
	}
}

// Any gives the value as nil, bool, float64, string, []any or map[string]any.
func (d Data) Any() any {
	switch d.Kind() {
	case False, True:
		return d.Kind() == True
	case Number:
		return d.Number()
	case Text:
		return d.Text()
	case List:
		list := make([]any, d.Len())
		for i := range list {
			list[i] = d.Item(i).Any()
		}
		return list
	case Object:
		object := make(map[string]any, d.Len())
		for name, field := range d.All() {
			object[name] = field.Any()
		}
		return object
	}
	return nil
}

// withEmptyList sets a field of an object that nobody else has seen yet.
func (d Data) withEmptyList(name string) Data {
	if null := d.Field(name); null.node != nil {
		null.node.kind = List
		return d
	}
	text := d.document.text + name
	fields := append(slices.Clone(d.children()), node{name: spanOf(len(d.document.text), len(text)), kind: List})
	if len(fields) > maxUnsorted {
		slices.SortFunc(fields, func(a, b node) int { return strings.Compare(a.name.of(text), b.name.of(text)) })
	}
	nodes := append(d.document.nodes, fields...)
	return Data{&document{text: text, nodes: nodes}, &node{body: spanOf(len(d.document.nodes), len(nodes)), kind: Object}}
}

func spanOf(start, end int) span { return span{uint32(start), uint32(end)} }
