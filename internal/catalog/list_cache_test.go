package catalog

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/lists"
)

func TestTheListsInMemoryAreBoundedByBytes(t *testing.T) {
	var entries []lists.Entry
	for i := range 1000 {
		entries = append(entries, lists.Entry{ID: fmt.Sprint(i), Name: fmt.Sprint("Party ", i)})
	}
	live := lists.New(entries)
	c := newListCache(lists.Size(live) / 2)
	want := func(versions ...int) {
		t.Helper()
		var got []int
		for key := range maps.Keys(c.byKey) {
			got = append(got, key.version)
		}
		if slices.Sort(got); !slices.Equal(got, versions) {
			t.Fatalf("got %v, want %v", got, versions)
		}
	}
	c.setLive(map[string]engine.List{"watch": {List: live, Version: 1}})
	for version := 2; version <= 4; version++ {
		c.add(listKey{"watch", version}, live.Apply(lists.Changes{Removed: []string{fmt.Sprint(version)}}))
	}
	want(1, 2, 3, 4) // they share nearly all
	c.stage(listKey{"watch", 5}, lists.New(entries))
	for version := 6; version <= 8; version++ {
		c.add(listKey{"watch", version}, lists.New(entries))
	}
	want(1, 5, 8) // the live, the staged and the one in use
	c.add(listKey{"watch", 9}, c.peek(listKey{"watch", 8}).Apply(lists.Changes{Removed: []string{"1"}}))
	want(1, 5, 8, 9) // and its neighbour
	c.trim(time.Now().Add(inUseFor))
	want(1)
}
