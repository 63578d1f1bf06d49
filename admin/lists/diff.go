package lists

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	watchlist "github.com/assay-engine/assay/engine/lists"
	"github.com/assay-engine/assay/internal/db"
)

// ListDiff is a page of the entries that differ between two versions: the removed, the changed and then the added.
type ListDiff struct {
	ListChanges
	db.Page[ListDifference]
}

// ListDifference is one of them.
type ListDifference struct {
	Change string           `json:"change" doc:"removed, changed or added."`
	Before *watchlist.Entry `json:"before,omitempty"`
	After  *watchlist.Entry `json:"after,omitempty"`
}

func changeOf(d watchlist.Difference) string {
	switch {
	case d.Added():
		return "added"
	case d.Removed():
		return "removed"
	}
	return "changed"
}

func countChanges(against int, differences []watchlist.Difference) ListChanges {
	counts := map[string]int{}
	for _, difference := range differences {
		counts[changeOf(difference)]++
	}
	return ListChanges{against, counts["added"], counts["changed"], counts["removed"]}
}

// Diff compares a version with another. If against is 0, that is the live one for a version that waits, since it
// would replace that, and otherwise the one that was live when it was stored.
func (l *Lists) Diff(ctx context.Context, name string, number, against int, paging db.Paging) (*ListDiff, error) {
	offset, err := paging.Offset()
	if err != nil {
		return nil, err
	}
	version, err := l.Version(ctx, name, number)
	if err != nil {
		return nil, err
	}
	if against == 0 {
		if against = version.Against; version.Status == Held || version.Status == Draft {
			if against, err = liveVersion(ctx, l.queue.DB, name); err != nil {
				return nil, err
			}
		}
	}
	before := watchlist.New(nil)
	if against != 0 {
		if before, err = l.load(ctx, name, against); err != nil {
			return nil, err
		}
	}
	list, err := l.load(ctx, name, number)
	if err != nil {
		return nil, err
	}
	all := watchlist.Compare(before, list)
	diff := &ListDiff{ListChanges: countChanges(against, all)}
	diff.Next = after(offset+paging.Size(), len(all))
	for _, d := range all[min(offset, len(all)):min(offset+paging.Size(), len(all))] {
		diff.Items = append(diff.Items, ListDifference{changeOf(d), d.Before(), d.After()})
	}
	return diff, nil
}

// ChangedPart is a part of an entry, or one of its fields, as text.
type ChangedPart struct{ Name, Before, After string }

// Parts gives what differs within a changed entry, for people to read.
func (d ListDifference) Parts() (parts []ChangedPart) {
	if d.Before == nil || d.After == nil {
		return nil
	}
	before, after := partsOf(d.Before), partsOf(d.After)
	both := maps.Clone(before)
	maps.Copy(both, after)
	for _, name := range slices.Sorted(maps.Keys(both)) {
		if before[name] != after[name] {
			parts = append(parts, ChangedPart{name, before[name], after[name]})
		}
	}
	return parts
}

func partsOf(e *watchlist.Entry) map[string]string {
	join := func(texts []string) string { return strings.Join(texts, " | ") }
	parts := map[string]string{
		"name": e.Name, "kind": string(e.Kind), "aliases": join(e.Aliases), "weak_aliases": join(e.WeakAliases),
		"identifiers": join(e.Identifiers), "birth_dates": join(e.BirthDates), "countries": join(e.Countries),
	}
	var fields map[string]jsontext.Value
	_ = json.Unmarshal(e.Fields, &fields) // they are an object, or absent
	for name, value := range fields {
		text := string(value)
		if value.Kind() == '"' {
			_ = json.Unmarshal(value, &text)
		}
		parts["fields."+name] = text
	}
	return parts
}
