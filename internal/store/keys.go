package store

import (
	"strconv"
	"strings"
	"time"

	"github.com/assay-engine/assay/internal/record"
)

// Control is the shard of the jobs that are not about evaluations, and of what describes this Redis.
const Control record.Shard = record.Shards

var prefixes = func() (prefixes [record.Shards + 1]string) {
	for shard := range record.Shards {
		prefixes[shard] = "assay:{" + strconv.Itoa(shard) + "}:"
	}
	prefixes[Control] = "assay:{control}:"
	return prefixes
}()

func keyIn(s record.Shard, name string) string { return prefixes[s] + name }

// Keys of an evaluation shard. It holds an evaluation from its acceptance until the database has it.
// An "index" is a sorted set whose scores are all 0, read by range of its members.

func pinKey(s record.Shard) string           { return keyIn(s, "release") }        // string: the release for new work
func recordsKey(s record.Shard) string       { return keyIn(s, "records") }        // hash: ID → record
func openKey(s record.Shard) string          { return keyIn(s, "open_ids") }       // index: ID, until it finishes
func openCompaniesKey(s record.Shard) string { return keyIn(s, "open_companies") } // index: see openEntry
func deadlinesKey(s record.Shard) string     { return keyIn(s, "open_deadlines") } // sorted set: open ID by deadline
func timeoutsKey(s record.Shard) string      { return keyIn(s, "timeouts") }       // string: counts them
func feedKey(s record.Shard) string          { return keyIn(s, "unfiled") }        // stream: finished IDs, and receipts
func droppedKey(s record.Shard) string       { return keyIn(s, "dropped") }        // string: the last taken off that stream

// keyListsKey is a hash: ID → its company and keys. Followed by one of those keys, it is a set of key, ID and company.
func keyListsKey(s record.Shard) string { return keyIn(s, "keyed:") }

// receiptKey is a string: the fingerprint and the IDs under an idempotency key. It expires soon after it is filed.
func receiptKey(s record.Shard, key []byte) string { return keyIn(s, "receipt:"+string(key)) }

// acceptedKey is an expiring mark of a submission that has no idempotency key, by its first ID.
func acceptedKey(s record.Shard, first record.ID) string { return keyIn(s, "accepted:"+raw(first)) }

// Keys of any shard.

// dueKey is a sorted set: job by the time to look at it again.
func dueKey(s record.Shard) string { return keyIn(s, "due") }

// jobKey is a hash: body, joined, task, holder and attempts.
func jobKey(s record.Shard, id string) string { return keyIn(s, "job:"+id) }

// Keys of the control shard.

func formatKey() string     { return keyIn(Control, "format") }     // string
func deploymentKey() string { return keyIn(Control, "deployment") } // string: the id that the database has too

// Keys of a leaderboard, which has a hash tag of its own.

func (r Ranking) key(name string) string { return "assay:board:{" + r.board + "}:" + name }

func (r Ranking) checkpointKey() string { return r.key("checkpoint") } // hash: checkpoint, revision
func (r Ranking) ranksKey() string      { return r.key("ranks") }      // sorted set: entry by score
func (r Ranking) entriesKey() string    { return r.key("entries") }    // hash: company → entry

// Keys of the statistics. They are derived, so losing them loses no decision.

const statisticsPrefix = "assay:{statistics}:"

func totalsKey() string     { return statisticsPrefix + "totals" }     // hash: counter → count
func processesKey() string  { return statisticsPrefix + "processes" }  // hash: process → JSON
func heartbeatsKey() string { return statisticsPrefix + "heartbeats" } // sorted set: process by when it counts as dead

// runCountsKey is a hash: version and counter → count.
func runCountsKey(name string) string { return statisticsPrefix + "algorithm:" + name }

// reportedKey is an expiring string: the number of a process's last report.
func reportedKey(process string) string { return statisticsPrefix + "reported:" + process }

// hourKey is an expiring hash: minute and counter → count.
func hourKey(t time.Time) string {
	return statisticsPrefix + "hour:" + strconv.FormatInt(t.Unix()/3600, 10)
}

// awaitedKey is an expiring mark in the slot of another key: see commit.
func awaitedKey(beside string) string {
	tag, _, _ := strings.Cut(beside, "}")
	return tag + "}:awaited"
}

// bookingsKey is an expiring hash: see book.lua. All share a slot, so that a submission books its sources at once.
func bookingsKey(source string) string { return "assay:{bookings}:" + source }

// Expiring keys, each in a slot of its own.

func answerKey(source, hash string) string        { return "assay:answer:" + source + ":" + hash }
func questionKey(source, hash string) string      { return "assay:question:" + source + ":" + hash }
func markKey(name string) string                  { return "assay:mark:" + name }
func bucketKey(name string) string                { return "assay:bucket:" + name }
func tokenKey(kind TokenKind, hash string) string { return "assay:" + string(kind) + ":" + hash } // string: a Token

// cachePausedKey is an expiring mark: no answer is cached while it is there.
const cachePausedKey = "assay:cache_paused"

// TasksChannel tells idle workers that a task has been sent.
const TasksChannel = "assay:tasks"

// TrafficChannel tells every process how many live submissions another has had.
const TrafficChannel = "assay:traffic"

// everyAnswer is a pattern for SCAN.
const everyAnswer = "assay:answer:*"
