package history

import (
	"context"
	"math"
	"slices"

	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
)

const (
	// listEffort bounds the evaluations that one page examines, however few of them match.
	listEffort = 50_000
	// fewMatches is how many are worth taking from the index. Any more are common enough for a scan to find quickly.
	fewMatches = 2000
)

// reader gives up to count evaluations before an ID, newest first, and where to go on from: zero at the end.
type reader func(before record.ID, count int) (records []record.Record, last record.ID, err error)

// List reads evaluations, newest first. The open ones are read first, so none is missed by finishing meanwhile.
func (h *History) List(ctx context.Context, filter Filter, paging db.Paging) (page db.Page[record.Record], err error) {
	before := record.LastID
	if paging.Cursor != "" && before.UnmarshalText([]byte(paging.Cursor)) != nil {
		return page, db.ErrBadCursor
	}
	if to := record.IDAt(filter.To); !filter.To.IsZero() && to.Compare(before) < 0 {
		before = to
	}
	var open, filed partialList
	if filter.wantsOpen() {
		if open, err = gather(h.openReader(ctx, filter), filter, before, paging.Size()); err != nil {
			return page, err
		}
	}
	if filter.wantsFinished() {
		read, err := h.filedReader(ctx, filter)
		if err != nil {
			return page, err
		}
		if filed, err = gather(read, filter, before, paging.Size()); err != nil {
			return page, err
		}
	}
	return merge(filed, open, paging.Size()), nil
}

// partialList is every match from the start of a page down to last, which is zero if there can be no more.
type partialList struct {
	records []record.Record
	last    record.ID
}

// gather reads until it has more than a page, which tells a full page from the last one.
func gather(read reader, filter Filter, before record.ID, size int) (list partialList, err error) {
	bytes := 0
	for examined, count := 0, size+1; ; examined, count = examined+count, min(4*count, db.MaxPageSize) {
		var records []record.Record
		if records, list.last, err = read(before, count); err != nil {
			return list, err
		}
		for _, found := range records {
			if filter.admits(found) {
				list.records, bytes = append(list.records, found), bytes+found.Size()
			}
		}
		if before = list.last; before.IsZero() || len(list.records) > size || bytes >= pageBytes || examined >= listEffort {
			return list, nil
		}
	}
}

// merge goes only as far down as both lists are known. Of an evaluation that is in both, the filed form is the newer.
func merge(filed, open partialList, size int) (page db.Page[record.Record]) {
	last := slices.MaxFunc([]record.ID{filed.last, open.last}, record.ID.Compare)
	records := slices.Concat(filed.records, open.records)
	slices.SortStableFunc(records, func(a, b record.Record) int { return b.ID.Compare(a.ID) })
	bytes := 0
	for _, found := range slices.CompactFunc(records, func(a, b record.Record) bool { return a.ID == b.ID }) {
		if found.ID.Compare(last) < 0 {
			break
		}
		if len(page.Items) == size || bytes >= pageBytes {
			last = page.Items[len(page.Items)-1].ID
			break
		}
		page.Items, bytes = append(page.Items, found), bytes+found.Size()
	}
	if !last.IsZero() {
		page.Next = new(last.String())
	}
	return page
}

func (h *History) openReader(ctx context.Context, filter Filter) reader {
	return func(before record.ID, count int) (records []record.Record, last record.ID, err error) {
		ids, err := h.store.OpenIDs(ctx, filter.Company, record.IDAt(filter.From), before, count)
		if err != nil || len(ids) == 0 {
			return nil, last, err
		}
		if len(ids) == count {
			last = ids[count-1]
		}
		size := 0
		for some := range slices.Chunk(ids, unfiledAtOnce) {
			read, err := h.store.Records(ctx, some)
			if err != nil {
				return nil, last, err
			}
			for _, found := range read {
				if records, size = append(records, found), size+found.Size(); size >= pageBytes {
					return records, found.ID, nil
				}
			}
		}
		return records, last, nil
	}
}

func (h *History) filedReader(ctx context.Context, filter Filter) (reader, error) {
	if err := h.CatchUp(ctx); err != nil {
		return nil, err
	}
	from := record.IDAt(filter.From)
	matches, few, err := h.fewMatching(ctx, filter)
	if err != nil || !few {
		return func(before record.ID, count int) ([]record.Record, record.ID, error) {
			return withLast(h.readSome(ctx, count, "WHERE id >= $1 AND id < $2 ORDER BY id DESC", from, before))
		}, err
	}
	slices.SortFunc(matches, func(a, b match) int { return b.ID.Compare(a.ID) })
	return func(before record.ID, count int) ([]record.Record, record.ID, error) {
		var seqs []int64
		for _, match := range matches {
			if len(seqs) < count && match.ID.Compare(before) < 0 && match.ID.Compare(from) >= 0 {
				seqs = append(seqs, match.Seq)
			}
		}
		if seqs == nil {
			return nil, record.ID{}, nil
		}
		var args db.Args
		where := "WHERE seq IN " + db.List(&args, seqs)
		return withLast(h.readSome(ctx, count, where+" ORDER BY id DESC", args...))
	}, nil
}

func withLast(records []record.Record, more bool, err error) ([]record.Record, record.ID, error) {
	if err != nil || !more {
		return records, record.ID{}, err
	}
	return records, records[len(records)-1].ID, nil
}

// fewMatching gives every candidate for a filter, if the index can narrow them to few. A company's always are.
func (h *History) fewMatching(ctx context.Context, filter Filter) (matches []match, few bool, err error) {
	terms := filter.terms()
	if terms == nil {
		return nil, false, nil
	}
	if filter.Company != nil {
		matches, err = h.allMatches(ctx, h.db, terms)
		return matches, true, err
	}
	seqs, err := h.db.Match(ctx, h.db, terms, math.MaxInt64, fewMatches+1)
	if err != nil || len(seqs) > fewMatches {
		return nil, false, err
	}
	matches, err = matchesOf(ctx, h.db, seqs)
	return matches, true, err
}
