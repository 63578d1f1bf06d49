package history

import (
	"bytes"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/engine/score"
)

// ValueChange is a difference at a path such as members[2].name. From or To is absent where there was no such value.
type ValueChange struct {
	Path string         `json:"path"`
	From jsontext.Value `json:"from,omitzero"`
	To   jsontext.Value `json:"to,omitzero"`
}

// changedValues works on the stored text, so that it shows every number as it was written.
func changedValues(path string, from, to jsontext.Value) (changes []ValueChange) {
	switch {
	case same(from, to):
		return nil
	case from.Kind() == '{' && to.Kind() == '{':
		earlier, later := split[map[string]jsontext.Value](from), split[map[string]jsontext.Value](to)
		for _, name := range keysOfBoth(earlier, later) {
			changes = append(changes, changedValues(strings.TrimPrefix(path+"."+name, "."), earlier[name], later[name])...)
		}
		return changes
	case from.Kind() == '[' && to.Kind() == '[':
		return changedItems(path, split[[]jsontext.Value](from), split[[]jsontext.Value](to))
	}
	return []ValueChange{{Path: path, From: from, To: to}}
}

// changedItems sets aside the end that two lists share, so that one item added or removed is one change.
func changedItems(path string, from, to []jsontext.Value) (changes []ValueChange) {
	for len(from) > 0 && len(to) > 0 && same(from[len(from)-1], to[len(to)-1]) {
		from, to = from[:len(from)-1], to[:len(to)-1]
	}
	for i := range max(len(from), len(to)) {
		changes = append(changes, changedValues(fmt.Sprintf("%s[%d]", path, i), itemAt(from, i), itemAt(to, i))...)
	}
	return changes
}

func itemAt(items []jsontext.Value, i int) jsontext.Value {
	if i < len(items) {
		return items[i]
	}
	return nil
}

// same ignores the order of fields and the spelling of numbers, as scripts do.
func same(a, b jsontext.Value) bool {
	if bytes.Equal(a, b) {
		return true
	}
	first, firstErr := score.DecodeJSON(a)
	second, secondErr := score.DecodeJSON(b)
	return firstErr == nil && secondErr == nil && reflect.DeepEqual(first, second)
}

func split[Parts any](value jsontext.Value) (parts Parts) {
	_ = json.Unmarshal(value, &parts) // it is valid, and of the right kind
	return parts
}

func keysOfBoth[V any](a, b map[string]V) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}
