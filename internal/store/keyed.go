package store

import (
	"context"
	"slices"
	"sync"

	"github.com/redis/go-redis/v9"

	"github.com/assay-engine/assay/internal/record"
)

// This file is the index of unfiled work, by which evaluations see each other before the database has them.
// It is written with an evaluation and dropped with it, and is empty while no live algorithm uses links or counts.
//
// Each evaluation has a list of its company and its keys, and is in a set for each key, so that one command to a shard
// finds the holders of many. A set costs a command, and a write must be short. So a long list is cut by the zero key:
// what follows has no sets, and every reader searches it.

// Keys is what an evaluation is to be found by.
type Keys struct {
	Company record.CompanyRef
	Keys    []record.Key
}

// These bound the sets that one evaluation joins. It may join the more, the fewer are written with it.
const (
	fewestSets   = 16
	mostSets     = 256
	setsPerWrite = 10_000
)

var overflow record.Key

// list is empty if there are no keys.
func (k Keys) list(writtenWith int) []byte {
	if len(k.Keys) == 0 {
		return nil
	}
	sets := min(max(setsPerWrite/writtenWith, fewestSets), mostSets)
	list := append(make([]byte, 0, len(k.Company)+(len(k.Keys)+1)*len(overflow)), k.Company[:]...)
	for i, key := range k.Keys {
		if i == sets {
			list = append(list, overflow[:]...)
		}
		list = append(list, key[:]...)
	}
	return list
}

var addKeysScript = script("keyed", "add_keys")

// AddKeys indexes evaluations that were accepted without some of their keys. It skips any that have left Redis.
func (s *Store) AddKeys(ctx context.Context, keys map[record.ID]Keys) error {
	var ids []record.ID
	for id := range keys {
		if len(keys[id].Keys) > 0 {
			ids = append(ids, id)
		}
	}
	for shard, ids := range record.ByShard(ids) {
		in := invocation{keys: []string{recordsKey(shard), keyListsKey(shard)}, args: []any{len(ids)}}
		for _, id := range ids {
			in.arg(raw(id), keys[id].list(len(ids)))
		}
		if err := s.commit(ctx, addKeysScript, in).Err(); err != nil {
			return err
		}
	}
	return nil
}

// KeyReader finds unfiled evaluations by their keys. It is safe for concurrent use.
// It keeps the long lists that it has read, so make a new one after [Store.AddKeys].
type KeyReader struct {
	store *Store

	mu   sync.Mutex
	long map[record.ID][]record.Key // the sorted keys that have no sets; replaced, and never changed
}

// NewKeyReader makes one that has read nothing.
func (s *Store) NewKeyReader() *KeyReader { return &KeyReader{store: s} }

// Holders gives the evaluations in Redis that have any of the keys, in no particular order.
func (r *KeyReader) Holders(ctx context.Context, keys []record.Key) (holders []record.Keyed, err error) {
	const keysAtOnce = 1024
	empty, err := r.emptyShards(ctx, len(keys))
	if err != nil {
		return nil, err
	}
	var long []record.Keyed
	for some := range slices.Chunk(slices.Concat([]record.Key{overflow}, keys), keysAtOnce) {
		replies, err := eachShard(ctx, r.store, func(pipe redis.Pipeliner, shard record.Shard) *redis.StringSliceCmd {
			if empty[shard] {
				return redis.NewStringSliceCmd(ctx)
			}
			lists, sets := keyListsKey(shard), make([]string, len(some))
			for i, key := range some {
				sets[i] = lists + string(key[:])
			}
			return pipe.SUnion(ctx, sets...)
		})
		if err != nil {
			return nil, err
		}
		for _, reply := range replies {
			for _, member := range reply.Val() {
				if holder := keyedOf(member); holder.Key == overflow {
					long = append(long, holder)
				} else {
					holders = append(holders, holder)
				}
			}
		}
	}
	rest, err := r.readLong(ctx, long)
	if err != nil {
		return nil, err
	}
	for _, holder := range long {
		for _, holder.Key = range keys {
			if _, found := slices.BinarySearchFunc(rest[holder.ID], holder.Key, record.Key.Compare); found {
				holders = append(holders, holder)
			}
		}
	}
	return holders, nil
}

// emptyShards spends a round trip, if there are enough keys for that to pay: most shards have no unfiled work.
func (r *KeyReader) emptyShards(ctx context.Context, keys int) (empty [record.Shards]bool, err error) {
	const worthAsking = 16
	if keys < worthAsking {
		return empty, nil
	}
	replies, err := eachShard(ctx, r.store, func(pipe redis.Pipeliner, shard record.Shard) *redis.IntCmd {
		return pipe.Exists(ctx, keyListsKey(shard))
	})
	for shard, reply := range replies {
		empty[shard] = reply.Val() == 0
	}
	return empty, err
}

func keyedOf(member string) (keyed record.Keyed) {
	member = member[copy(keyed.Key[:], member):]
	member = member[copy(keyed.ID[:], member):]
	copy(keyed.Company[:], member)
	return keyed
}

// readLong gives what follows the zero key in the lists of some evaluations, and forgets all others.
func (r *KeyReader) readLong(ctx context.Context, long []record.Keyed) (map[record.ID][]record.Key, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(long) == 0 {
		r.long = nil
		return nil, nil
	}
	rest, unread := make(map[record.ID][]record.Key, len(long)), map[record.ID]*redis.SliceCmd{}
	pipe := r.store.redis.Pipeline()
	for _, holder := range long {
		if rest[holder.ID] = r.long[holder.ID]; rest[holder.ID] == nil {
			unread[holder.ID] = pipe.HMGet(ctx, keyListsKey(holder.ID.Shard()), raw(holder.ID))
		}
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, err
	}
	for id, reply := range unread {
		rest[id] = afterOverflow([]byte(valueOf(reply)))
	}
	r.long = rest
	return rest, nil
}

func afterOverflow(list []byte) []record.Key {
	var keys []record.Key
	for key := range slices.Chunk(list[min(len(list), len(record.CompanyRef{})):], len(overflow)) {
		keys = append(keys, record.Key(key))
	}
	keys = keys[slices.Index(keys, overflow)+1:]
	slices.SortFunc(keys, record.Key.Compare)
	return keys
}
