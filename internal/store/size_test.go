package store

import (
	"strings"
	"testing"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/record"
)

func TestABatchIsCutAtItsDecodedBytes(t *testing.T) {
	company, err := score.ParseCompany([]byte(`{"name":"Acme","national_id":"1","notes":"` + strings.Repeat("x", 5<<20) + `"}`))
	if err != nil {
		t.Fatal(err)
	}
	var entries []feedEntry
	var records []record.Record
	for i := range 10 {
		id := record.NewID(record.Shard(i % 2))
		records = append(records, record.New(id, record.Summary{Evaluation: score.NewEvaluation(company, id.Time())}))
		entries = append(entries, feedEntry{id.Shard(), StreamID{Time: uint64(i + 1)}, map[string]any{"id": raw(id), "size": "100"}})
	}
	batch := &Batch{CaughtUp: true}
	batch.take(entries)
	for i := range batch.Events {
		batch.Events[i].Record = records[i]
	}
	batch.trim(FeedCursor{}, entries)
	if want := (FeedCursor{{Time: 3}, {Time: 4}}); len(batch.Events) != 4 || batch.Next != want || batch.CaughtUp {
		t.Errorf("it has %d events, up to %v, and caught up is %t", len(batch.Events), batch.Next, batch.CaughtUp)
	}
}
