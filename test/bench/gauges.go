package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

const loadTime = 10 * time.Second

type traffic struct {
	requests int
	rate     float64
	p99      time.Duration
}

func (t traffic) String() string { return fmt.Sprintf("%.0f/s, p99 %s", t.rate, milliseconds(t.p99)) }

// wrk posts each company in turn, between a prefix and a suffix. A single refusal fails the run.
func (b *bench) wrk(s *server, connections int, length time.Duration, path, prefix, suffix string) traffic {
	text := output(exec.Command("wrk", "-t1", "-c"+strconv.Itoa(connections), fmt.Sprintf("-d%.0fs", length.Seconds()),
		"--timeout", "10s", "--latency",
		"-s", workload+"/post.lua", s.URL+path, "--", b.file, prefix, suffix, s.Key))
	if bytes.Contains(text, []byte("Non-2xx")) || bytes.Contains(text, []byte("Socket errors")) {
		panic(string(text))
	}
	field := func(pattern string) string { return string(regexp.MustCompile(pattern).FindSubmatch(text)[1]) }
	return traffic{
		requests: must(strconv.Atoi(field(`(\d+) requests in`))),
		rate:     must(strconv.ParseFloat(field(`Requests/sec:\s+(\S+)`), 64)),
		p99:      must(time.ParseDuration(field(`\s99%\s+(\S+)`))),
	}
}

func (b *bench) wrkWaiting(s *server, connections int, length time.Duration) traffic {
	return b.wrk(s, connections, length, "/score_evaluations?wait=5s", "[", "]")
}

func timed(work func()) time.Duration {
	started := time.Now()
	work()
	return time.Since(started)
}

func median(times int, work func(i int) time.Duration) time.Duration {
	durations := make([]time.Duration, times)
	for i := range durations {
		durations[i] = work(i)
	}
	return medianOf(durations)
}

func medianOf[T cmp.Ordered](values []T) T {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

func milliseconds(d time.Duration) string { return fmt.Sprintf("%.2f ms", d.Seconds()*1000) }

func ratio(a, b time.Duration) float64 { return float64(a) / float64(b) }

// redisURL is that of the server's own Redis, as its log gives it.
func (s *server) redisURL() string {
	return string(regexp.MustCompile(`unix://[^"]+`).Find(must(os.ReadFile(filepath.Join(s.dir, "log")))))
}

// redisInfo reads a number from its INFO.
func (s *server) redisInfo(field string) float64 {
	client := redis.NewClient(must(redis.ParseURL(s.redisURL())))
	defer client.Close()
	info := must(client.Info(ctx).Result())
	return must(strconv.ParseFloat(regexp.MustCompile(`\n` + field + `:(\S+)`).FindStringSubmatch(info)[1], 64))
}

// cpuTime is what a process has used so far, to the kernel's tick of 10 ms.
func cpuTime(pid int) time.Duration {
	_, afterName, _ := strings.Cut(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)))), ") ")
	fields := strings.Fields(afterName)
	return time.Duration(must(strconv.Atoi(fields[11]))+must(strconv.Atoi(fields[12]))) * 10 * time.Millisecond
}

// peakMegabytes is the most memory that a process has held, or 0 once it has ended.
func peakMegabytes(pid int) int {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if found := regexp.MustCompile(`VmHWM:\s+(\d+)`).FindSubmatch(status); found != nil {
		return must(strconv.Atoi(string(found[1]))) >> 10
	}
	return 0
}
