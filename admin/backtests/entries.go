package backtests

import (
	"context"
	"slices"
	"strconv"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
)

// Entry is all that a backtest keeps of an evaluation that would change, so it holds no personal data.
type Entry struct {
	ID record.ID
	engine.Transition
	Kinds Kinds
}

// Kinds has a bit for each kind of change, by its place in [engine.ChangeKinds].
type Kinds byte

// KindBit is the set of one kind.
func KindBit(kind engine.ChangeKind) Kinds { return 1 << slices.Index(engine.ChangeKinds, kind) }

func kindsOf(comparison *engine.Comparison) (kinds Kinds) {
	for place, kind := range engine.ChangeKinds {
		if comparison.Is(kind) {
			kinds |= 1 << place
		}
	}
	return kinds
}

const (
	idSize        = len(record.ID{})
	entrySize     = idSize + 3
	entriesPerRow = 400 // about one page of the database
)

func (e Entry) appendTo(packed []byte) []byte {
	before, after := slices.Index(engine.Outcomes, e.Before), slices.Index(engine.Outcomes, e.After)
	return append(append(packed, e.ID[:]...), byte(before), byte(after), byte(e.Kinds))
}

func entryOf(packed []byte) Entry {
	before, after, kinds := packed[idSize], packed[idSize+1], packed[idSize+2]
	transition := engine.Transition{Before: engine.Outcomes[before], After: engine.Outcomes[after]}
	return Entry{ID: record.ID(packed), Transition: transition, Kinds: Kinds(kinds)}
}

// AddEntries appends to a backtest's entries.
func AddEntries(ctx context.Context, tx *db.Tx, backtest string, entries []Entry) error {
	if len(entries) == 0 {
		return nil
	}
	reached, err := db.One[int64](ctx, tx, "SELECT max(reached) FROM backtest_changes WHERE backtest = $1", backtest)
	if err != nil {
		return err
	}
	var rows [][]any
	for some := range slices.Chunk(entries, entriesPerRow) {
		packed, kinds := make([]byte, 0, len(some)*entrySize), Kinds(0)
		for _, entry := range some {
			packed, kinds = entry.appendTo(packed), kinds|entry.Kinds
		}
		reached += int64(len(some))
		rows = append(rows, []any{backtest, reached, int64(kinds), packed})
	}
	_, err = tx.InsertRows("INSERT INTO backtest_changes (backtest, reached, kinds, entries)", rows, "")
	return err
}

// readEntries gives those of one kind, in the order in which they were found. The cursor is a place among all entries.
func readEntries(
	ctx context.Context, q db.Querier, backtest string, kind Kinds, paging db.Paging,
) (page db.Page[Entry], err error) {
	from, err := paging.Offset()
	if err != nil {
		return page, err
	}
	type row struct {
		Reached int
		Entries []byte
	}
	// Each row has an entry of the kind, though the first row's may lie before the cursor.
	const query = `SELECT reached, entries FROM backtest_changes
		WHERE backtest = $1 AND reached > $2 AND kinds & $3 <> 0 ORDER BY reached LIMIT $4`
	err = db.Each(ctx, q, func(r row) bool {
		first := r.Reached - len(r.Entries)/entrySize
		for place := max(first, from); place < r.Reached; place++ {
			switch entry := entryOf(r.Entries[(place-first)*entrySize:]); {
			case entry.Kinds&kind == 0:
			case len(page.Items) < paging.Size():
				page.Items = append(page.Items, entry)
			default:
				page.Next = new(strconv.Itoa(place))
				return false
			}
		}
		return true
	}, query, backtest, from, int64(kind), paging.Size()+2)
	return page, err
}
