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
		company := &score.Company{Subject: rapid.Make[score.Subject]().Draw(t, "subject")}
		record := encode(id, 7, want, company)

		if diff := cmp.Diff(want, must(record.Evaluation())); diff != "" {
			t.Fatal(diff)
		}
		if subject := record.Subject(); want.Erased() && subject != (score.Subject{}) || !want.Erased() && subject != company.Subject {
			t.Fatalf("the subject is %v, with erased_at %v", subject, want.ErasedAt)
		}
	})
}

func TestACutRecordIsDamaged(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		record := encode(NewID(3), 1, testkit.AnyEvaluation(t), new(score.Company))
		record.data = record.data[:rapid.IntRange(headerSize, len(record.data)-1).Draw(t, "length")]
		if _, err := record.Evaluation(); err == nil {
			t.Fatal("it was read")
		}
	})
}
