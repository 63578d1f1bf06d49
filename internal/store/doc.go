// Package store keeps everything in Redis. keys.go builds every key, and each file in lua is one atomic transition.
//
// Evaluations are spread over [Shards] hash tags, and a script touches one shard, so the same code runs on a cluster.
// All evaluations of one submission share a shard, which their [ID] names.
//
//   - [Store.Accept] and [Store.Update] write evaluations with their indexes, events and follow-up jobs.
//     [Store.Records], [Store.List], [Store.Latest] and [Store.Events] read them. A [Record] is laid out in layout.go.
//   - A [Job] is work that must happen even if its worker dies: a body, a lease and the time at which to look again.
//   - What admins change lives in one more shard, as typed [Table]s. [Store.Change] writes any of them
//     together with an entry of the audit log.
package store
