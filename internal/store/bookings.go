package store

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/source"
)

// This file counts the accepted runs that have yet to ask each source with a rate limit, so that no more are accepted
// than it can answer by their deadlines. A count lapses at its deadline, so one that is left too high, as by a crash
// or a script that runs twice, only refuses a little early for a while.

// Urgency is the claim that runs have on a source.
type Urgency string

// Live runs go first. Fed ones are bulk runs whose sender can wait, and so keeps the line short.
const (
	Live Urgency = "live"
	Bulk Urgency = "bulk"
	Fed  Urgency = "fed"
)

// Booking is some runs that will ask a source.
type Booking struct {
	Source string
	Supply source.Supply
	Runs   int
	Guess  int // at the calls of one run, for as long as none have been counted
}

// Room is what a source could take when a booking was tried, in runs.
type Room struct {
	Free      int
	Most      int // if nothing else were waiting, and it were not paused
	PerSecond float64
}

var (
	bookScript   = script("book")
	unbookScript = script("unbook")
)

// Book adds all the bookings if each has room, or else none. The runs are due within the timeout.
func (s *Store) Book(
	ctx context.Context, urgency Urgency, timeout time.Duration, bookings []Booking,
) (booked bool, rooms []Room, err error) {
	in := invocation{args: []any{string(urgency), timeout.Milliseconds(), len(bookings)}}
	for _, b := range bookings {
		in.key(bookingsKey(b.Source))
		in.arg(b.Runs, b.Guess, b.Supply.PerSecond, b.Supply.Ready, b.Supply.Paused.Milliseconds())
	}
	reply, err := bookScript.Run(ctx, s.redis, in.keys, in.args...).Float64Slice()
	if err != nil {
		return false, nil, err
	}
	for room := reply[1:]; len(room) > 0; room = room[3:] {
		rooms = append(rooms, Room{Free: int(room[0]), Most: int(room[1]), PerSecond: room[2]})
	}
	return reply[0] == 1, rooms, nil
}

// Unbooking is booked runs that need the source no longer.
type Unbooking struct {
	Source string
	Bulk   bool
	Due    time.Time
	Runs   int

	// Made is true if they have ended, rather than never been accepted. Their calls then go into the estimate.
	Made  bool
	Calls int
}

// Unbook takes runs off the count.
func (s *Store) Unbook(ctx context.Context, u Unbooking) error {
	return unbookScript.Run(ctx, s.redis, []string{bookingsKey(u.Source)},
		u.Bulk, time.Until(u.Due).Milliseconds(), u.Runs, u.Made, u.Calls).Err()
}

// Deadlines gives those of the evaluations of one shard that are open, on this process's clock.
func (s *Store) Deadlines(ctx context.Context, ids []record.ID) (map[record.ID]time.Time, error) {
	var clock *redis.TimeCmd
	var scores *redis.FloatSliceCmd
	_, err := s.redis.Pipelined(ctx, func(pipe redis.Pipeliner) error {
		clock, scores = pipe.Time(ctx), pipe.ZMScore(ctx, deadlinesKey(ids[0].Shard()), rawIDs(ids)...)
		return nil
	})
	deadlines, now := map[record.ID]time.Time{}, time.Now()
	for i, due := range scores.Val() {
		if due != 0 {
			deadlines[ids[i]] = now.Add(time.UnixMilli(int64(due)).Sub(clock.Val()))
		}
	}
	return deadlines, err
}
