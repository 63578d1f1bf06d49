package main

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"time"

	"github.com/assay-engine/assay/engine/score"
)

type backtest struct {
	ID       string       `json:"id"`
	Status   score.Status `json:"status"`
	Examined int          `json:"examined"`
	Flipped  int          `json:"flipped"`
}

// backtest tries a stricter revenue algorithm on all that is stored.
func (s *server) backtest() (result backtest) {
	revenue := workloadAlgorithms()[4]
	s.call("POST "+s.upload(strings.Replace(revenue, "2000000", "1500000", 1))+"/backtests", nil, &result)
	until(50*time.Millisecond, func() bool {
		s.call("GET /admin/backtests/"+result.ID, nil, &result)
		return result.Status.Finished()
	})
	return result
}

func (b *bench) whileBusy() {
	for _, connections := range []int{4, 64} {
		b.with(b.startAssay(), func(s *server) {
			normal := b.wrkWaiting(s, connections, loadTime)
			report(fmt.Sprintf("?wait, %d connections", connections), "%s", normal)
			for _, other := range []struct {
				name string
				work func()
			}{
				{"backtests", func() { s.backtest() }},
				{"a bulk load", func() { s.load(b.batches(10_000)) }},
			} {
				busy := b.wrkBeside(s, connections, other.work)
				report("  during "+other.name, "%s: %.1f× the p99", busy, ratio(busy.p99, normal.p99))
			}
		})
	}
}

// wrkBeside repeats other work for as long as wrk runs.
func (b *bench) wrkBeside(s *server, connections int, work func()) traffic {
	var repeating sync.WaitGroup
	defer repeating.Wait()
	end := time.Now().Add(loadTime)
	repeating.Go(func() {
		for time.Now().Before(end) {
			work()
		}
	})
	return b.wrkWaiting(s, connections, loadTime)
}

func (b *bench) withSlowSource() {
	service := httptest.NewServer(
		http.HandlerFunc(func(http.ResponseWriter, *http.Request) { time.Sleep(200 * time.Millisecond) }),
	)
	defer service.Close()
	hanging := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	defer hanging.Close()
	b.with(b.startAssay(), func(s *server) {
		for name, url := range map[string]string{"slow": service.URL, "hanging": hanging.URL} {
			s.call("PUT /admin/sources/"+name, fmt.Appendf(nil, `{"kind":"http","base_url":%q}`, url), nil)
			s.deploy(fmt.Sprintf(`return { name = %[1]q, should_run_for = 'company.asks == %[1]q', sources = { %[1]q },
			  generate_context = function(company, world) return world.get(%[1]q, "/{id}", { id = company.national_id }) end,
			  evaluate_context = function() return "positive" end }`, name))
		}
		asking := func(source string, from int) (companies [][]byte) {
			for company := range b.distinct(from, from+1000) {
				companies = append(companies, fmt.Appendf(nil, `{"asks":%q,%s`, source, company[1:]))
			}
			return companies
		}
		timeSlow := func(from int) float64 {
			var evaluations []score.Evaluation
			took := timed(func() { s.call("POST /score_evaluations?wait=1m", listOf(asking("slow", from)...), &evaluations) })
			for _, evaluation := range evaluations {
				if !evaluation.Complete {
					panic("an evaluation is not complete: " + evaluation.Run("slow").Explanation())
				}
			}
			return took.Seconds()
		}
		report("1,000 evaluations, a source that takes 200 ms", "%.2f s", timeSlow(0))
		s.call("POST /score_evaluations", listOf(asking("hanging", 1000)...), nil)
		report("the same, while 1,000 wait on one that hangs", "%.2f s", timeSlow(2000))
	})
}

func (s *server) timeScoring(company func(i int) []byte) time.Duration {
	return median(200, func(i int) time.Duration {
		body := listOf(company(i))
		return timed(func() { s.call("POST /score_evaluations?wait=5s", body, nil) })
	})
}

func (b *bench) wide() {
	b.with(b.startAssay(), func(s *server) {
		for _, count := range []int{10, 100, 1000, 10_000} {
			var members [][]byte
			for i := range count {
				members = append(members,
					fmt.Appendf(nil, `{"name":"Member %d","document":"%011d","share":0.01,"country":"GB"}`, i, i))
			}
			before, _, _ := bytes.Cut(b.companies[0], []byte(`"members":`))
			company := fmt.Appendf(nil, `%s"members":%s,"filings":[]}`, before, listOf(members...))
			report(fmt.Sprintf("?wait, a company with %d members", count), "median %s",
				milliseconds(s.timeScoring(func(int) []byte { return company })))
		}
		active := 5
		for _, count := range []int{5, 20, 200} {
			for ; active < count; active++ {
				s.deploy(strings.Replace(workloadAlgorithms()[active%5], `name = "`, fmt.Sprintf(`name = "copy%d_`, active), 1))
			}
			report(fmt.Sprintf("?wait, %d algorithms", count), "median %s",
				milliseconds(s.timeScoring(func(i int) []byte { return b.companies[i] })))
		}
	})
}
