package labels

import (
	"math"
	"testing"

	"pgregory.net/rapid"
)

// The measures are held to their definitions, which go through every pair and every cut-off.
func TestTheMeasuresAgreeWithTheirDefinitions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		scores := rapid.SliceOfN(rapid.IntRange(-60, 60), 1, 200)
		bad, good := scores.Draw(t, "bad"), scores.Draw(t, "good")
		bands := map[float64]*Band{}
		for i, value := range append(bad[:len(bad):len(bad)], good...) {
			at := float64(value)
			if bands[at] == nil {
				bands[at] = &Band{From: at, To: at}
			}
			if i < len(bad) {
				bands[at].Bad++
			} else {
				bands[at].Good++
			}
		}
		below := func(values []int, cutOff float64) (count int) {
			for _, value := range values {
				if float64(value) < cutOff {
					count++
				}
			}
			return count
		}
		gap := func(cutOff float64) float64 {
			return math.Abs(float64(below(bad, cutOff))/float64(len(bad)) - float64(below(good, cutOff))/float64(len(good)))
		}
		var wins, ks float64
		for _, value := range good {
			wins += float64(below(bad, float64(value))+below(bad, float64(value+1))) / 2
		}
		for cutOff := range bands {
			ks = max(ks, gap(cutOff))
		}
		got, auc := measure(bands), wins/float64(len(bad)*len(good))
		if math.Abs(*got.AUC-auc)+math.Abs(*got.KS-ks)+math.Abs(gap(*got.KSCutOff)-ks) > 1e-9 {
			t.Fatalf("got AUC %v and KS %v at %v, want %v and %v", *got.AUC, *got.KS, *got.KSCutOff, auc, ks)
		}
		banded := 0
		for _, band := range got.Distribution {
			if banded += band.Bad + band.Good; band.Bad != below(bad, band.To+1)-below(bad, band.From) {
				t.Fatalf("the band %+v is wrong", band)
			}
		}
		if banded != len(bad)+len(good) || len(got.Distribution) > maxBands || len(got.CutOffs) > maxCutOffs+1 {
			t.Fatalf("%d companies are in %d bands, with %d cut-offs", banded, len(got.Distribution), len(got.CutOffs))
		}
		for _, cutOff := range got.CutOffs {
			losses := len(bad) - below(bad, cutOff.Score)
			if cutOff.Losses != losses || cutOff.Approved != losses+len(good)-below(good, cutOff.Score) {
				t.Fatalf("the cut-off %+v is wrong", cutOff)
			}
		}
	})
}
