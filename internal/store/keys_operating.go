package store

import (
	"strconv"
	"strings"
	"time"
)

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
