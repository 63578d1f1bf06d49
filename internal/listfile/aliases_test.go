package listfile_test

import (
	"compress/gzip"
	"encoding/csv"
	"html"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/assay-engine/assay/engine/lists"
	"github.com/assay-engine/assay/test/testkit"
)

// In these two lists, aliases are split or merged. So each is counted in the file, and then sought in its entry.

func unpacked(t *testing.T, name string) string {
	file := must(os.Open(testkit.SharedData(t, name)))
	defer file.Close()
	return string(must(io.ReadAll(must(gzip.NewReader(file)))))
}

func checkKept(t *testing.T, kept []string, alias string) {
	t.Helper()
	alias = strings.Join(strings.Fields(alias), " ")
	if slices.Contains(kept, alias) {
		return
	}
	for _, part := range regexp.MustCompile(`^and |[;()]`).Split(alias, -1) {
		if part = strings.TrimSpace(part); !strings.Contains(strings.Join(kept, "|"), part) {
			t.Errorf("%q of %q is not among %q", part, alias, kept)
		}
	}
}

func TestEveryAliasOfTheUSConsolidatedList(t *testing.T) {
	const name = "lists/us-csl-2022.csv.gz"
	list, rows := lists.New(readShared(t, name).Entries), must(csv.NewReader(strings.NewReader(unpacked(t, name))).ReadAll())
	column, count := slices.Index(rows[0], "alt_names"), 0
	for _, row := range rows[1:] {
		entry, _ := list.Get(row[0])
		for alias := range strings.SplitSeq(row[column], ";") {
			if strings.TrimSpace(alias) != "" {
				count++
				checkKept(t, entry.Names(), alias)
			}
		}
	}
	if len(rows) != 1+14160 || count != 20011 {
		t.Errorf("checked %d aliases in %d rows", count, len(rows)-1)
	}
}

func TestEveryAliasOfTheUN(t *testing.T) {
	const name = "lists/un-2018-10.xml.gz"
	list := lists.New(readShared(t, name).Entries)
	var entry lists.Entry
	var count, weak int
	parts := regexp.MustCompile(`<DATAID>(\d+)|<QUALITY>([^<]+)</QUALITY>\s*<ALIAS_NAME>([^<]+)`)
	for _, match := range parts.FindAllStringSubmatch(unpacked(t, name), -1) {
		if match[1] != "" {
			entry, _ = list.Get(match[1])
			continue
		}
		count++
		kept := entry.Names()
		if match[2] == "Low" {
			weak++
			kept = append(entry.WeakAliases, entry.Name)
		}
		checkKept(t, kept, html.UnescapeString(match[3]))
	}
	if count != 2663 || weak != 595 {
		t.Errorf("checked %d aliases, %d of them weak", count, weak)
	}
}
