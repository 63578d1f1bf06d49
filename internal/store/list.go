package store

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/assay-engine/assay/engine/score"
)

// Filter chooses evaluations. Its zero value chooses all.
type Filter struct {
	Company    *CompanyRef
	AnyCountry bool // the company's national id is enough
	Status     score.Status
	Finished   bool
	From, To   time.Time // of creation: from is included and to is not
}

// NewFilter checks a filter as a user gives it. Any part may be empty.
func NewFilter(country, nationalID string, status score.Status, from, to time.Time) (Filter, error) {
	filter := Filter{Status: status, From: from, To: to, AnyCountry: country == ""}
	switch {
	case status != "" && !slices.Contains([]score.Status{score.Waiting, score.Processing, score.Processed, score.TimedOut}, status):
		return filter, score.Invalid("status", "must be waiting, processing, processed or timed_out")
	case nationalID != "":
		filter.Company = new(RefOf(score.KeyOf(country, nationalID)))
	case country != "":
		return filter, score.Invalid("country", "only narrows national_id, which is missing")
	}
	return filter, nil
}

const (
	// listEffort bounds the entries that one page examines, however few of them match.
	listEffort = 3000

	// listBytes ends a page of very large records early.
	listBytes = 8 << 20
)

// List reads evaluations, newest first.
func (s *Store) List(ctx context.Context, filter Filter, paging Paging) (Page[Record], error) {
	var page Page[Record]
	before := filter.end()
	if paging.Cursor != "" {
		var cursor ID
		if cursor.UnmarshalText([]byte(paging.Cursor)) != nil {
			return page, errBadCursor
		}
		before = slices.MinFunc([]ID{before, cursor}, ID.Compare)
	}
	size := 0
	for examined, count := 0, paging.Size()+1; examined < listEffort; count = min(4*count, MaxPageSize) {
		ids, last, err := s.listIDs(ctx, filter, before, count)
		if err != nil {
			return page, err
		}
		records, err := s.Records(ctx, ids)
		if err != nil {
			return page, err
		}
		for _, rec := range records {
			if !filter.admits(rec.Status()) {
				continue
			}
			if len(page.Items) == paging.Size() || size > listBytes {
				page.Next = new(page.Items[len(page.Items)-1].ID.String())
				return page, nil
			}
			page.Items, size = append(page.Items, rec), size+len(rec.data)
		}
		if last.IsZero() {
			return page, nil
		}
		before, examined = last, examined+count
	}
	page.Next = new(before.String())
	return page, nil
}

// listIDs examines the newest count entries before an ID. It gives those of the filter's company,
// and the last one examined, which is zero at the end of the index.
func (s *Store) listIDs(ctx context.Context, filter Filter, before ID, count int) (ids []ID, last ID, err error) {
	key, prefix, suffix := filter.index()
	span := &redis.ZRangeBy{Min: "[" + prefix + filter.start().raw(), Max: "(" + prefix + before.raw(), Count: int64(count)}
	replies, err := eachShard(ctx, s, func(pipe redis.Pipeliner, shard Shard) *redis.StringSliceCmd {
		return pipe.ZRevRangeByLex(ctx, key(shard), span)
	})
	var entries []string
	for _, reply := range replies {
		entries = append(entries, reply.Val()...)
	}
	slices.Sort(entries)
	slices.Reverse(entries)
	if len(entries) >= count {
		entries = entries[:count]
		last = idOf(entries[count-1][len(prefix):])
	}
	for _, entry := range entries {
		if strings.HasSuffix(entry, suffix) {
			ids = append(ids, idOf(entry[len(prefix):]))
		}
	}
	return ids, last, err
}

// index gives the narrowest index for the filter, and what stands before and after the ID in the entries that match.
func (f Filter) index() (key func(Shard) string, prefix, suffix string) {
	switch {
	case f.Company != nil && f.AnyCountry:
		return Shard.companiesKey, f.Company.nationalID(), ""
	case f.Company != nil:
		return Shard.companiesKey, f.Company.nationalID(), f.Company.country()
	case f.Status == score.TimedOut:
		return Shard.timedOutKey, "", ""
	case f.Status == score.Waiting || f.Status == score.Processing:
		return Shard.openKey, "", ""
	}
	return Shard.timelineKey, "", ""
}

func (f Filter) admits(status score.Status) bool {
	return (f.Status == "" || f.Status == status) && (!f.Finished || status.Finished())
}

func (f Filter) start() ID { return IDAt(f.From) }

func (f Filter) end() ID {
	if f.To.IsZero() {
		return idOf(afterAll)
	}
	return IDAt(f.To)
}

// Scan reads one shard's evaluations after one ID and before another, oldest first. It is the quick way through all of them.
func (s *Store) Scan(ctx context.Context, shard Shard, after, before ID, count int) ([]Record, error) {
	span := &redis.ZRangeBy{Min: "(" + after.raw(), Max: "(" + before.raw(), Count: int64(count)}
	entries, err := s.redis.ZRangeByLex(ctx, shard.timelineKey(), span).Result()
	if err != nil {
		return nil, err
	}
	return s.Records(ctx, idsOf(entries))
}
