package store

import (
	"encoding/hex"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Shards is part of the stored format: an evaluation's ID names its shard.
const Shards = 16

// Shard is a hash tag. Those below [Shards] hold evaluations.
type Shard int

// Control is the shard of all that admins change, and of the jobs that are not about evaluations.
const Control Shard = Shards

var prefixes = func() (prefixes [Shards + 1]string) {
	for shard := range Shards {
		prefixes[shard] = "assay:{" + strconv.Itoa(shard) + "}:"
	}
	prefixes[Control] = "assay:{control}:"
	return prefixes
}()

func (s Shard) key(name string) string { return prefixes[s] + name }

// Keys of an evaluation shard. An "index" is a sorted set whose scores are all 0, read by range of its members.

func (s Shard) pinKey() string         { return s.key("release") }     // string: the release that new work must use
func (s Shard) recordsKey() string     { return s.key("evaluations") } // hash: ID → record
func (s Shard) timelineKey() string    { return s.key("timeline") }    // index: ID
func (s Shard) openKey() string        { return s.key("open") }        // index: ID, until it finishes
func (s Shard) timedOutKey() string    { return s.key("timed_out") }   // index: ID
func (s Shard) companiesKey() string   { return s.key("companies") }   // index: see CompanyRef.entry
func (s Shard) namesKey() string       { return s.key("names") }       // index: see nameEntry
func (s Shard) deadlinesKey() string   { return s.key("deadlines") }   // sorted set: open ID by deadline
func (s Shard) feedKey() string        { return s.key("feed") }        // stream: IDs as they finish
func (s Shard) idempotencyKey() string { return s.key("idempotency") } // hash: key → fingerprint and IDs
func (s Shard) lastEraseKey() string   { return s.key("last_erase") }  // string: the token of the last write that erased
func (s Shard) unrankingKey() string   { return s.key("unranking") }   // set: an erased evaluation's CompanyRef.entry, until it is off the leaderboards

// linksKey is an index of document and company. It is split 4,096 ways so that each part stays small enough
// for Redis's compact encoding, which takes a quarter of the memory.
func (s Shard) linksKey(document documentRef) string {
	var digits [4]byte
	hex.Encode(digits[:], document[:2])
	return prefixes[s] + "links:" + string(digits[:3])
}

// Keys of any shard.

func (s Shard) dueKey() string          { return s.key("due") }       // sorted set: job by the time to look at it again
func (s Shard) jobKey(id string) string { return s.key("job:" + id) } // hash: body, joined, task, holder, attempts

// Keys of the control shard.

func formatKey() string                { return Control.key("format") }          // string
func revisionKey() string              { return Control.key("revision") }        // string: counts changes
func changeKey(token string) string    { return Control.key("change:" + token) } // expiring mark of a change just made
func auditKey() string                 { return Control.key("audit") }           // list of entries
func auditHeadKey() string             { return Control.key("audit_head") }      // string: the last entry's number and hash
func tableKey(name string) string      { return Control.key("table:" + name) }   // hash: row id → JSON
func tableOrderKey(name string) string { return Control.key("order:" + name) }   // index: row id

// changesKey is a list of the evaluations in which a backtest found one kind of change: see Changed.entry.
func changesKey(backtest, kind string) string { return Control.key("changes:" + backtest + ":" + kind) }

// Follower is a leaderboard or a webhook: something that follows the feed, and has a hash tag of its own.
// It is random, so one that takes the name of a deleted one inherits nothing.
type Follower string

func (f Follower) key(name string) string { return "assay:{" + string(f) + "}:" + name }

func (f Follower) progressKey() string { return f.key("progress") } // hash: see Progress

// Keys of a leaderboard.

func (f Follower) ranksKey() string { return f.key("ranks") } // sorted set: row by score; see rowOf
func (f Follower) rowsKey() string  { return f.key("rows") }  // hash: company → its row, or an ID that took the row away

// Keys of a webhook.

func (f Follower) pendingKey() string   { return f.key("pending") }   // sorted set: ID by the time of its retry; 0 if untried
func (f Follower) failuresKey() string  { return f.key("failures") }  // hash: pending ID → Delivery, once it has failed
func (f Follower) abandonedKey() string { return f.key("abandoned") } // index: ID
func (f Follower) attemptsKey() string  { return f.key("attempts") }  // index: time, ID and Attempt

func (f Follower) dataKeys() []string {
	return []string{f.ranksKey(), f.rowsKey(), f.pendingKey(), f.failuresKey(), f.abandonedKey(), f.attemptsKey()}
}

// Keys of the statistics. They are derived, so losing them loses no decision.

const statisticsPrefix = "assay:{statistics}:"

func totalsKey() string                 { return statisticsPrefix + "totals" }              // hash: counter → count
func runCountsKey(name string) string   { return statisticsPrefix + "algorithm:" + name }   // hash: version and counter → count
func processesKey() string              { return statisticsPrefix + "processes" }           // hash: process → JSON
func heartbeatsKey() string             { return statisticsPrefix + "heartbeats" }          // sorted set: process by when it is taken for dead
func reportedKey(process string) string { return statisticsPrefix + "reported:" + process } // expiring: the number of its last report

// hourKey is an expiring hash: minute and counter → count.
func hourKey(t time.Time) string {
	return statisticsPrefix + "hour:" + strconv.FormatInt(t.Unix()/3600, 10)
}

// awaitedKey is an expiring mark in the slot of another key: see commit.
func awaitedKey(beside string) string {
	tag, _, _ := strings.Cut(beside, "}")
	return tag + "}:awaited"
}

// Expiring keys, each in a slot of its own.

func answerKey(source, hash string) string      { return "assay:answer:" + source + ":" + hash }
func questionKey(source, hash string) string    { return "assay:question:" + source + ":" + hash }
func bucketKey(name string) string              { return "assay:bucket:" + name }
func passKey(kind PassKind, hash string) string { return "assay:" + string(kind) + ":" + hash } // string: a Pass

// cachePausedKey is an expiring mark: no answer is cached while it is there.
const cachePausedKey = "assay:cache_paused"

// TasksChannel tells idle workers that a task has been sent.
const TasksChannel = "assay:tasks"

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
