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

func documentsOf(company *score.Company) []documentRef {
	documents := company.Documents()
	refs := make([]documentRef, len(documents))
	for i, document := range documents {
		refs[i] = documentRefOf(document)
	}
	return refs
}

func (d documentRef) entry(company CompanyRef) string { return string(d[:]) + string(company[:]) }

// Holders gives, for each folded document, up to limit companies that have ever listed it for a member.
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
