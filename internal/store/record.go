package store

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// raw is the ID as Redis holds it.
func raw(id record.ID) string { return string(id[:]) }

func idOf(raw string) (id record.ID) {
	copy(id[:], raw)
	return id
}

func idsOf(raws []string) []record.ID {
	ids := make([]record.ID, len(raws))
	for i, raw := range raws {
		ids[i] = idOf(raw)
	}
	return ids
}

func rawIDs(ids []record.ID) []string {
	raws := make([]string, len(ids))
	for i, id := range ids {
		raws[i] = raw(id)
	}
	return raws
}

// Records reads evaluations of any shards in one round trip. They keep their order; those that do not exist are left out.
func (s *Store) Records(ctx context.Context, ids []ID) ([]Record, error) {
	pipe := s.redis.Pipeline()
	replies := map[Shard]*redis.SliceCmd{}
	for shard, group := range ByShard(ids) {
		replies[shard] = pipe.HMGet(ctx, shard.recordsKey(), rawIDs(group)...)
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, err
	}
	records := make([]Record, 0, len(ids))
	var taken [Shards]int
	for _, id := range ids {
		if data, ok := replies[id.Shard()].Val()[taken[id.Shard()]].(string); ok {
			records = append(records, Record{ID: id, data: []byte(data)})
		}
		taken[id.Shard()]++
	}
	return records, nil
}

// Record reads one evaluation by the id that the API shows.
func (s *Store) Record(ctx context.Context, text string) (Record, error) {
	id, err := ParseID(text)
	if err != nil {
		return Record{}, err
	}
	records, err := s.Records(ctx, []ID{id})
	if err != nil {
		return Record{}, err
	}
	if len(records) == 0 {
		return Record{}, noEvaluation(text)
	}
	return records[0], nil
}

// Evaluation reads and decodes one evaluation.
func (s *Store) Evaluation(ctx context.Context, id string) (*score.Evaluation, error) {
	record, err := s.Record(ctx, id)
	if err != nil {
		return nil, err
	}
	return record.Evaluation()
}
