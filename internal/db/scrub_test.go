package db_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	osexec "os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/assay-engine/assay/internal/db"
)

// secretsIn gives the numbers of the rows whose text, and those whose term, is in the bytes of a directory's files.
func secretsIn(t *testing.T, dir string) (texts, terms map[string]bool) {
	texts, terms = map[string]bool{}, map[string]bool{}
	files, err := filepath.Glob(filepath.Join(dir, "*"))
	check(t, err)
	for _, file := range files {
		// Another program reads them: closing a file here would drop this process's locks on it.
		content, err := osexec.Command("cat", file).Output()
		check(t, err)
		for marker, found := range map[string]map[string]bool{"text": texts, "term": terms} {
			for after := range bytes.SplitSeq(content, []byte(marker)) {
				if number := after[:min(len(after), 5)]; len(number) == 5 && len(bytes.Trim(number, "0123456789")) == 0 {
					found[string(number)] = true
				}
			}
		}
	}
	return texts, terms
}

func TestNothingDeletedStaysInSQLitesFiles(t *testing.T) {
	t.Parallel()
	const rows = 6000
	dir, ctx, random := t.TempDir(), t.Context(), rand.New(rand.NewPCG(1, 2))
	d := open(t, "sqlite:"+filepath.Join(dir, "assay.db"))
	exec(t, d,
		"CREATE TABLE notes (id INTEGER PRIMARY KEY, note TEXT); CREATE INDEX by_note ON notes (substr(note, 1, 40))")
	add := func(tx *db.Tx, n int) error {
		note := strings.Repeat(fmt.Sprintf("text%05d%40s", n, ""), 1<<random.IntN(9))
		if err := tx.Exec("INSERT INTO notes VALUES ($1, $2)", n, note); err != nil {
			return err
		}
		// The index stores only the end of a term that begins like the one before it.
		return tx.Index([]db.Indexed{{Seq: int64(n), Terms: []string{fmt.Sprintf("%dxterm%05[1]d", n)}}})
	}
	for some := range slices.Chunk(random.Perm(rows), 100) {
		check(t, d.Write(ctx, func(tx *db.Tx) (err error) {
			for _, n := range some {
				err = errors.Join(err, add(tx, n+1))
			}
			return err
		}))
	}
	deleted := random.Perm(rows)[:rows/12]
	check(t, d.Write(ctx, func(tx *db.Tx) (err error) {
		for _, n := range deleted {
			err = errors.Join(err, tx.Exec("DELETE FROM notes WHERE id = $1", n+1), tx.Unindex(int64(n+1)))
		}
		return err
	}))
	wantLeft := func(after string, wantTexts, wantTerms bool) {
		t.Helper()
		emptied, err := d.EmptyLog(ctx)
		check(t, err)
		texts, terms := secretsIn(t, dir)
		leftTexts, leftTerms := 0, 0
		for _, n := range deleted {
			if texts[fmt.Sprintf("%05d", n+1)] {
				leftTexts++
			}
			if terms[fmt.Sprintf("%05d", n+1)] {
				leftTerms++
			}
		}
		if !emptied || leftTexts > 0 != wantTexts || leftTerms > 0 != wantTerms || len(texts) != rows-len(deleted)+leftTexts {
			t.Errorf("after %s, %d of %d texts and %d terms are of deleted rows", after, leftTexts, len(texts), leftTerms)
		}
	}
	wantLeft("secure_delete alone", true, true)
	check(t, d.PurgeIndex(ctx))
	wantLeft("the merge", true, false)
	check(t, d.WipePages(ctx))
	wantLeft("the wipe", false, false)

	if verdict, err := db.One[string](ctx, d, "PRAGMA integrity_check"); verdict != "ok" {
		t.Errorf("the file is damaged: %s %v", verdict, err)
	}
	kept, err := d.Match(ctx, d, db.Terms{{"1*", "2*", "3*", "4*", "5*", "6*", "7*", "8*", "9*"}}, rows+1, rows)
	if check(t, err); len(kept) != rows-len(deleted) {
		t.Errorf("the index has %d rows", len(kept))
	}
}

func TestAReaderPutsOffEmptyingTheLog(t *testing.T) {
	t.Parallel()
	path, ctx := filepath.Join(t.TempDir(), "assay.db"), t.Context()
	d := open(t, "sqlite:"+path)
	check(t, d.Snapshot(ctx, func(tx *db.Tx) error {
		_, err := db.ReadAuditHead(ctx, tx)
		check(t, err)
		exec(t, d, "UPDATE audit_head SET hash = 'later'")
		emptied, err := d.EmptyLog(ctx)
		if emptied {
			t.Error("the log was called empty under a reader")
		}
		return err
	}))
	emptied, err := d.EmptyLog(ctx)
	check(t, err)
	log, err := os.Stat(path + "-wal")
	if check(t, err); !emptied || log.Size() > 0 {
		t.Errorf("the log has %d bytes", log.Size())
	}
}

func TestEveryTableCanBeReadAsText(t *testing.T) {
	onBoth(t, func(t *testing.T, url string) {
		d := open(t, url)
		exec(t, d, "INSERT INTO list_preparations VALUES ('p1', 'banned', 2, 0)")
		var got []db.TextRow
		check(t, d.Snapshot(t.Context(), func(tx *db.Tx) error {
			return tx.EachText("list_preparations", func(row db.TextRow) { got = append(got, row) })
		}))
		if fmt.Sprint(got) != "[{p1/banned/2 map[name:banned process:p1]}]" {
			t.Errorf("got %v", got)
		}
	})
}
