package main

import (
	"bytes"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	"github.com/assay-engine/assay/admin/monitoring"
	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/lists"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
)

var bookSize = flag.Int("book", 1_000_000, "how many companies the measure monitoring has")

const (
	bookListSize   = 10_000
	bookListChange = 200
)

// madeUpWord gives another word for each number, of the length and sound of a name.
func madeUpWord(number int) string {
	var word strings.Builder
	random := rand.New(rand.NewPCG(uint64(number), 18))
	for range 2 + random.IntN(2) {
		for _, sounds := range [...][]string{onsetSounds, nucleusSounds, codaSounds} {
			word.WriteString(strings.Trim(sounds[random.IntN(len(sounds))], "-"))
		}
	}
	return strings.ToUpper(word.String()[:1]) + word.String()[1:]
}

var (
	onsetSounds   = strings.Fields("b d f g h j k l m n p r s t v z br ch cl dr gr sh st tr")
	nucleusSounds = strings.Fields("a e i o u ai ou")
	codaSounds    = strings.Fields("- - - - l m n r s t ck nd")
)

// personName draws from 5,000 given names and 500,000 surnames, of which a few are common and most are rare.
func personName(person int) string {
	random := rand.New(rand.NewPCG(uint64(person), 4))
	skewed := func(words float64) int { return int(math.Pow(words, math.Sqrt(random.Float64()))) }
	return madeUpWord(skewed(5000)) + " " + madeUpWord(5000+skewed(500_000))
}

// customer is one of the workload's companies, with a name of its own and four members.
func (b *bench) customer(number int) []byte {
	text := slices.Collect(b.distinct(number, number+1))[0]
	_, rest, _ := bytes.Cut(text, []byte(`","national_id"`))
	middle, rest, _ := bytes.Cut(rest, []byte(`"members":[`))
	_, end, _ := bytes.Cut(rest, []byte(`]`))
	company := fmt.Appendf(nil, `{"name":"%s Trading Ltd","national_id"%s"members":[`, madeUpWord(1_000_000+number), middle)
	for person := 4 * number; person < 4*number+4; person++ {
		company = fmt.Appendf(company,
			`{"name":%q,"document":"%011d","birth_date":"19%d-0%d-1%d","share":25,"country":"GB"},`,
			personName(person), person, 40+person%60, 1+person%9, person%7)
	}
	return append(append(company[:len(company)-1], ']'), end...)
}

func listed(person int) lists.Entry {
	return lists.Entry{ID: fmt.Sprint(person), Name: personName(person), Kind: lists.Person}
}

func strangers() (entries []lists.Entry) {
	for i := range bookListSize {
		entries = append(entries, listed(-1-i))
	}
	return entries
}

// fillBook is [bench.fill] with the server's own scripts and list.
func (b *bench) fillBook(dataDir string) {
	const batchSize = 2000
	debug.SetGCPercent(400)
	database := must(db.Open(ctx, "sqlite:"+filepath.Join(dataDir, "database", "assay.db")))
	defer database.Close()
	live := must(catalog.CurrentRelease(ctx, database))
	var scripts []*engine.Algorithm
	for name, version := range live.Algorithms {
		stored := must(catalog.GetVersion(ctx, database, name, version))
		scripts = append(scripts, must(engine.Compile(stored.Source, version)))
	}
	release := engine.NewRelease(scripts, map[string]engine.List{"sanctions": {List: lists.New(strangers()), Version: 1}})
	release.Number = live.Number
	_, cursor, err := history.Position(ctx, database)
	check(err)
	for from := 0; from < *bookSize; from += batchSize {
		batch := &store.Batch{Events: make([]store.Event, min(batchSize, *bookSize-from))}
		var scoring errgroup.Group
		scoring.SetLimit(runtime.GOMAXPROCS(0))
		shard := record.Shard(from / batchSize % record.Shards)
		for i := range batch.Events {
			id := record.NewID(shard)
			at := store.StreamID{Time: uint64(id.Time().UnixMilli()), Sequence: uint64(i)}
			cursor[shard] = at
			scoring.Go(func() error {
				company := must(score.ParseSubmission(b.customer(from + i)))
				whole := record.Summary{Evaluation: release.Evaluate(ctx, company, id.Time(), nil), Subject: &company.Subject}
				batch.Events[i] = store.Event{Record: record.New(id, whole), At: at}
				return nil
			})
		}
		check(scoring.Wait())
		batch.Next = cursor
		check(database.Write(ctx, func(tx *db.Tx) error { return history.File(ctx, tx, batch) }))
	}
}

