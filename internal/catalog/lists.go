package catalog

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/klauspost/compress/zstd"

	"github.com/assay-engine/assay/engine/lists"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
)

// A version of a list is stored as the changes to its base, until the changes since the last whole version would
// take as long to apply as a whole one takes to read. So loading any version costs at most twice that.
const (
	partBytes    = 256 << 10
	longestChain = 1000 // of changes, however small
)

// ListContent is a version's entries, ready to be stored.
type ListContent struct {
	link
	data []byte
}

// link is a row of list_contents.
type link struct {
	Name                string
	Version, Base, Cost int
}

// contentHeader opens a version's stream. The changed entries follow, and then the added ones.
type contentHeader struct {
	Removed []string `json:"removed,omitempty"`
	Changed int      `json:"changed,omitzero"`
}

// PackChanges makes the content of the version that follows from a stored one, whose entries are before.
func PackChanges(
	ctx context.Context, q db.Querier, name string, base int, before *lists.List, changes lists.Changes,
) (*ListContent, error) {
	cost, err := db.One[int](ctx, q, "SELECT cost FROM list_contents WHERE name = $1 AND version = $2", name, base)
	if err != nil {
		return nil, err
	}
	cost += len(changes.Added) + len(changes.Changed) + len(changes.Removed) + before.Len()/longestChain
	if cost > before.Len() {
		return PackWhole(name, before.Apply(changes).All())
	}
	header := contentHeader{changes.Removed, len(changes.Changed)}
	data, err := pack(header, slices.Values(changes.Changed), slices.Values(changes.Added))
	return &ListContent{link{Name: name, Base: base, Cost: cost}, data}, err
}

// PackWhole makes the content of a version that has these entries, in this order.
func PackWhole(name string, entries iter.Seq[lists.Entry]) (*ListContent, error) {
	data, err := pack(contentHeader{}, entries)
	return &ListContent{link{Name: name}, data}, err
}

func pack(header contentHeader, groups ...iter.Seq[lists.Entry]) ([]byte, error) {
	var data bytes.Buffer
	compressor, err := zstd.NewWriter(&data, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20))
	if err != nil {
		return nil, err
	}
	out := jsontext.NewEncoder(compressor)
	if err := json.MarshalEncode(out, header); err != nil {
		return nil, err
	}
	for _, entries := range groups {
		for entry := range entries {
			if err := json.MarshalEncode(out, &entry); err != nil {
				return nil, err
			}
		}
	}
	err = compressor.Close()
	return data.Bytes(), err
}

// Add stores the content under a version's number.
func (c *ListContent) Add(tx *db.Tx, version int) error {
	row := c.link
	row.Version = version
	if err := tx.Insert("list_contents", row); err != nil {
		return err
	}
	part := 0
	for data := range slices.Chunk(c.data, partBytes) {
		err := tx.Exec("INSERT INTO list_parts (name, version, part, data) VALUES ($1, $2, $3, $4)",
			c.Name, version, part, data)
		if err != nil {
			return err
		}
		part++
	}
	return nil
}

func baseOf(ctx context.Context, q db.Querier, name string, version int) (int, error) {
	return db.One[int](ctx, q, "SELECT base FROM list_contents WHERE name = $1 AND version = $2", name, version)
}

// loadList reads a version. It starts from the nearest one before it that known gives, or else from a whole one.
func loadList(
	ctx context.Context, q db.Querier, name string, version int, known func(version int) *lists.List,
) (*lists.List, error) {
	var list *lists.List
	var chain []int
	wanted := version
	err := db.Each(ctx, q, func(row link) bool {
		if row.Version == wanted {
			chain, wanted = append(chain, wanted), row.Base
			list = known(wanted)
		}
		return wanted != 0 && list == nil
	}, "SELECT * FROM list_contents WHERE name = $1 AND version <= $2 ORDER BY version DESC", name, version)
	switch {
	case err != nil:
		return nil, err
	case chain == nil:
		return nil, fault.NotFound.Errorf("the list %q has no version %d", name, version)
	case wanted != 0 && list == nil:
		return nil, fmt.Errorf("version %d of the list %q is missing, and version %d needs it", wanted, name, version)
	}
	reader, err := newContentReader(q)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	for _, version := range slices.Backward(chain) {
		if list, err = reader.apply(ctx, name, version, list); err != nil {
			return nil, fmt.Errorf("reading version %d of the list %q: %w", version, name, err)
		}
	}
	return list, nil
}

type contentReader struct {
	*zstd.Decoder
	q db.Querier
}

func newContentReader(q db.Querier) (contentReader, error) {
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	return contentReader{decoder, q}, err
}

// open gives a version's stream, after its header.
func (r contentReader) open(ctx context.Context, name string, version int) (*jsontext.Decoder, contentHeader, error) {
	var header contentHeader
	var parts []io.Reader
	err := db.Each(ctx, r.q, func(data []byte) bool {
		parts = append(parts, bytes.NewReader(data))
		return true
	}, "SELECT data FROM list_parts WHERE name = $1 AND version = $2 ORDER BY part", name, version)
	if err != nil {
		return nil, header, err
	}
	if err := r.Reset(io.MultiReader(parts...)); err != nil {
		return nil, header, err
	}
	in := jsontext.NewDecoder(r.Decoder)
	err = json.UnmarshalDecode(in, &header)
	return in, header, err
}

// apply reads a version onto its base, which is nil for a whole one.
func (r contentReader) apply(ctx context.Context, name string, version int, base *lists.List) (*lists.List, error) {
	in, header, err := r.open(ctx, name, version)
	if err != nil {
		return nil, err
	}
	entries := func(yield func(lists.Entry) bool) {
		for {
			var entry lists.Entry
			if err = json.UnmarshalDecode(in, &entry); err != nil || !yield(entry) {
				return
			}
		}
	}
	var list *lists.List
	if base == nil {
		list = lists.Collect(entries)
	} else if all := slices.Collect(entries); len(all) >= header.Changed {
		changed, added := all[:header.Changed], all[header.Changed:]
		list = base.Apply(lists.Changes{Removed: header.Removed, Changed: changed, Added: added})
	}
	// The decoder gives io.ErrUnexpectedEOF for a stream that is cut short, and checks its sum at the end.
	if !errors.Is(err, io.EOF) || list == nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	return list, nil
}

// EachListEntry gives visit every entry that any list has had, as JSON, with the versions that stored it.
// The text is valid only during the call.
func EachListEntry(ctx context.Context, q db.Querier, visit func(name string, version int, entry []byte)) error {
	links, err := db.All[link](ctx, q, "SELECT * FROM list_contents ORDER BY name, version")
	if err != nil {
		return err
	}
	reader, err := newContentReader(q)
	if err != nil {
		return err
	}
	defer reader.Close()
	for _, row := range links {
		in, _, err := reader.open(ctx, row.Name, row.Version)
		if err != nil {
			return err
		}
		for {
			entry, err := in.ReadValue()
			if errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				return err
			}
			visit(row.Name, row.Version, entry)
		}
	}
	return nil
}
