package names

import (
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"github.com/assay-engine/assay/test/testkit"
)

func TestFoldingByLetterIsFoldingInFull(t *testing.T) {
	letters := rapid.RuneFrom(nil, &unicode.RangeTable{R16: []unicode.Range16{{Lo: 0, Hi: 0x06ff, Stride: 1}, {Lo: 0x4dff, Hi: 0x4e0f, Stride: 1}}})
	testkit.Property(t, func(t *rapid.T) {
		for _, text := range rapid.SliceOfN(rapid.StringOfN(letters, 1, 6, -1), 50, 50).Draw(t, "texts") {
			if got, want := Fold(text), foldInFull(text); got != want {
				t.Fatalf("%+q gives %+q, not %+q", text, got, want)
			}
		}
	})
	for r := '\u4e00'; r <= '\u9fff'; r++ {
		if got := foldInFull(string(r)); got != string(r) {
			t.Fatalf("%U gives %+q", r, got)
		}
	}
}
