package backtests

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
)

func TestEveryEntryOfAKindIsOnOnePage(t *testing.T) {
	t.Parallel()
	database, err := db.Open(t.Context(), "sqlite:"+t.TempDir()+"/db")
	if err != nil {
		t.Fatal(err)
	}
	defer database.Close()
	random := rand.New(rand.NewPCG(1, 2))
	outcome := func() engine.Outcome { return engine.Outcomes[random.IntN(len(engine.Outcomes))] }
	var all []Entry
	for _, size := range []int{1, 0, entriesPerRow, 1, 1, 1, 3*entriesPerRow + 7, 2} {
		entries := make([]Entry, size)
		for i := range entries {
			entries[i] = Entry{ID: record.NewID(0), Transition: engine.Transition{Before: outcome(), After: outcome()}}
			entries[i].Decision = engine.Transition{Before: outcome(), After: outcome()}
			for place := range engine.ChangeKinds {
				if random.IntN(1<<place) == 0 { // each kind is rarer than the one before
					entries[i].Kinds |= 1 << place
				}
			}
		}
		all = append(all, entries...)
		if err := database.Write(t.Context(), func(tx *db.Tx) error { return AddEntries(t.Context(), tx, "b", entries) }); err != nil {
			t.Fatal(err)
		}
	}
	for _, kind := range engine.ChangeKinds {
		want := slices.DeleteFunc(slices.Clone(all), func(e Entry) bool { return e.Kinds&kind.Set() == 0 })
		for _, limit := range []int{1, 7, entriesPerRow, db.MaxPageSize} {
			var got []Entry
			for paging := (db.Paging{Limit: limit}); ; {
				page, err := readEntries(t.Context(), database, "b", kind.Set(), paging)
				if err != nil {
					t.Fatal(err)
				}
				if got = append(got, page.Items...); page.Next == nil {
					break
				}
				paging.Cursor = *page.Next
			}
			if !slices.Equal(got, want) {
				t.Errorf("%s by %d: got %d entries, want %d", kind, limit, len(got), len(want))
			}
		}
	}
}
