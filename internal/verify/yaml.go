package verify

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/assay-engine/assay/engine/score"
)

// reader is the state of one [Parse]. Its methods take nil for a value that is absent.
type reader struct {
	faults   score.Diagnostics
	anchors  map[*yaml.Node]*value
	expanded int
	names    map[string]int // the line of each test
}

func (r *reader) fault(at *value, field, format string, args ...any) {
	r.faultAt(at.line, field, format, args...)
}

func (r *reader) faultAt(line int, field, format string, args ...any) {
	const mostFaults = 100
	fault := score.Diagnostic{Line: line, Field: field, Message: fmt.Sprintf(format, args...)}
	// What tests share would otherwise be reported for each of them.
	if len(r.faults) < mostFaults && !slices.Contains(r.faults, fault) {
		r.faults = append(r.faults, fault)
	}
}

// spend counts what the file stands for, which aliases can make far more than it holds.
func (r *reader) spend(line, size int) bool {
	if r.expanded > maxExpandedBytes {
		return false
	}
	if r.expanded += size; r.expanded > maxExpandedBytes {
		r.faultAt(line, "", "with all that they share written out, the tests are larger than the limit of %d MiB",
			maxExpandedBytes>>20)
	}
	return r.expanded <= maxExpandedBytes
}

var yamlError = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)

// documents gives those that are not empty, or none if the YAML itself is at fault.
func (r *reader) documents(file string) (documents []*value) {
	if len(file) > MaxBytes {
		r.faultAt(0, "", "the tests are larger than the limit of %d MiB", MaxBytes>>20)
		return nil
	}
	if !utf8.ValidString(file) {
		line := 1 + slices.IndexFunc(strings.Split(file, "\n"), func(line string) bool { return !utf8.ValidString(line) })
		r.faultAt(line, "", "the tests are not UTF-8 text; save them as UTF-8")
		return nil
	}
	r.anchors = map[*yaml.Node]*value{}
	for decoder := yaml.NewDecoder(strings.NewReader(file)); r.faults == nil; {
		var node yaml.Node
		if err := decoder.Decode(&node); errors.Is(err, io.EOF) {
			return documents
		} else if err != nil {
			parts := yamlError.FindStringSubmatch(err.Error())
			line, _ := strconv.Atoi(parts[1])                                // 0 if it names none
			r.faultAt(line, "", "not valid YAML from here on: %s", parts[2]) // its line is often that of the enclosing value
		} else if document := r.value(node.Content[0]); document.kind != null {
			documents = append(documents, document)
		}
	}
	return nil
}

func (r *reader) value(node *yaml.Node) *value {
	const overhead = 16 // of any value, in memory
	v, before := &value{kind: null, line: node.Line}, r.expanded
	if !r.spend(node.Line, len(node.Value)+overhead) {
		return v
	}
	tagged := node.Style&yaml.TaggedStyle != 0
	switch {
	case tagged && node.Tag != "!!str":
		r.fault(v, "", "the tag %s has no meaning here; put text that starts with ! in quotes", node.Tag)
	case node.Kind == yaml.AliasNode:
		if anchored := r.anchors[node.Alias]; anchored == nil {
			r.fault(v, "", "*%s stands inside its own anchor", node.Value)
		} else if r.spend(node.Line, anchored.size) {
			return anchored
		}
	case node.Kind == yaml.MappingNode:
		r.fillObject(v, node)
	case node.Kind == yaml.SequenceNode:
		v.kind = list
		for _, item := range node.Content {
			v.items = append(v.items, r.value(item))
		}
	case node.Style == 0:
		v.kind, v.text = kindOfPlain(node.Value), node.Value
	default:
		v.kind, v.text = text, node.Value
	}
	if v.size = r.expanded - before; node.Anchor != "" {
		r.anchors[node] = v
	}
	return v
}

func (r *reader) fillObject(v *value, node *yaml.Node) {
	v.kind = object
	var merged []*value
	seen := make(map[string]bool, len(node.Content)/2)
	for pair := range slices.Chunk(node.Content, 2) {
		key, item := r.value(pair[0]), r.value(pair[1])
		switch {
		case r.expanded > maxExpandedBytes:
			return
		case pair[0].Tag == "!!merge" && item.kind == list:
			merged = append(merged, item.items...)
		case pair[0].Tag == "!!merge":
			merged = append(merged, item)
		case key.kind == list || key.kind == object:
			r.fault(key, "", "a key must be text")
		case node.Style&yaml.FlowStyle != 0 && item.kind == null && item.text == "":
			// To YAML, {age:5} and {revenue: 1,500} are well formed, with keys "age:5" and "500".
			r.fault(key, key.text,
				"has no value; inside braces, a colon needs a space after it, and text with a comma needs quotes")
		case seen[key.text]:
			r.fault(key, key.text, "is given twice")
		default:
			seen[key.text] = true
			v.keys, v.items = append(v.keys, &value{kind: text, line: key.line, text: key.text}), append(v.items, item)
		}
	}
	for _, from := range merged {
		if r.is(object, from, "<<") && r.spend(from.line, len(v.keys)) {
			v.inherit(from)
		}
	}
}

// is reports whether a value is there and of a kind. One of another kind is a fault.
func (r *reader) is(want kind, v *value, field string) bool {
	if v != nil && v.kind != want {
		r.fault(v, field, "must be %s", want)
	}
	return v != nil && v.kind == want
}

// fields gives an object's values by key. A key that is not known is a fault.
func (r *reader) fields(v *value, what string, known ...string) map[string]*value {
	if !r.is(object, v, what) {
		return nil
	}
	fields := map[string]*value{}
	for i, key := range v.keys {
		if slices.Contains(known, key.text) {
			fields[key.text] = v.items[i]
		} else if hint := score.DidYouMean(key.text, known); hint != "" {
			r.fault(key, key.text, "is not a key of %s%s", what, hint)
		} else {
			r.fault(key, key.text, "is not a key of %s, which takes %s", what, strings.Join(known, ", "))
		}
	}
	return fields
}

func (r *reader) list(v *value, field string) []*value {
	if !r.is(list, v, field) {
		return nil
	}
	return v.items
}

// text gives any scalar as it was typed.
func (r *reader) text(v *value, field string) string {
	if v != nil && (v.kind == number || v.kind == boolean) || r.is(text, v, field) {
		return v.text
	}
	return ""
}

// data gives a value as a script would see it.
func (r *reader) data(v *value, field string) any {
	data, err := score.DecodeJSON(v.json())
	if err != nil {
		r.faultsOf(v, field, err)
	}
	return data
}
