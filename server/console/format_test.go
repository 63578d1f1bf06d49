package console

import (
	"fmt"
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"pgregory.net/rapid"

	"github.com/assay-engine/assay/admin/algorithms"
	"github.com/assay-engine/assay/test/testkit"
)

func TestNumbersReadWell(t *testing.T) {
	for _, c := range [][2]string{
		{percent(1, 100_000), "<0.1%"}, {percent(99_999, 100_000), ">99.9%"}, {percent(1, 3), "33.3%"}, {percent(0, 0), "–"},
		{plural(1, "entry"), "1 entry"}, {plural(int64(1200), "entry"), "1,200 entries"}, {plural(2, "day"), "2 days"},
		{signed(0.1 + 0.2), "+0.3"}, {signed(-2), "−2"}, {signed(0), "0"}, {millis(0.021), "21 µs"}, {millis(0), "<1 µs"}, {millis(1500), "1.5 s"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestAMessageIsHeadedByItsFirstSentence(t *testing.T) {
	long := strings.Repeat("word ", 30)
	for message, want := range map[string][2]string{
		"Weigh it 1.5. It was low.": {"Weigh it 1.5", "It was low."}, "One.\n\nTwo": {"One", "Two"}, "One.": {"One", ""}, "": {}, long: {"", long},
	} {
		if headline, rest := splitMessage(message); [2]string{headline, rest} != want {
			t.Errorf("%q splits into %q and %q", message, headline, rest)
		}
	}
}

func TestAChartsScaleHoldsEveryValueWithFewRules(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		low, high := rapid.Float64Range(-1e7, 0).Draw(t, "low"), rapid.Float64Range(0, 1e7).Draw(t, "high")
		var drawn chart
		y := drawn.scale(low, high, number)
		if y(high) < 0 || y(low) > 1 || len(drawn.Rules) < 2 || len(drawn.Rules) > 6 {
			t.Fatalf("from %v to %v with the rules %v", y(low), y(high), drawn.Rules)
		}
	})
}

func TestCodeThatWouldHideIsSpelledOut(t *testing.T) {
	for _, character := range "\r\b\u202e\u2066\u200b\u200f\u00ad\u2028\ufeff" {
		if shown := string(highlight(`x = "AC` + string(character) + `TIVE"`)[0].HTML()); !strings.Contains(shown, fmt.Sprintf("%U", character)) {
			t.Errorf("the line with %U shows as %s", character, shown)
		}
	}
}

func diffOf(t *rapid.T, before, after string) *algorithms.Diff {
	unified, err := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, after), 0)
	if err != nil {
		t.Fatal(err)
	}
	diff := new(algorithms.Diff)
	for _, hunk := range unified.Hunks {
		var lines []algorithms.DiffLine
		from, to := hunk.FromLine, hunk.ToLine
		for _, line := range hunk.Lines {
			var numbered algorithms.DiffLine
			if line.Kind != udiff.Insert {
				numbered.From, from = from, from+1
			}
			if line.Kind != udiff.Delete {
				numbered.To, to = to, to+1
			}
			lines = append(lines, numbered)
		}
		diff.Hunks = append(diff.Hunks, algorithms.Hunk{Lines: lines})
	}
	return diff
}

func TestEachSideOfADiffIsItsWholeScript(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"\n", "\n", "\n", "local é = 1", "local è = 1", " -- <b>", "[[", "]]", `"`, "--[[", " function f() ", "&"})
	script := rapid.Map(rapid.SliceOfN(pieces, 0, 30), func(some []string) string { return "x" + strings.Join(some, "") + "\n" })
	spans := regexp.MustCompile(`</?span[^>]*>`)
	testkit.Property(t, func(t *rapid.T) {
		scripts := [2]string{script.Draw(t, "before"), script.Draw(t, "after")}
		var shown [2]string
		for _, section := range align(diffOf(t, scripts[0], scripts[1]).Hunks, highlight(scripts[0]), highlight(scripts[1])).Sections() {
			for _, row := range section.Rows {
				var texts [2]string
				for i, side := range []side{row.Old, row.New} {
					if side.Number != 0 {
						texts[i] = html.UnescapeString(spans.ReplaceAllString(string(side.HTML), "")) + "\n"
					}
					shown[i] += texts[i]
				}
				if texts[0] != texts[1] && (!row.notable() || section.Folded) {
					t.Fatalf("%q became %q unmarked", texts[0], texts[1])
				}
			}
		}
		if shown != scripts {
			t.Fatalf("the sides read %q", shown)
		}
	})
}
