package history

import (
	"path/filepath"
	"testing"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
)

// A reader is behind only by a receipt, in shard 0. After it has read the end of the feed, a batch is filed that has
// events of shard 1 on both sides of one of shard 0. Starting at the latter would pass the first for good.
func TestAPageOfTheFeedNeverStartsInsideABatchFiledMeanwhile(t *testing.T) {
	ctx := t.Context()
	database, err := db.Open(ctx, "sqlite:"+filepath.Join(t.TempDir(), "assay.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer database.Close()
	end, batch := store.FeedCursor{0: {Time: 1}}, new(store.Batch)
	for i, shard := range []record.Shard{1, 0, 1} {
		finished := record.Summary{Evaluation: &score.Evaluation{Status: score.Processed, CreatedAt: score.Now()}}
		batch.Next[shard] = store.StreamID{Time: uint64(2 + i)}
		batch.Events = append(batch.Events, store.Event{Record: record.New(record.NewID(shard), finished), At: batch.Next[shard]})
	}
	if err := database.Write(ctx, func(tx *db.Tx) error { return File(ctx, tx, batch) }); err != nil {
		t.Fatal(err)
	}
	first, err := (&History{db: database}).firstAfter(ctx, store.FeedCursor{}, end)
	if err != nil || first == 2 || first == 3 {
		t.Fatalf("the page starts at event %d of the batch (%v)", first, err)
	}
}
