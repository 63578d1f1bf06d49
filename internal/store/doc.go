// Package store keeps work in Redis. keys.go builds every key, and each file in lua is one atomic transition.
//
// Evaluations are spread over [record.Shards] hash tags, and a script touches one shard, so the same code runs on
// a cluster. All evaluations of one submission share a shard, which their IDs name.
//
//   - [Store.Accept] and [Store.Update] write evaluations in flight, with their events and follow-up jobs.
//     receipts.go is idempotency keys, pins.go the release that new work must use, and open.go what has yet to finish.
//     keyed.go finds those that are not yet filed by their documents and counted values.
//   - [Store.Unfiled] and [Store.Drop] hand finished ones to the database (feed.go, with cursor.go and pairing.go).
//   - A [Job] is work that must happen even if its worker dies: a body, a lease and the time at which to look again.
//   - The rest can be made again, or lost without harm: leaderboards' rows, sessions, the cache and rate limits
//     (shared.go), and statistics.
//   - connect.go, health.go, replicas.go and masters.go know the servers, and load.go fills an empty one.
package store
