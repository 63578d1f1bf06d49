package store

import (
	"context"
	"crypto/sha256"
	"time"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/record"
)

// receiptLinger is how long Redis keeps a receipt once the database has it. A submission looks in the database
// and then in Redis, and so cannot miss one that moves between the two.
const receiptLinger = 30 * time.Second

// Idempotency lets a caller repeat a request without its evaluations being made twice.
type Idempotency struct {
	Key, Fingerprint [sha256.Size]byte
}

// NewIdempotency binds a caller's key to one request body. Keys of different callers never meet.
func NewIdempotency(caller, key string, body []byte) *Idempotency {
	return &Idempotency{Key: sha256.Sum256([]byte(caller + "\x00" + key)), Fingerprint: sha256.Sum256(body)}
}

// Under binds the key to a policy too, since the same body under another is another request.
func (i *Idempotency) Under(policy string) *Idempotency {
	return &Idempotency{Key: i.Key, Fingerprint: sha256.Sum256(append(i.Fingerprint[:], policy...))}
}

// Shard is where the submission must go, so that one script can both check the key and store it.
func (i *Idempotency) Shard() record.Shard { return record.Shard(i.Key[0] % record.Shards) }

// Receipt is what an idempotency key was used for.
type Receipt struct {
	Idempotency
	Evaluations []byte // as [record.Pack] gives them
}

func receiptOf(key []byte, value string) (receipt Receipt) {
	copy(receipt.Key[:], key)
	size := copy(receipt.Fingerprint[:], value)
	receipt.Evaluations = []byte(value[size:])
	return receipt
}

// Repeating is the outcome of a submission whose key has a receipt.
func (i *Idempotency) Repeating(receipt Receipt) Outcome {
	if receipt.Fingerprint != i.Fingerprint {
		return Outcome{Err: score.Invalid("Idempotency-Key", "was used before with another body or policy")}
	}
	return Outcome{Earlier: record.Unpack(receipt.Evaluations)}
}

// Accepted reports whether Redis has a receipt under this key.
func (s *Store) Accepted(ctx context.Context, idempotency *Idempotency) (bool, error) {
	found, err := s.redis.Exists(ctx, receiptKey(idempotency.Shard(), idempotency.Key[:])).Result()
	return found == 1, err
}
