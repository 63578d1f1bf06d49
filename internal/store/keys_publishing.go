package store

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
