package record

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/test/testkit"
)

func TestARecordKeepsEveryField(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		id, want := NewID(3), testkit.AnyEvaluation(t)
		want.ID = id.String()
		whole := Summary{want, rapid.Make[*score.Subject]().Draw(t, "subject"), rapid.Make[ID]().Draw(t, "facts")}

		got, err := New(id, whole).Revise(want, whole.Subject).Whole()
		if diff := cmp.Diff(whole, got); err != nil || diff != "" {
			t.Fatal(err, diff)
		}
	})
}

func TestACutRecordIsDamaged(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		record := New(NewID(3), Summary{Evaluation: testkit.AnyEvaluation(t)})
		record.Data = record.Data[:rapid.IntRange(0, len(record.Data)-1).Draw(t, "length")]
		if _, err := record.Evaluation(); err == nil {
			t.Fatal("it was read")
		}
	})
}