func (b *bench) startWithBook(dataDir string) *server {
	b.with(b.startOn(b.assay, dataDir), func(s *server) {
		s.awaitScreening(s.changeList(strangers()))
		s.deployWorkload()
		s.deploy(string(must(os.ReadFile("scripts/watch_list.lua"))))
		s.deploy(`return { name = "default", decide = function(evaluation)
		  return evaluation.results.watch_list == "negative" and "review" or "approve" end }`)
	})
	took := timed(func() { b.fillBook(dataDir) })
	report("scoring and filing the book, which is not measured", "%.0f s", took.Seconds())
	return b.startOn(b.assay, dataDir)
}

func (s *server) changeList(entries []lists.Entry) (screening string) {
	var stored struct {
		Version int `json:"version"`
	}
	s.call("PUT /admin/lists/sanctions", must(json.Marshal(entries)), &stored)
	return fmt.Sprintf("/admin/lists/sanctions/versions/%d/screening", stored.Version)
}

func (s *server) awaitScreening(path string) (pass monitoring.Pass) {
	until(100*time.Millisecond, func() bool {
		s.call("GET "+path, nil, &pass)
		return pass.Status.Finished()
	})
	s.awaitFiler()
	return pass
}

// monitoring lists the members of 200 customers, and checks that each is then under review. It does so again beside
// steady live traffic, and once more beside as much as four connections can send.
func (b *bench) monitoring() {
	dataDir := filepath.Join(b.dir, "book")
	b.with(b.startWithBook(dataDir), func(s *server) {
		entries, chosen := strangers(), rand.Perm(*bookSize)[:3*bookListChange]
		change := func(customers []int) string {
			for _, number := range customers {
				entries = append(entries, listed(4*number+number%4))
			}
			return s.changeList(entries)
		}
		var pass monitoring.Pass
		evaluations, cpu := countFiled(dataDir), cpuTime(s.process.Process.Pid)
		took := timed(func() { pass = s.awaitScreening(change(chosen[:bookListChange])) })
		cpu = cpuTime(s.process.Process.Pid) - cpu
		for _, number := range chosen[:bookListChange] {
			var current history.CompanyScore
			s.call("GET /companies/"+string(must(score.ParseSubmission(b.customer(number))).Key()), nil, &current)
			if current.Decision != score.Review {
				panic("the screening missed " + current.Name)
			}
		}
		report(fmt.Sprintf("a change of %d entries, on %d companies", bookListChange, pass.Companies),
			"%.1f s, and %.0f µs of CPU a company; %d affected",
			took.Seconds(), cpu.Seconds()*1e6/float64(pass.Companies), pass.Affected)
		report("evaluations stored for those not affected", "%d", countFiled(dataDir)-evaluations-pass.Affected)

		const perSecond = 100
		quiet := b.liveDuring(s, perSecond, func() { time.Sleep(2 * loadTime) })
		beside := b.liveDuring(s, perSecond, func() {
			took = timed(func() { s.awaitScreening(change(chosen[bookListChange : 2*bookListChange])) })
		})
		report(fmt.Sprintf("the same beside %d live submissions a second", perSecond),
			"%.1f s; their p99 is %s: %.1f× normal",
			took.Seconds(), milliseconds(p99(beside)), ratio(p99(beside), p99(quiet)))

		normal := b.wrkWaiting(s, 4, loadTime)
		path := change(chosen[2*bookListChange:])
		busy := b.wrkWaiting(s, 4, loadTime)
		s.call("GET "+path, nil, &pass)
		report("?wait, 4 connections", "%s", normal)
		report("  during a screening", "%s: %.1f× the p99, with %d of %d companies done by the end",
			busy, ratio(busy.p99, normal.p99), pass.Done(), pass.Total)
		report("peak memory of the server", "%d MB", peakMegabytes(s.process.Process.Pid))
	})
}

func countFiled(dataDir string) int {
	database := must(db.Open(ctx, "sqlite:"+filepath.Join(dataDir, "database", "assay.db")))
	defer database.Close()
	return must(history.CountFiled(ctx, database))
}
