package history

import (
	"context"
	"slices"
	"strconv"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
)

// pageBytes ends a page of very large records early. It counts their decoded bytes.
const pageBytes = 8 << 20

// Records reads evaluations. They keep their order; those that do not exist are left out.
// Redis is asked first, because an evaluation leaves it only once the database has it.
func (h *History) Records(ctx context.Context, ids []record.ID) ([]record.Record, error) {
	unfiled, err := h.store.Records(ctx, ids)
	if err != nil || len(unfiled) == len(ids) {
		return unfiled, err
	}
	found := byID(unfiled)
	missing := slices.DeleteFunc(slices.Clone(ids), func(id record.ID) bool { return found[id] != nil })
	filed, err := filedRecords(ctx, h.db, missing)
	if err != nil {
		return nil, err
	}
	return inOrder(ids, slices.Concat(unfiled, filed)), nil
}

// unfiledAtOnce is how many records of unknown size to take from Redis in one reply.
const unfiledAtOnce = 32

// Heads is [History.Records] for a reader of many summaries: see [record.Record.Head].
func (h *History) Heads(ctx context.Context, ids []record.ID) (heads []record.Record, err error) {
	for some := range slices.Chunk(ids, unfiledAtOnce) {
		records, err := h.Records(ctx, some)
		if err != nil {
			return nil, err
		}
		for _, found := range records {
			heads = append(heads, found.Head())
		}
	}
	return heads, nil
}

func filedRecords(ctx context.Context, q db.Querier, ids []record.ID) ([]record.Record, error) {
	found, err := db.AllIn[record.Record](ctx, q, "SELECT id, record AS data FROM evaluation_records WHERE id IN", ids)
	return inOrder(ids, found), err
}

func byID(records []record.Record) map[record.ID]*record.Record {
	found := make(map[record.ID]*record.Record, len(records))
	for i := range records {
		found[records[i].ID] = &records[i]
	}
	return found
}

func inOrder(ids []record.ID, records []record.Record) []record.Record {
	found, ordered := byID(records), make([]record.Record, 0, len(records))
	for _, id := range ids {
		if found[id] != nil {
			ordered = append(ordered, *found[id])
		}
	}
	return ordered
}

// Record reads one evaluation by the id that the API shows.
func (h *History) Record(ctx context.Context, text string) (record.Record, error) {
	id, err := record.ParseID(text)
	if err != nil {
		return record.Record{}, err
	}
	records, err := h.Records(ctx, []record.ID{id})
	if err != nil {
		return record.Record{}, err
	}
	if len(records) == 0 {
		return record.Record{}, record.NotFound(text)
	}
	return records[0], nil
}

// Evaluation reads and decodes one evaluation.
func (h *History) Evaluation(ctx context.Context, id string) (*score.Evaluation, error) {
	found, err := h.Record(ctx, id)
	if err != nil {
		return nil, err
	}
	return found.Evaluation()
}

// Receipt gives what the database has under an idempotency key, or nil. Redis has any that is not yet filed.
func (h *History) Receipt(ctx context.Context, idempotency *store.Idempotency) (*store.Receipt, error) {
	return db.Find[store.Receipt](ctx, h.db, "SELECT * FROM receipts WHERE key = $1", idempotency.Key)
}

// readSome reads the records of a query that ends in its order. It stops at a count, or at pageBytes,
// and then reports that there may be more.
func (h *History) readSome(
	ctx context.Context, count int, from string, args ...any,
) (records []record.Record, more bool, err error) {
	size := 0
	err = db.Each(ctx, h.db, func(found record.Record) bool {
		records, size = append(records, found), size+found.Size()
		return size < pageBytes
	}, "SELECT id, record AS data FROM evaluation_records "+from+" LIMIT "+strconv.Itoa(count), args...)
	return records, len(records) == count || size >= pageBytes, err
}
