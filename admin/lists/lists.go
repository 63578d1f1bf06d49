// Package lists is the watch lists. Like algorithms they have versions, and a release pins one of each.
// The catalog stores their entries.
package lists

import (
	"context"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/engine/lists"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/queue"
)

// Lists is safe for concurrent use.
type Lists struct{ queue *queue.Queue }

// New sets up the feature.
func New(q *queue.Queue) *Lists { return &Lists{q} }

// ListVersion describes one upload, and is a row of the table list_versions. It never changes and is never deleted.
type ListVersion struct {
	Name      string    `json:"name"`
	Version   int       `json:"version"`
	Entries   int       `json:"entries"`
	SHA256    string    `json:"sha256"` // of the entries as JSON
	CreatedAt time.Time `json:"created_at"`
	CreatedBy string    `json:"created_by"`
}

// Upload makes entries the live version of a list. The live version's entries give that version again,
// and created is then false.
func (l *Lists) Upload(
	ctx context.Context, who auth.Identity, name string, entries []lists.Entry,
) (version *ListVersion, created bool, err error) {
	if err := who.Require(auth.Admin); err != nil {
		return nil, false, err
	}
	if err := auth.CheckName("name", name); err != nil {
		return nil, false, err
	}
	if len(entries) == 0 {
		return nil, false, score.Invalid("", "the list has no entries, and would clear every company")
	}
	content, err := json.Marshal(entries)
	if err != nil {
		return nil, false, err
	}
	hash := auth.Digest(content)
	err = l.queue.Catalog.Change(ctx, who.Actor(), func(tx *db.Tx, current *catalog.Release) (err error) {
		version, err = findLive(ctx, tx, name)
		if created = version == nil || version.SHA256 != hash; err != nil || !created {
			return err
		}
		version = &ListVersion{
			Name: name, Version: current.Lists[name] + 1, Entries: len(entries), SHA256: hash,
			CreatedAt: tx.Now, CreatedBy: tx.Actor,
		}
		return add(tx, current, version, entries)
	})
	return version, created, err
}

func add(tx *db.Tx, current *catalog.Release, version *ListVersion, entries []lists.Entry) error {
	if err := tx.Insert("list_versions", version); err != nil {
		return err
	}
	if err := catalog.AddListEntries(tx, version.Name, version.Version, entries); err != nil {
		return err
	}
	next, err := catalog.AddRelease(tx, current, func(next *catalog.Release) { next.Lists[version.Name] = version.Version })
	if err != nil {
		return err
	}
	tx.Audit("list.upload", version.Name, map[string]string{
		"version": strconv.Itoa(version.Version), "sha256": version.SHA256, "release": strconv.Itoa(next.Number),
	})
	return nil
}

// An upload goes live at once, so a list's newest version is its live one.
const selectLive = `SELECT * FROM list_versions v
	WHERE version = (SELECT max(version) FROM list_versions WHERE name = v.name) `

func findLive(ctx context.Context, q db.Querier, name string) (*ListVersion, error) {
	return db.Find[ListVersion](ctx, q, selectLive+"AND name = $1", name)
}

func (l *Lists) live(ctx context.Context, name string) (*ListVersion, error) {
	version, err := findLive(ctx, l.queue.DB, name)
	if err == nil && version == nil {
		return nil, fault.NotFound.Errorf("there is no list %q", name)
	}
	return version, err
}

// Live gives the live version of each list, in order of name.
func (l *Lists) Live(ctx context.Context, paging db.Paging) (db.Page[ListVersion], error) {
	return db.PageOf(ctx, l.queue.DB, paging, func(version *ListVersion) string { return version.Name },
		selectLive+"AND name > $1 ORDER BY name", paging.Cursor)
}

// Versions gives a list's versions, newest first.
func (l *Lists) Versions(ctx context.Context, name string, paging db.Paging) (db.Page[ListVersion], error) {
	if _, err := l.live(ctx, name); err != nil {
		return db.Page[ListVersion]{}, err
	}
	before, err := paging.Before()
	if err != nil {
		return db.Page[ListVersion]{}, err
	}
	return db.PageOf(ctx, l.queue.DB, paging, func(version *ListVersion) string { return strconv.Itoa(version.Version) },
		"SELECT * FROM list_versions WHERE name = $1 AND version < $2 ORDER BY version DESC", name, before)
}

// Search looks up a name or an identifier in the live version of a list, as a script would.
func (l *Lists) Search(ctx context.Context, list, name, identifier string) (jsontext.Value, error) {
	request := score.Request{Kind: score.Search, Target: list, Subject: name}
	if (name == "") == (identifier == "") {
		return nil, score.Invalid("", "give a name or an identifier")
	} else if name == "" {
		request.Kind, request.Subject = score.Lookup, identifier
	}
	live, err := l.live(ctx, list)
	if err != nil {
		return nil, err
	}
	loaded, err := l.queue.Catalog.List(ctx, list, live.Version)
	if err != nil {
		return nil, err
	}
	answer, err := loaded.Answer(request)
	if err != nil {
		return nil, score.DiagnosticsOf(err)
	}
	return answer, nil
}
