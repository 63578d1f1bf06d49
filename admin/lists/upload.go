package lists

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"runtime/debug"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"

	watchlist "github.com/assay-engine/assay/engine/lists"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/files"
	"github.com/assay-engine/assay/internal/listfile"
)

// MaxFileBytes is the largest file of a list, as it is sent.
const MaxFileBytes = 256 << 20

const largeList = 100_000 // entries

// ErrTooLarge refuses a file past [MaxFileBytes].
var ErrTooLarge = fault.TooLarge.Errorf("the file is larger than the limit of %d MiB for a list", MaxFileBytes>>20)

// Upload is a file for a list.
type Upload struct {
	Name    string
	File    io.ReadSeeker
	Options files.Options
	Draft   bool // store it, and leave the live version as it is

	url string
}

// Upload stores a file as a list's next version, and makes that live unless it is held back, which gives a
// [*HeldError]. The reply describes this file beside the version that was live. If they have the same entries, in any
// order, the reply is that version, and created is false.
func (l *Lists) Upload(ctx context.Context, who auth.Identity, upload Upload) (_ *ListVersion, created bool, _ error) {
	if err := who.Require(auth.Admin); err != nil {
		return nil, false, err
	}
	if err := auth.CheckName("name", upload.Name); err != nil {
		return nil, false, err
	}
	return l.upload(ctx, request{actor: who.Actor(), by: who.Actor(), action: "list.upload"}, upload)
}

func (l *Lists) upload(ctx context.Context, asked request, upload Upload) (_ *ListVersion, created bool, _ error) {
	read, created, err := l.store(ctx, asked.actor, upload)
	if err != nil {
		return nil, false, err
	}
	if read.Entries >= largeList {
		defer debug.FreeOSMemory() // reading took several times what is kept, which the runtime would hold for minutes
	}
	asked.name, asked.version = read.Name, read.Version
	if !upload.Draft && read.Version != read.Against {
		if err := l.activate(ctx, asked); err != nil {
			return nil, false, err
		}
		created = true
	}
	version, err := l.Version(ctx, read.Name, read.Version)
	if err != nil {
		return nil, false, err
	}
	version.ListChanges, version.Summary, version.Names = read.ListChanges, read.Summary, read.Names
	return version, created, nil
}

// store reads a file, and adds it as a draft unless the live version or a draft has the same entries.
// Either way it describes the file, under the number of the version that has them.
func (l *Lists) store(ctx context.Context, actor string, upload Upload) (read *ListVersion, created bool, err error) {
	if err := l.reading.Acquire(ctx, 1); err != nil {
		return nil, false, err
	}
	defer l.reading.Release(1)
	file, err := listfile.Read(upload.File, upload.Options)
	if err != nil {
		return nil, false, err
	}
	read = describe(upload.Name, file.Summary)
	read.URL = upload.url
	if read.SHA256, err = normalize(file.Entries); err != nil {
		return nil, false, err
	}
	if read.Against, err = liveVersion(ctx, l.queue.DB, read.Name); err != nil {
		return nil, false, err
	}
	content, err := l.pack(ctx, read, file.Entries)
	if err != nil || content == nil {
		read.Version = read.Against
		return read, false, err
	}
	err = l.queue.DB.Change(ctx, actor, func(tx *db.Tx) (err error) {
		read.Version, err = db.One[int](ctx, tx,
			"SELECT max(version) FROM list_versions WHERE name = $1 AND sha256 = $2 AND live_at IS NULL",
			read.Name, read.SHA256)
		if created = read.Version == 0; err != nil || !created {
			return err
		}
		return addDraft(ctx, tx, read, content)
	})
	return read, created, err
}

func describe(name string, summary listfile.Summary) *ListVersion {
	return &ListVersion{
		Name: name, Entries: summary.Entries, Names: summary.Names, Identifiers: summary.Identifiers, Summary: summary,
	}
}

// normalize spells the entries' fields as they will be read back, so that the same file shows no change.
// It gives their hash.
func normalize(entries []watchlist.Entry) (string, error) {
	for i := range entries {
		if fields := &entries[i].Fields; len(*fields) > 0 {
			if err := fields.Format(); err != nil {
				return "", err
			}
		}
	}
	hash := sha256.New()
	err := json.MarshalWrite(hash, entries)
	return hex.EncodeToString(hash.Sum(nil)), err
}

// pack counts the version's changes, and gives its content, or nil if there are none.
func (l *Lists) pack(ctx context.Context, v *ListVersion, entries []watchlist.Entry) (*catalog.ListContent, error) {
	if v.Against == 0 {
		v.Added = len(entries)
		return catalog.PackWhole(v.Name, slices.Values(entries))
	}
	live, err := l.queue.Catalog.List(ctx, v.Name, v.Against)
	if err != nil {
		return nil, err
	}
	changes := live.Diff(entries)
	if changes.Empty() {
		return nil, nil
	}
	// An id that is removed may have stood for several entries.
	v.Added, v.Changed = len(changes.Added), len(changes.Changed)
	v.Removed = live.Len() + v.Added - len(entries)
	return catalog.PackChanges(ctx, l.queue.DB, v.Name, v.Against, live.List, changes)
}

func addDraft(ctx context.Context, tx *db.Tx, version *ListVersion, content *catalog.ListContent) error {
	latest, err := latestVersion(ctx, tx, version.Name)
	if err != nil {
		return err
	}
	version.Version, version.CreatedAt, version.CreatedBy = latest+1, tx.Now, tx.Actor
	if err := tx.Insert("list_versions", version); err != nil {
		return err
	}
	tx.Audit("list.store", version.Name, map[string]string{
		"version": strconv.Itoa(version.Version), "sha256": version.SHA256, "from": cmp.Or(version.URL, "upload"),
	})
	return content.Add(tx, version.Version)
}
