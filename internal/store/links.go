package store

import (
	"context"
	"crypto/sha256"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/assay-engine/assay/engine/score"
)

// documentRef stands for a member's document in the links index.
type documentRef [12]byte

func documentRefOf(folded string) documentRef {
	sum := sha256.Sum256([]byte(folded))
	return documentRef(sum[:len(documentRef{})])
}

// linkEntries are what an evaluation adds to the links index as it finishes. They are the dearest part of storing it,
// and an open one has no use for them, so they are kept out of the one write that accepts a whole batch.
func linkEntries(shard Shard, company *score.Company, ref CompanyRef) []indexEntry {
	documents := company.Documents()
	entries := make([]indexEntry, len(documents))
	for i, folded := range documents {
		document := documentRefOf(folded)
		entries[i] = indexEntry{shard.linksKey(document), string(document[:]) + string(ref[:])}
	}
	return entries
}

// Holders gives, for each folded document, up to limit companies that have listed it for a member in a finished evaluation.
// Whether one still does is for its latest snapshot to say.
func (s *Store) Holders(ctx context.Context, documents []string, limit int) ([][]CompanyRef, error) {
	const documentsAtOnce = 64
	holders := make([][]CompanyRef, 0, len(documents))
	for some := range slices.Chunk(documents, documentsAtOnce) {
		pipe := s.redis.Pipeline()
		var replies []*redis.StringSliceCmd
		for _, document := range some {
			ref := documentRefOf(document)
			for shard := range Shard(Shards) {
				replies = append(replies, pipe.ZRangeByLex(ctx, shard.linksKey(ref), startingWith(string(ref[:]), limit)))
			}
		}
		if _, err := pipe.Exec(ctx); err != nil {
			return nil, err
		}
		for ofDocument := range slices.Chunk(replies, Shards) {
			holders = append(holders, companiesIn(ofDocument, limit))
		}
	}
	return holders, nil
}
