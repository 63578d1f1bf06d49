package source

import (
	"container/list"
	"context"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	localCacheBytes = 64 << 20
	entryOverhead   = 320 // the key, and the entry's place in the map and the list
)

// Local is [Shared] within one process. When its cache is full, the oldest answers go.
type Local struct {
	mu      sync.Mutex
	answers map[questionKey]*list.Element
	byAge   list.List // of localAnswer
	size    int
	claims  map[questionKey]time.Time
	buckets map[string]*rate.Limiter
	marks   map[string]time.Time
}

type questionKey struct{ source, hash string }

type localAnswer struct {
	key     questionKey
	answer  []byte
	expires time.Time
}

// NewLocal makes an empty one.
func NewLocal() *Local {
	return &Local{
		answers: map[questionKey]*list.Element{}, claims: map[questionKey]time.Time{}, buckets: map[string]*rate.Limiter{},
		marks: map[string]time.Time{},
	}
}

// CachedAnswer gives an answer while it lives.
func (l *Local) CachedAnswer(_ context.Context, source, hash string) ([]byte, bool, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if element, ok := l.answers[questionKey{source, hash}]; ok {
		if entry := element.Value.(localAnswer); time.Now().Before(entry.expires) {
			return entry.answer, true, nil
		}
	}
	return nil, false, nil
}

// CacheAnswer keeps the answer, whose bytes must not change afterwards.
func (l *Local) CacheAnswer(_ context.Context, source, hash string, answer []byte, ttl time.Duration) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	key := questionKey{source, hash}
	if old, ok := l.answers[key]; ok {
		l.drop(old)
	}
	l.answers[key] = l.byAge.PushBack(localAnswer{key, answer, time.Now().Add(ttl)})
	l.size += cap(answer) + entryOverhead
	for l.size > localCacheBytes {
		l.drop(l.byAge.Front())
	}
	return nil
}

func (l *Local) drop(element *list.Element) {
	entry := l.byAge.Remove(element).(localAnswer)
	delete(l.answers, entry.key)
	l.size -= cap(entry.answer) + entryOverhead
}

// ClaimQuestion succeeds unless an earlier claim still holds.
func (l *Local) ClaimQuestion(_ context.Context, source, hash string, ttl time.Duration) (bool, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	key, now := questionKey{source, hash}, time.Now()
	if now.Before(l.claims[key]) {
		return false, nil
	}
	l.claims[key] = now.Add(ttl)
	return true, nil
}

// ReleaseQuestion ends a claim.
func (l *Local) ReleaseQuestion(_ context.Context, source, hash string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.claims, questionKey{source, hash})
	return nil
}

// TakeToken takes from a bucket that starts full.
func (l *Local) TakeToken(_ context.Context, bucket string, perSecond float64, burst int) (time.Duration, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	limiter, now := l.buckets[bucket], time.Now()
	if limiter == nil {
		limiter = rate.NewLimiter(rate.Limit(perSecond), burst)
		l.buckets[bucket] = limiter
	}
	limiter.SetLimitAt(now, rate.Limit(perSecond))
	limiter.SetBurstAt(now, burst)
	reservation := limiter.ReserveN(now, 1)
	wait := reservation.DelayFrom(now)
	if wait > 0 {
		reservation.CancelAt(now)
	}
	return wait, nil
}

// BucketFullIn goes by the limit under which a token was last taken.
func (l *Local) BucketFullIn(_ context.Context, bucket string) (time.Duration, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	limiter := l.buckets[bucket]
	if limiter == nil {
		return 0, nil
	}
	missing := float64(limiter.Burst()) - limiter.Tokens()
	return time.Duration(missing / float64(limiter.Limit()) * float64(time.Second)), nil
}

// Mark never shortens a mark.
func (l *Local) Mark(_ context.Context, name string, ttl time.Duration) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if lapses := time.Now().Add(ttl); lapses.After(l.marks[name]) {
		l.marks[name] = lapses
	}
	return nil
}

// MarksLeft gives 0 for a mark that has lapsed.
func (l *Local) MarksLeft(_ context.Context, names ...string) ([]time.Duration, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	left := make([]time.Duration, len(names))
	for i, name := range names {
		left[i] = max(0, time.Until(l.marks[name]))
	}
	return left, nil
}
