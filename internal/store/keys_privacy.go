package store

import (
	"regexp"
	"slices"
	"strings"
)

// Keys of an evaluation shard.

func (s Shard) lastEraseKey() string { return s.key("last_erase") } // string: the token of the last write that erased
func (s Shard) unrankingKey() string { return s.key("unranking") }  // set: an erased evaluation's CompanyRef.entry, until it is off the leaderboards

// cachePausedKey is an expiring mark: no answer is cached while it is there.
const cachePausedKey = "assay:cache_paused"

// Patterns for SCAN.
const (
	everyKey    = "assay:*"
	everyAnswer = "assay:answer:*"
)

// isRebuilt reports whether a key is an evaluation shard's and follows from its records, or is copied with them.
func isRebuilt(key string) bool {
	tag, _, _ := strings.Cut(key, "}:")
	shard := Shard(slices.Index(prefixes[:Shards], tag+"}:"))
	if shard < 0 {
		return false
	}
	return strings.HasPrefix(key, shard.key("links:")) || strings.HasPrefix(key, shard.jobKey("")) || slices.Contains([]string{
		shard.pinKey(), shard.recordsKey(), shard.timelineKey(), shard.openKey(), shard.timedOutKey(), shard.companiesKey(),
		shard.namesKey(), shard.deadlinesKey(), shard.feedKey(), shard.idempotencyKey(), shard.dueKey(),
	}, key)
}

// followerKey matches the keys of any [Follower].
var followerKey = regexp.MustCompile(`^assay:\{[A-Z2-7]{26,}\}:`)
