package lists

import (
	"context"
	"io"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	watchlist "github.com/assay-engine/assay/engine/lists"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
)

// load takes 0 for the live version.
func (l *Lists) load(ctx context.Context, name string, version int) (_ *watchlist.List, err error) {
	if version == 0 {
		if version, err = liveVersion(ctx, l.queue.DB, name); err != nil {
			return nil, err
		}
		if version == 0 {
			return nil, noList(name)
		}
	}
	list, err := l.queue.Catalog.List(ctx, name, version)
	return list.List, err
}

// after is the cursor of what follows a position, or nil at the end.
func after(end, total int) *string {
	if end >= total {
		return nil
	}
	return new(strconv.Itoa(end))
}

// withFields gives an entry as a script sees it.
func withFields(entry watchlist.Entry) watchlist.Entry {
	if len(entry.Fields) == 0 {
		entry.Fields = jsontext.Value("{}")
	}
	return entry
}

// Entries gives a version's entries in their order.
func (l *Lists) Entries(
	ctx context.Context, name string, version int, paging db.Paging,
) (page db.Page[watchlist.Entry], err error) {
	offset, err := paging.Offset()
	if err != nil {
		return page, err
	}
	list, err := l.load(ctx, name, version)
	if err != nil {
		return page, err
	}
	for entry := range list.From(offset) {
		if page.Items = append(page.Items, withFields(entry)); len(page.Items) == paging.Size() {
			break
		}
	}
	page.Next = after(offset+paging.Size(), list.Len())
	return page, nil
}

// Download loads a version, and gives a function that writes it as JSON Lines, which upload again unchanged.
func (l *Lists) Download(ctx context.Context, name string, version int) (func(io.Writer) error, error) {
	list, err := l.load(ctx, name, version)
	return func(to io.Writer) error {
		out := jsontext.NewEncoder(to)
		for entry := range list.All() {
			if err := json.MarshalEncode(out, withFields(entry)); err != nil {
				return err
			}
		}
		return nil
	}, err
}

// Search is a question to a list, as a script would put it.
type Search struct {
	List       string   `path:"list"`
	Name       string   `query:"name" doc:"A name to match loosely."`
	Identifier string   `query:"identifier" doc:"An identifier to match exactly."`
	Kinds      []string `query:"kind" doc:"What the name may be: person, company, vessel or aircraft."`
	BirthDate  string   `query:"birth_date" doc:"Such as 1970, 1970-03 or 1970-03-25."`
	Version    int      `query:"version" doc:"The live one unless told."`
	Limit      int      `query:"limit" doc:"At most 100 by name, and 10 unless told; 1000 by identifier."`
	Cursor     string   `query:"cursor" doc:"The next of the page before."`
}

// ListMatches is a page of what a search found.
type ListMatches struct {
	db.Page[ListMatch]
	Total int `json:"total,omitzero" doc:"On all pages."`
}

// ListMatch is an entry that was found.
type ListMatch struct {
	watchlist.Entry
	Score   float64 `json:"score,omitzero" doc:"For a search by name: how alike they are, up to 1."`
	Matched string  `json:"matched,omitempty" doc:"For a search by name: the name or alias that is most alike."`
	Why     string  `json:"why,omitempty" doc:"For a search by name: why the entry matches, for people to read."`
}

// Search finds entries by a name or an identifier.
func (l *Lists) Search(ctx context.Context, search Search) (*ListMatches, error) {
	search.Kinds = slices.DeleteFunc(search.Kinds, func(kind string) bool { return kind == "" })
	switch {
	case (search.Name == "") == (search.Identifier == ""):
		return nil, score.Invalid("", "give a name or an identifier")
	case search.Name == "" && (len(search.Kinds) > 0 || search.BirthDate != ""):
		return nil, score.Invalid("", "kind and birth_date go only with a name")
	}
	offset, err := db.Paging{Cursor: search.Cursor}.Offset()
	if err != nil {
		return nil, err
	}
	list, err := l.load(ctx, search.List, search.Version)
	if err != nil {
		return nil, err
	}
	if search.Name == "" {
		return search.byIdentifier(list, offset), nil
	}
	return search.byName(list, offset)
}

func (s Search) byIdentifier(list *watchlist.List, offset int) *ListMatches {
	all, size := list.Lookup(s.Identifier), db.MaxPageSize
	if s.Limit > 0 {
		size = min(s.Limit, size)
	}
	matches := &ListMatches{Total: len(all)}
	matches.Next = after(offset+size, len(all))
	for _, entry := range all[min(offset, len(all)):min(offset+size, len(all))] {
		matches.Items = append(matches.Items, ListMatch{Entry: entry})
	}
	return matches
}

func (s Search) byName(list *watchlist.List, offset int) (*ListMatches, error) {
	query := watchlist.Query{
		Name: score.ValidText(s.Name), BirthDate: s.BirthDate, Limit: min(s.Limit, watchlist.MaxLimit), Offset: offset,
	}
	for _, kind := range s.Kinds {
		query.Kinds = append(query.Kinds, watchlist.Kind(kind))
	}
	found, err := list.Search(query)
	if err != nil {
		return nil, score.DiagnosticsOf(err)
	}
	matches := &ListMatches{Total: found.Total}
	matches.Next = after(offset+len(found.Matches), found.Total)
	for _, match := range found.Matches {
		matches.Items = append(matches.Items, ListMatch{match.Entry, match.Score, match.Matched, match.Why})
	}
	return matches, nil
}
