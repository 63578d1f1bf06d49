package lists_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-engine/assay/engine/lists"
	"github.com/assay-engine/assay/engine/score"
)

// invented makes an entry whose name is three words, each one of so many.
func invented(random *rand.Rand, id, words int) lists.Entry {
	word := func() (text string) {
		for n := random.IntN(words)*7919 + 100_000; n > 0; n /= 75 {
			text += string("bdfghklmnprstvz"[n%15]) + string("aeiou"[n/15%5])
		}
		return text
	}
	return lists.Entry{
		ID: fmt.Sprint(id), Name: word() + " " + word() + " " + word(), Kind: lists.Person,
		Identifiers: []string{fmt.Sprint("P", random.IntN(words))}, Fields: []byte(`{"programs":"EXAMPLE"}`),
	}
}

func inventedList(random *rand.Rand, count, words int) []lists.Entry {
	entries := make([]lists.Entry, count)
	for i := range entries {
		entries[i] = invented(random, i, words)
	}
	return entries
}

// A process that derived a version and one that loaded it whole must give the same answers, for ever.
func TestADerivedVersionAnswersAsAWholeOne(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	entries := inventedList(random, 300, 6)
	first, firstEntries := lists.New(entries), slices.Clone(entries)
	list := first
	for day := range 80 {
		removeOneIn := 100
		if day == 40 {
			removeOneIn = 2
		}
		entries = slices.DeleteFunc(entries, func(lists.Entry) bool { return random.IntN(removeOneIn) == 0 })
		for i := range random.IntN(6) {
			changed := &entries[random.IntN(len(entries))]
			changed.Name = invented(random, 0, 6).Name
			entries = append(entries, invented(random, 1000+10*day+i, 6))
		}
		list = list.Apply(list.Diff(entries))
		if diff := cmp.Diff(entries, slices.Collect(list.All())); diff != "" || list.Len() != len(entries) {
			t.Fatalf("day %d, %d entries:\n%s", day, list.Len(), diff)
		}
		whole, probe := lists.New(entries), invented(random, 0, 6)
		for _, request := range []score.Request{search(probe.Name, ""), lookUp(probe.Identifiers[0])} {
			if diff := cmp.Diff(ids(t, whole, request), ids(t, list, request)); diff != "" {
				t.Fatalf("day %d, %s:\n%s", day, request.Subject, diff)
			}
		}
	}
	if !first.Diff(firstEntries).Empty() {
		t.Error("the first version has changed")
	}
}

func TestAVersionFollowsOneWithoutDistinctIDs(t *testing.T) {
	old := lists.New([]lists.Entry{{Name: "A"}, {Name: "B"}, {ID: "1", Name: "C"}, {ID: "1", Name: "D"}})
	want := []lists.Entry{{ID: "1", Name: "C"}, {ID: "2", Name: "A"}}
	if diff := cmp.Diff(want, slices.Collect(old.Apply(old.Diff(want)).All())); diff != "" {
		t.Error(diff)
	}
}

func TestAYearOfVersionsCostsLittleMoreThanOne(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	versions := []*lists.List{lists.New(inventedList(random, 20_000, 5000))}
	for day := range 365 {
		versions = append(versions, versions[day].Apply(lists.Changes{
			Added:   []lists.Entry{invented(random, 20_000+day, 5000)},
			Changed: []lists.Entry{invented(random, day, 5000)},
		}))
	}
	if one, all := lists.Size(versions[0]), lists.Size(versions...); all > 2*one {
		t.Errorf("one version takes %d bytes, and all take %d", one, all)
	}
}

func heapBytes() int {
	runtime.GC()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestSizeIsNearTheHeap(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	lists.New(inventedList(random, 1, 1)).Prepare() // loads the dictionaries
	before := heapBytes()
	list := lists.New(inventedList(random, 20_000, 5000))
	size := lists.Size(list)
	if held := heapBytes() - before; size < held*2/3 || size > held*3/2 {
		t.Errorf("the size is %d, and the heap grew by %d", size, held)
	}
	runtime.KeepAlive(list)
}

func BenchmarkAMillionNames(b *testing.B) {
	const count, words = 1_000_000, 100_000
	random := rand.New(rand.NewPCG(7, 8))
	var list *lists.List
	b.Run("load", func(b *testing.B) {
		before, entries := heapBytes(), inventedList(random, count, words)
		b.ResetTimer()
		for range b.N {
			list = lists.New(entries)
			list.Prepare()
		}
		b.StopTimer()
		b.ReportMetric(float64(heapBytes()-before)/1e6, "MB")
	})
	b.Run("derive", func(b *testing.B) {
		changes := lists.Changes{Changed: inventedList(random, 1000, words)}
		for b.Loop() {
			list.Apply(changes).Prepare()
		}
	})
	b.Run("search", func(b *testing.B) {
		for b.Loop() {
			entry, _ := list.Get(fmt.Sprint(random.IntN(count)))
			if found, err := list.Search(lists.Query{Name: entry.Name}); err != nil || found.Total == 0 {
				b.Fatal(entry.Name, err)
			}
		}
	})
}
