package admin

import (
	"context"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/engine/lists"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/store"
)

// Lists is the watch lists. Like algorithms they have versions, and a release pins one of each.
type Lists struct{ services }

// Upload makes entries the live version of a list. The live version's entries give that version again,
// and created is then false.
func (l Lists) Upload(ctx context.Context, who auth.Identity, name string, entries []lists.Entry) (version *store.ListVersion, created bool, err error) {
	if err := who.Require(auth.Admin); err != nil {
		return nil, false, err
	}
	if err := checkName("name", name); err != nil {
		return nil, false, err
	}
	if len(entries) == 0 {
		return nil, false, score.Invalid("", "the list has no entries, and would clear every company")
	}
	content, err := json.Marshal(entries)
	if err != nil {
		return nil, false, err
	}
	hash := digest(content)
	err = l.release(ctx, who, func(tx *store.Tx, current *store.Release) error {
		live, err := l.store.Lists().Find(ctx, name)
		if created = live == nil || live.SHA256 != hash; err != nil || !created {
			version = live
			return err
		}
		version = &store.ListVersion{
			Name: name, Version: current.Lists[name] + 1, Entries: len(entries), SHA256: hash, CreatedAt: tx.Now, CreatedBy: tx.Actor,
		}
		l.store.Lists().Put(tx, name, version)
		l.store.ListVersions().Put(tx, store.RowID(name, version.Version), version)
		l.store.ListEntries().Put(tx, store.RowID(name, version.Version), &entries)
		next := l.store.AddRelease(tx, current, func(next *store.Release) { next.Lists[name] = version.Version })
		tx.Audit("list.upload", name, map[string]string{"version": strconv.Itoa(version.Version), "sha256": hash, "release": strconv.Itoa(next.Number)})
		return nil
	})
	return version, created, err
}

// Live gives the live version of each list, in order of name.
func (l Lists) Live(ctx context.Context, paging db.Paging) (db.Page[store.ListVersion], error) {
	return l.store.Lists().Page(ctx, store.Rows{Paging: paging})
}

// Versions gives a list's versions, newest first.
func (l Lists) Versions(ctx context.Context, name string, paging db.Paging) (db.Page[store.ListVersion], error) {
	if _, err := l.store.Lists().Get(ctx, name); err != nil {
		return db.Page[store.ListVersion]{}, err
	}
	return l.store.ListVersions().Page(ctx, store.Rows{Prefix: store.RowsOf(name), Backward: true, Paging: paging})
}

// Search looks up a name or an identifier in the live version of a list, as a script would.
func (l Lists) Search(ctx context.Context, list, name, identifier string) (jsontext.Value, error) {
	request := score.Request{Kind: score.Search, Target: list, Subject: name}
	if (name == "") == (identifier == "") {
		return nil, score.Invalid("", "give a name or an identifier")
	} else if name == "" {
		request.Kind, request.Subject = score.Lookup, identifier
	}
	live, err := l.store.Lists().Get(ctx, list)
	if err != nil {
		return nil, err
	}
	loaded, err := l.catalog.List(ctx, list, live.Version)
	if err != nil {
		return nil, err
	}
	answer, err := loaded.Answer(request)
	if err != nil {
		return nil, score.DiagnosticsOf(err)
	}
	return answer, nil
}
