package lists_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/assay-engine/assay/engine/lists"
)

func TestComparingIsTheSameWhetherOrNotVersionsShareMemory(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	versions := []*lists.List{lists.New(nil)}
	for range 30 {
		var entries []lists.Entry
		for id := range 100 {
			if luck := random.IntN(50); luck > 0 {
				entries = append(entries, lists.Entry{ID: fmt.Sprint(id), Name: fmt.Sprint("Party ", min(luck, 2))})
			}
		}
		last := versions[len(versions)-1]
		versions = append(versions, last.Apply(last.Diff(entries)))
	}
	describe := func(a, b *lists.List) (texts []string) {
		for _, difference := range lists.Compare(a, b) {
			texts = append(texts, fmt.Sprint(difference.Before(), difference.After()))
		}
		return texts
	}
	for range 200 {
		a, b := versions[random.IntN(len(versions))], versions[random.IntN(len(versions))]
		got, changes := describe(a, b), a.Diff(slices.Collect(b.All()))
		if want := len(changes.Added) + len(changes.Changed) + len(changes.Removed); len(got) != want {
			t.Fatalf("got %d differences, want %d", len(got), want)
		}
		if apart := describe(lists.Collect(a.All()), lists.Collect(b.All())); !slices.Equal(got, apart) {
			t.Fatalf("got %v, but apart %v", got, apart)
		}
	}
}
