package store

import (
	"context"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"
)

// These methods are source.Shared: the cache and the rate limits that all workers have in common.

// CachedAnswer gives a source's answer to the request with this hash, while it lives.
func (s *Store) CachedAnswer(ctx context.Context, source, hash string) ([]byte, bool, error) {
	answer, err := s.redis.Get(ctx, answerKey(source, hash)).Bytes()
	if errors.Is(err, redis.Nil) {
		return nil, false, nil
	}
	return answer, err == nil, err
}

// CacheAnswer keeps an answer for its time to live, unless [Store.DropAnswers] has paused the cache.
func (s *Store) CacheAnswer(ctx context.Context, source, hash string, answer []byte, ttl time.Duration) error {
	if paused, err := s.redis.Exists(ctx, cachePausedKey).Result(); err != nil || paused == 1 {
		return err
	}
	return s.redis.Set(ctx, answerKey(source, hash), answer, ttl).Err()
}

// DropAnswers empties the cache, and keeps it empty for longer than a call that is under way can take.
func (s *Store) DropAnswers(ctx context.Context, longestCall time.Duration) error {
	if err := s.redis.Set(ctx, cachePausedKey, "", longestCall+time.Second).Err(); err != nil {
		return err
	}
	return s.EachKey(ctx, everyAnswer, func(keys []string) error {
		pipe := s.redis.Pipeline()
		for _, key := range keys {
			pipe.Unlink(ctx, key)
		}
		_, err := pipe.Exec(ctx)
		return err
	})
}

// ClaimQuestion reports whether the caller is the one who is to ask.
func (s *Store) ClaimQuestion(ctx context.Context, source, hash string, ttl time.Duration) (bool, error) {
	return s.redis.SetNX(ctx, questionKey(source, hash), "", ttl).Result()
}

// ReleaseQuestion lets the next worker ask.
func (s *Store) ReleaseQuestion(ctx context.Context, source, hash string) error {
	return s.redis.Del(ctx, questionKey(source, hash)).Err()
}

var takeTokenScript = script("take_token")

// TakeToken takes one token from a bucket and gives 0, or takes none and gives the time until one is free.
func (s *Store) TakeToken(ctx context.Context, bucket string, perSecond float64, burst int) (time.Duration, error) {
	wait, err := takeTokenScript.Run(ctx, s.redis, []string{bucketKey(bucket)}, perSecond, burst).Int64()
	return time.Duration(wait) * time.Millisecond, err
}

// BucketFullIn gives how long a bucket needs to fill, which is when its key lapses.
func (s *Store) BucketFullIn(ctx context.Context, bucket string) (time.Duration, error) {
	left, err := s.redis.PTTL(ctx, bucketKey(bucket)).Result()
	return max(0, left), err
}

var returnTokenScript = script("return_token")

// ReturnToken undoes a [Store.TakeToken] that took one.
func (s *Store) ReturnToken(ctx context.Context, bucket string, perSecond float64) error {
	return returnTokenScript.Run(ctx, s.redis, []string{bucketKey(bucket)}, perSecond).Err()
}

var markScript = script("mark")

// Mark never shortens a mark.
func (s *Store) Mark(ctx context.Context, name string, ttl time.Duration) error {
	return markScript.Run(ctx, s.redis, []string{markKey(name)}, ttl.Milliseconds()+1).Err()
}

// MarksLeft gives 0 for a mark that has lapsed.
func (s *Store) MarksLeft(ctx context.Context, names ...string) ([]time.Duration, error) {
	pipe, replies := s.redis.Pipeline(), make([]*redis.DurationCmd, len(names))
	for i, name := range names {
		replies[i] = pipe.PTTL(ctx, markKey(name))
	}
	_, err := pipe.Exec(ctx)
	left := make([]time.Duration, len(names))
	for i, reply := range replies {
		left[i] = max(0, reply.Val())
	}
	return left, err
}
