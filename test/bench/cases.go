package main

import (
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"time"

	"github.com/assay-engine/assay/admin/cases"
	"github.com/assay-engine/assay/internal/db"
)

var caseCount = flag.Int("cases", 100_000, "how many open cases the measure cases has: a multiple of 1,000")

const reviewEverything = `return { name = "default", decide = function() return "review", "every company is looked at" end }`

// caseQueue times the queue with every company in it. The filter that nothing matches is the worst: it reads them all.
func (b *bench) caseQueue() {
	const times, password = 100, "the password of the bench"
	b.with(b.startAssay(), func(s *server) {
		s.deploy(reviewEverything)
		var last db.Page[cases.Case]
		took := timed(func() {
			s.load(b.batches(*caseCount))
			s.drain()
			s.call("GET /cases?order=-opened_at&limit=1", nil, &last)
		})
		if last.Items[0].ID != *caseCount {
			panic(fmt.Sprintf("%d cases were opened, and not %d", last.Items[0].ID, *caseCount))
		}
		report(fmt.Sprintf("scoring %d companies and opening their cases", *caseCount), "%.1f s", took.Seconds())

		for _, line := range []string{
			"GET /cases?status=open", "GET /cases?status=open&order=trust_score",
			"GET /cases?status=open&flagged_by=jurisdiction", "GET /cases?status=open&country=AQ",
			"GET /cases?status=open&country=AQ&order=trust_score", "GET /cases/1", "POST /cases/next",
		} {
			report(line, "%s", milliseconds(median(times, func(int) time.Duration {
				return timed(func() { s.call(line, nil, nil) })
			})))
		}

		s.call("PATCH /admin/users/admin", []byte(`{"password":"`+password+`"}`), nil)
		browser := &http.Client{Jar: must(cookiejar.New(nil))}
		readPage(browser.PostForm(s.URL+"/console/sign-in", url.Values{"name": {"admin"}, "password": {password}}))
		for _, path := range []string{"/console/cases", "/console/cases?order=trust_score", "/console/cases/1"} {
			report("GET "+path, "%s", milliseconds(median(times, func(int) time.Duration {
				return timed(func() { readPage(browser.Get(s.URL + path)) })
			})))
		}
	})
}

func readPage(response *http.Response, err error) {
	check(err)
	defer response.Body.Close()
	must(io.Copy(io.Discard, response.Body))
	if response.StatusCode != http.StatusOK || response.Request.URL.Path == "/console/sign-in" {
		panic(fmt.Sprintf("%s answers %s", response.Request.URL, response.Status))
	}
}
