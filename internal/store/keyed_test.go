package store

import (
	"strconv"
	"testing"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/record"
)

func TestKeysAreFoundFromAcceptanceUntilTheDrop(t *testing.T) {
	t.Parallel()
	for _, count := range []int{3, 9000} {
		s, keys := open(t), make([]record.Key, count+1)
		for i := range keys {
			keys[i] = record.KeyOf("test", strconv.Itoa(i))
		}
		submission, company := submissionOf(5, score.Processed), record.RefOf("GB:1")
		entry := &submission.Entries[0]
		entry.Keys = Keys{company, keys[:count]}
		accept(t, s, Acceptance{Shard: 5, Submissions: []*Submission{submission}})
		want := func(found int) {
			t.Helper()
			holders := must(s.NewKeyReader().Holders(t.Context(), keys))
			if len(holders) != found || found > 0 && (holders[0].ID != entry.ID || holders[0].Company != company) {
				t.Fatalf("of %d keys: found %d, want %d", count, len(holders), found)
			}
		}
		want(count)
		if size := s.redis.DBSize(t.Context()).Val(); size > mostSets+10 {
			t.Errorf("%d keys made %d sets", count, size)
		}
		add := func() error { return s.AddKeys(t.Context(), map[record.ID]Keys{entry.ID: {company, keys[count:]}}) }
		for range 2 {
			must(0, add())
			want(count + 1)
		}
		must(0, s.Drop(t.Context(), FeedCursor{}, must(s.FeedEnd(t.Context()))))
		must(0, add())
		want(0)
		if left := s.redis.Keys(t.Context(), "*keyed*").Val(); len(left) > 0 {
			t.Errorf("%d keys are left", len(left))
		}
	}
}
