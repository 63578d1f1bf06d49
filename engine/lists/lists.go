// Package lists holds a watch list in memory, and answers the look-ups and searches that scripts make of it.
// options.go reads the options of a search.
package lists

import (
	"fmt"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/engine/names"
	"github.com/assay-engine/assay/engine/score"
)

// List is an immutable list of entries. It is safe for concurrent use.
type List struct {
	entries      []Entry
	byIdentifier map[string][]int
	byName       func() nameIndex // built at the first search, since many lists are only looked up
}

type nameIndex struct {
	*names.Index
	texts   []string
	entries []int // the entry that each text names
}

// New makes a list. Nothing may change the entries afterwards.
func New(entries []Entry) *List {
	l := &List{entries: entries, byIdentifier: map[string][]int{}}
	l.byName = sync.OnceValue(l.indexNames)
	for i := range entries {
		for _, identifier := range entries[i].Identifiers {
			key := score.FoldIdentifier(identifier)
			if holders := l.byIdentifier[key]; key != "" && (holders == nil || holders[len(holders)-1] != i) {
				l.byIdentifier[key] = append(holders, i)
			}
		}
	}
	return l
}

func (l *List) indexNames() (index nameIndex) {
	for i, entry := range l.entries {
		for _, text := range slices.Concat([]string{entry.Name}, entry.Aliases) {
			if text != "" {
				index.texts, index.entries = append(index.texts, text), append(index.entries, i)
			}
		}
	}
	index.Index = names.NewIndex(index.texts)
	return index
}

// Answer serves [score.Lookup] and [score.Search] with a JSON list of entries.
func (l *List) Answer(request score.Request) (jsontext.Value, error) {
	switch request.Kind {
	case score.Lookup:
		return json.Marshal(l.lookUp(request.Subject))
	case score.Search:
		options, err := parseOptions(request.Params)
		if err != nil {
			return nil, err
		}
		return json.Marshal(l.search(request.Subject, options))
	default:
		return nil, fmt.Errorf("a list answers lookup and search, not %s", request.Kind)
	}
}

// lookUp gives the entries that hold an identifier, in the order of the list.
func (l *List) lookUp(identifier string) (found []Entry) {
	for _, i := range l.byIdentifier[score.FoldIdentifier(identifier)] {
		found = append(found, l.entry(i))
	}
	return found
}

// entry always has fields, so that a script can read hit.fields.program without a check.
func (l *List) entry(i int) Entry {
	entry := l.entries[i]
	if len(entry.Fields) == 0 {
		entry.Fields = jsontext.Value("{}")
	}
	return entry
}

// Match is an entry that a search found.
type Match struct {
	Entry
	Score   float64 `json:"score"`
	Matched string  `json:"matched"` // the name or alias
}

// search gives each entry once, by its best name. Ties keep the order of the list.
func (l *List) search(name string, options options) (found []Match) {
	index, seen := l.byName(), map[int]bool{}
	for _, hit := range index.Search(name, options.threshold) {
		if i := index.entries[hit.Position]; !seen[i] && len(found) < options.limit {
			found, seen[i] = append(found, Match{l.entry(i), hit.Score, index.texts[hit.Position]}), true
		}
	}
	return found
}
