package console

import (
	"html/template"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/assay-engine/assay/admin/algorithms"
	"github.com/assay-engine/assay/internal/catalog"
)

// sideBySide is two whole scripts, line against line.
type sideBySide struct {
	Rows           []diffRow
	Added, Removed int
	Aside          bool // it is folded even with no change, because the changes are in other files
}

// fileDiff is a file that takes no comments: a module, or the tests.
type fileDiff struct {
	Title, Note, Link string
	Sides             sideBySide
	Single            bool // there is no earlier text to set beside it
	Brief             bool // what is folded is left out, because the file may be huge
}

func diffOfFiles(title, before, after string, lines func(string) []codeLine) (fileDiff, error) {
	diff, err := algorithms.DiffTexts("", "", before, after)
	linesOf := func(text string) []codeLine {
		if text == "" {
			return nil
		}
		return lines(catalog.PlainText(text))
	}
	return fileDiff{Title: title, Sides: align(diff.Hunks, linesOf(before), linesOf(after)), Single: before == ""}, err
}

type diffRow struct {
	Old, New side
	Untested bool
	Threads  []thread
}

// side has no number where only the other script has a line.
type side struct {
	Number int
	Class  string
	HTML   template.HTML
}

func (r diffRow) notable() bool { return r.Old.Class != "" || r.New.Class != "" || r.Threads != nil }

func align(hunks []algorithms.Hunk, before, after []codeLine) (sides sideBySide) {
	removed, added := map[int]bool{}, map[int]bool{}
	for _, hunk := range hunks {
		for _, line := range hunk.Lines {
			removed[line.From], added[line.To] = line.To == 0, line.From == 0
		}
	}
	for from, to := 1, 1; from <= len(before) || to <= len(after); {
		var row diffRow
		var was, now codeLine
		gone, fresh := from <= len(before) &&
			(removed[from] || to > len(after)), to <= len(after) &&
			(added[to] || from > len(before))
		if gone || !fresh {
			was, row.Old.Number, from = before[from-1], from, from+1
		}
		if fresh || !gone {
			now, row.New.Number, to = after[to-1], to, to+1
		}
		if gone {
			row.Old.Class, sides.Removed = "removed", sides.Removed+1
		}
		if fresh {
			row.New.Class, sides.Added = "added", sides.Added+1
		}
		row.Old.HTML, row.New.HTML = contrast(was, now)
		sides.Rows = append(sides.Rows, row)
	}
	return sides
}

// contrast sets off the words in which two lines differ, if they have more in common than their indent.
func contrast(was, now codeLine) (template.HTML, template.HTML) {
	a, b := was.text(), now.text()
	start, end := 0, 0
	for start < min(len(a), len(b)) && a[start] == b[start] {
		start++
	}
	for start > 0 && inWord(a[start-1]) {
		start--
	}
	for start+end < min(len(a), len(b)) && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	for end > 0 && inWord(a[len(a)-end]) {
		end--
	}
	if a == b || len(strings.TrimSpace(a[:start]+a[len(a)-end:])) < 4 {
		return was.HTML(), now.HTML()
	}
	return was.marked(start, len(a)-end), now.marked(start, len(b)-end)
}

// inWord takes in every byte of a longer character, so that none is cut in two.
func inWord(c byte) bool {
	return c >= utf8.RuneSelf || c == '_' || unicode.IsLetter(rune(c)) || unicode.IsDigit(rune(c))
}

func (s *sideBySide) annotate(threads map[int][]thread, untested []int) {
	for i := range s.Rows {
		if row := &s.Rows[i]; row.New.Number != 0 {
			row.Threads = threads[row.New.Number]
			_, row.Untested = slices.BinarySearch(untested, row.New.Number)
		}
	}
}

// section is rows that are all shown, or all folded away.
type section struct {
	Rows   []diffRow
	Folded bool
}

const (
	diffContext = 3
	leastFolded = 4
)

// Sections folds what is far from any change or comment. A script with no change is shown whole.
func (s sideBySide) Sections() (all []section) {
	for i, row := range s.Rows {
		near := s.Rows[max(i-diffContext, 0):min(i+diffContext+1, len(s.Rows))]
		folded := (s.Added+s.Removed > 0 || s.Aside) && !slices.ContainsFunc(near, diffRow.notable)
		if i == 0 || all[len(all)-1].Folded != folded {
			all = append(all, section{Folded: folded})
		}
		all[len(all)-1].Rows = append(all[len(all)-1].Rows, row)
	}
	for i := range all {
		all[i].Folded = all[i].Folded && len(all[i].Rows) >= leastFolded
	}
	return all
}
