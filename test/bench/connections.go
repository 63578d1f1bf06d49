package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/scripts"
)

var (
	connectedCount = flag.Int("connected", 1_000_000, "how many companies are stored in the measure connections")
	ringSize       = flag.Int("ring", 1000, "how many companies share the 60 directors of the measure ring")
)

// These two versions differ only in the look-ups. A company that is merely stored selects neither.
const (
	looksUp = `return { name = "looks_up", should_run_for = "company.ask == true", links = true, counts = { "email", "phone" },
	  generate_context = function(company, world)
	    return { #world.links().companies, world.count("email", "24h").companies, world.count("phone", "24h").companies }
	  end,
	  evaluate_context = function(context) return 0, table.concat(context, " ") end }`
	looksAtNothing = `return { name = "looks_up", should_run_for = "company.ask == true",
	  generate_context = function(company, world) return { 0, 0, 0 } end,
	  evaluate_context = function(context) return 0, table.concat(context, " ") end }`
)

// withTwin is a company with four members. The first, and the email, are also those of the one whose number is twin.
func withTwin(number, twin int, ask bool) []byte {
	return fmt.Appendf(nil, `{"name":"Applicant %[1]d","national_id":"%[1]d","country":"GB","ask":%[3]v,`+
		`"email":"%[2]d@example.com","phone":"+44 %[1]d","members":[{"name":"A","document":"A%[2]d"},`+
		`{"name":"B","document":"B%[1]d"},{"name":"C","document":"C%[1]d"},{"name":"D","document":"D%[1]d"}]}`,
		number, twin, ask)
}

// connections is what links and two counts add to an evaluation. Each that is timed has one stored neighbour.
func (b *bench) connections() {
	const size = 1000
	stored := *connectedCount
	singles, queued := min(1000, stored/4), min(20_000, stored/2)
	lists := func(from, count int, company func(int) []byte) func(func([]byte) bool) {
		return func(yield func([]byte) bool) {
			for end := from + count; from < end; from += size {
				var companies [][]byte
				for number := from; number < min(from+size, end); number++ {
					companies = append(companies, company(number))
				}
				if !yield(listOf(companies...)) {
					return
				}
			}
		}
	}
	b.with(b.startEmpty(), func(s *server) {
		s.deploy(looksAtNothing)
		next := stored + 1
		measure := func(asking func(int) []byte, reason string) (single, cpu time.Duration) {
			single = median(singles, func(int) time.Duration {
				var made []score.Evaluation
				took := timed(func() { s.call("POST /score_evaluations?wait=5s", listOf(asking(next)), &made) })
				if next++; made[0].Runs[0].Reason != reason {
					panic("the look-ups gave " + made[0].Runs[0].Explanation())
				}
				return took
			})
			s.drain()
			before := s.cpuWithRedis()
			s.load(lists(next, queued, asking))
			s.drain()
			next += queued
			return single, (s.cpuWithRedis() - before) / time.Duration(queued)
		}
		// Measured first, since the fields are indexed from the upload on. What it costs does not depend on what is stored.
		plainSingle, plainCPU := measure(func(number int) []byte { return withTwin(number, number, true) }, "0 0 0")

		s.deploy(looksUp)
		s.load(lists(1, stored, func(number int) []byte { return withTwin(number, number, false) }))
		s.drain()
		single, cpu := measure(func(number int) []byte { return withTwin(number, 1+number*7919%stored, true) }, "1 1 0")
		report(fmt.Sprintf("CPU added to a queued evaluation, at %d", stored), "%s (%s in all; server, filer and Redis)",
			milliseconds(cpu-plainCPU), milliseconds(cpu))
		report("time added to one ?wait request", "%s (%s in all, with a second write)",
			milliseconds(single-plainSingle), milliseconds(single))
	})
}

func (s *server) cpuWithRedis() time.Duration {
	redis := s.redisInfo("used_cpu_sys") + s.redisInfo("used_cpu_user")
	return cpuTime(s.process.Process.Pid) + time.Duration(redis*float64(time.Second))
}

// ring submits twice, and once more after a restart, companies that each have five of sixty directors.
func (b *bench) ring() {
	random, companies := rand.New(rand.NewPCG(1, 7)), [][]byte{}
	for number := range *ringSize {
		var members []string
		for _, director := range random.Perm(60)[:5] {
			members = append(members, fmt.Sprintf(`{"name":"Director %d","document":"D%07[1]d","share":20}`, director))
		}
		companies = append(companies, fmt.Appendf(nil,
			`{"name":"Ring Company %d","national_id":"%08[1]d","country":"GB","members":[%s]}`,
			number+1, strings.Join(members, ",")))
	}
	dataDir := must(os.MkdirTemp(b.dir, ""))
	submit := func(s *server, what string) {
		took := timed(func() { s.load(slices.Values([][]byte{listOf(companies...)})); s.drain() })
		report(what, "%.1f s, and at most %d MB", took.Seconds(), peakMegabytes(s.process.Process.Pid))
	}
	b.with(b.startOn(b.assay, dataDir), func(s *server) {
		s.deploy(string(must(scripts.Files.ReadFile("linked_companies.lua"))))
		submit(s, "submitted")
		submit(s, "submitted again")
	})
	b.with(b.startOn(b.assay, dataDir), func(s *server) {
		submit(s, "after a restart")
		var made []struct {
			Complete bool `json:"complete"`
		}
		took := timed(func() { s.call("POST /score_evaluations?wait=1m", listOf(companies...), &made) })
		report("with ?wait, whose reply has every answer", "%.1f s, and at most %d MB", took.Seconds(),
			peakMegabytes(s.process.Process.Pid))
	})
}
