package store

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/assay-engine/assay/engine/score"
)

var eraseScript = script("erase")

// Erase stores what erase takes out of finished evaluations of one shard, and gives those that it changed. One that
// loses its company leaves the indexes in the same write, and then waits in [Store.Unranking].
// Nothing else writes to a finished evaluation, so no worker can put the data back.
func (s *Store) Erase(ctx context.Context, ids []ID, erase func(*score.Evaluation)) ([]*score.Evaluation, error) {
	for len(ids) > 0 {
		shard := ids[0].Shard()
		last, err := s.redis.Get(ctx, shard.lastEraseKey()).Result()
		if err != nil && !errors.Is(err, redis.Nil) {
			return nil, err
		}
		edits, err := s.edit(ctx, ids, func(evaluation *score.Evaluation, _ *score.Company) (bool, error) {
			if evaluation.Erased() || !evaluation.Status.Finished() {
				return false, nil
			}
			erase(evaluation)
			return true, nil
		})
		if err != nil || len(edits) == 0 {
			return nil, err
		}
		in := invocation{
			keys: []string{shard.lastEraseKey(), shard.recordsKey(), shard.companiesKey(), shard.unrankingKey()},
			args: []any{last, rand.Text()},
		}
		if err := s.erasing(ctx, &in, edits); err != nil {
			return nil, err
		}
		if stored, err := s.commit(ctx, eraseScript, in).Bool(); stored || err != nil {
			return evaluationsOf(edits), err
		}
	}
	return nil, nil
}

// erasing writes the rest of what the script takes.
func (s *Store) erasing(ctx context.Context, in *invocation, edits []edit) error {
	gone := map[ID]*score.Company{}
	for _, edit := range edits {
		if edit.evaluation.Erased() {
			gone[edit.old.ID] = edit.company
		}
	}
	unneeded, err := s.unneededEntries(ctx, in, edits[0].old.ID.Shard(), gone)
	if err != nil {
		return err
	}
	in.arg(len(edits))
	for _, edit := range edits {
		entry := ""
		if edit.evaluation.Erased() {
			entry = RefOf(edit.company.Key()).entry(edit.old.ID)
		}
		in.arg(edit.old.ID.raw(), edit.record().data, entry)
	}
	for _, entry := range unneeded {
		in.key(entry.key)
		in.arg(entry.member)
	}
	return nil
}

// unneededEntries gives the entries of names and links that no remaining evaluation has.
// It writes how many evaluations it saw of each company, for the script to check.
func (s *Store) unneededEntries(ctx context.Context, in *invocation, shard Shard, gone map[ID]*score.Company) (unneeded []indexEntry, err error) {
	byCompany := map[CompanyRef]map[indexEntry]bool{}
	for _, company := range gone {
		ref := RefOf(company.Key())
		if byCompany[ref] == nil {
			byCompany[ref] = map[indexEntry]bool{}
		}
		for _, entry := range sharedEntries(shard, company) {
			byCompany[ref][entry] = true
		}
	}
	var counts []any
	for ref, entries := range byCompany {
		span := startingWith(ref.nationalID(), chunkRows)
		count, err := s.redis.ZLexCount(ctx, shard.companiesKey(), span.Min, span.Max).Result()
		if err == nil {
			err = s.dropNeeded(ctx, shard, ref, entries, gone)
		}
		if err != nil {
			return nil, err
		}
		if len(entries) > 0 {
			counts, unneeded = append(counts, span.Min, span.Max, count), slices.AppendSeq(unneeded, maps.Keys(entries))
		}
	}
	in.arg(len(counts) / 3)
	in.arg(counts...)
	return unneeded, nil
}

// dropNeeded takes out of entries those of a company's other evaluations. The newest few usually have them all.
func (s *Store) dropNeeded(ctx context.Context, shard Shard, ref CompanyRef, entries map[indexEntry]bool, gone map[ID]*score.Company) error {
	for span := startingWith(ref.nationalID(), 4); len(entries) > 0; span.Count = min(4*span.Count, chunkRows) {
		found, err := s.redis.ZRevRangeByLex(ctx, shard.companiesKey(), span).Result()
		if err != nil || len(found) == 0 {
			return err
		}
		span.Max = "(" + found[len(found)-1]
		var others []ID
		for _, entry := range found {
			if id := idOf(entry[nationalIDHashSize:]); gone[id] == nil && strings.HasSuffix(entry, ref.country()) {
				others = append(others, id)
			}
		}
		records, err := s.Records(ctx, others)
		if err != nil {
			return err
		}
		for _, rec := range records {
			if _, company, _ := rec.Open(); company != nil {
				for _, entry := range sharedEntries(shard, company) {
					delete(entries, entry)
				}
			}
		}
	}
	return nil
}

// Unranking gives, by company, a shard's erased evaluations that may still stand on a leaderboard.
func (s *Store) Unranking(ctx context.Context, shard Shard) (map[CompanyRef][]ID, error) {
	entries, err := s.redis.SMembers(ctx, shard.unrankingKey()).Result()
	erased := map[CompanyRef][]ID{}
	for _, entry := range entries {
		ref := CompanyRef([]byte(entry[:nationalIDHashSize] + entry[nationalIDHashSize+len(ID{}):]))
		erased[ref] = append(erased[ref], idOf(entry[nationalIDHashSize:]))
	}
	return erased, err
}

// Unranked takes evaluations out of [Store.Unranking].
func (s *Store) Unranked(ctx context.Context, shard Shard, erased map[CompanyRef][]ID) error {
	var entries []any
	for company, ids := range erased {
		for _, id := range ids {
			entries = append(entries, company.entry(id))
		}
	}
	return s.redis.SRem(ctx, shard.unrankingKey(), entries...).Err()
}
