package backtests

import (
	"context"
	"encoding/binary"
	"slices"
	"strconv"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
)

// Entry is all that a backtest keeps of an evaluation that would change, so it holds no personal data.
type Entry struct {
	ID                record.ID
	engine.Transition // of the leading run, if there is one
	Decision          engine.Transition
	Kinds             engine.ChangeKindSet
}

func entryFor(id record.ID, comparison *engine.Comparison) Entry {
	entry := Entry{ID: id, Decision: comparison.Decision, Kinds: comparison.Kinds}
	if lead := comparison.Lead(engine.KindChanged); lead != nil {
		entry.Transition = lead.Transition
	}
	return entry
}

const (
	idSize        = len(record.ID{})
	entrySize     = idSize + 6
	entriesPerRow = 350 // about one page of the database
)

// outcomeCodes gives each outcome its byte, and 0 to none.
var outcomeCodes = append([]engine.Outcome{""}, engine.Outcomes...)

func (e Entry) appendTo(packed []byte) []byte {
	packed = append(packed, e.ID[:]...)
	for _, outcome := range [...]engine.Outcome{e.Before, e.After, e.Decision.Before, e.Decision.After} {
		packed = append(packed, byte(slices.Index(outcomeCodes, outcome)))
	}
	return binary.BigEndian.AppendUint16(packed, uint16(e.Kinds))
}

func entryOf(packed []byte) Entry {
	transition := func(at int) engine.Transition {
		return engine.Transition{Before: outcomeCodes[packed[at]], After: outcomeCodes[packed[at+1]]}
	}
	kinds := engine.ChangeKindSet(binary.BigEndian.Uint16(packed[idSize+4:]))
	return Entry{record.ID(packed), transition(idSize), transition(idSize + 2), kinds}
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
		packed, kinds := make([]byte, 0, len(some)*entrySize), engine.ChangeKindSet(0)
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
	ctx context.Context, q db.Querier, backtest string, kind engine.ChangeKindSet, paging db.Paging,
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
