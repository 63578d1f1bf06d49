package store

import (
	"encoding/hex"
	"strconv"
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

// linksKey is an index of document and company. It is split 4,096 ways so that each part stays small enough
// for Redis's compact encoding, which takes a quarter of the memory.
func (s Shard) linksKey(document documentRef) string {
	return prefixes[s] + "links:" + hex.EncodeToString(document[:2])[:3]
}

// Keys of any shard.

func (s Shard) dueKey() string          { return s.key("due") }       // sorted set: job by the time to look at it again
func (s Shard) jobKey(id string) string { return s.key("job:" + id) } // hash: body, task, holder, attempts

// Keys of the control shard.

func formatKey() string                { return Control.key("format") }          // string
func revisionKey() string              { return Control.key("revision") }        // string: counts changes
func changeKey(token string) string    { return Control.key("change:" + token) } // expiring mark of a change just made
func auditKey() string                 { return Control.key("audit") }           // list of entries
func auditHeadKey() string             { return Control.key("audit_head") }      // string: the last entry's number and hash
func tableKey(name string) string      { return Control.key("table:" + name) }   // hash: row id → JSON
func tableOrderKey(name string) string { return Control.key("order:" + name) }   // index: row id

// Expiring keys, each in a slot of its own.

func answerKey(source, hash string) string   { return "assay:answer:" + source + ":" + hash }
func questionKey(source, hash string) string { return "assay:question:" + source + ":" + hash }
func bucketKey(name string) string           { return "assay:bucket:" + name }
