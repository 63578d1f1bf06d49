package main

import (
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay-engine/assay/admin/status"
	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/scripts"
)

var onboarded = flag.Int("onboarded", 1_000_000, "how many companies the measure onboarding stores first")

// needsSource is the one starter that is left out: its time would be that of a mock.
const needsSource = "registry_status.lua"

func (s *server) uploadList(file string) {
	s.call("PUT /admin/lists/sanctions", must(os.ReadFile(filepath.Join(*publicData, file))), nil)
}

func (s *server) deployStarters() {
	for _, file := range must(engine.ScriptsIn(scripts.Files)) {
		if file != needsSource {
			s.deploy(string(must(fs.ReadFile(scripts.Files, file))))
		}
	}
}

// onboarding has every starter and the policy live, with OFAC's whole list. No company is submitted twice.
func (b *bench) onboarding() {
	const turns, perTurn = 3, 100_000
	made, next := newApplicants(), *onboarded
	fresh := *b
	fresh.file = filepath.Join(b.dir, "applicants.jsonl")
	b.with(b.startEmpty(), func(s *server) {
		s.uploadList("lists/ofac-2021-07.zip")
		s.deployStarters()
		took := timed(func() { s.load(made.batches(0, next)); s.drain() })
		report("queued and filed", "%d at %.0f/s", next, float64(next)/took.Seconds())
		var opa, ours, p99 [turns]float64
		for i := range turns {
			made.writeFile(fresh.file, next, next+perTurn)
			b.with(b.startOPA(), func(peer *server) { opa[i] = b.wrkOPA(peer).rate })
			traffic := fresh.wrkWaiting(s, 64, loadTime)
			ours[i] = float64(traffic.requests) / (loadTime + timed(s.drain)).Seconds()
			p99[i], next = traffic.p99.Seconds()*1000, next+traffic.requests+64
		}
		report("OPA on the plain rules", "%.0f/s", medianOf(opa[:]))
		report("?wait, 64 connections, until filed", "%s, p99 %.0f ms", against("OPA", opa[:], ours[:]), medianOf(p99[:]))
		var state status.Status
		s.call("GET /admin/status", nil, &state)
		decided := state.Policies[0]
		report("decisions", "%d approved, %d for review, %d declined; %d runs failed", decided.Approve, decided.Review,
			decided.Decline, state.Totals.RunsFailed)
		report("peak memory of the server", "%d MB", peakMegabytes(s.process.Process.Pid))
	})
}

// starters gives both builds the scripts of the released one.
func (b *bench) starters() {
	const turns, count = 3, 20_000
	released, batches := b.buildReleased(), slices.Collect(newApplicants().batches(0, count))
	git := func(args ...string) string { return string(output(exec.Command("git", args...))) }
	var sources []string
	for file := range strings.FieldsSeq(git("ls-tree", "--name-only", releasedCommit, "scripts/")) {
		if strings.HasSuffix(file, ".lua") && filepath.Base(file) != needsSource {
			sources = append(sources, git("show", releasedCommit+":"+file))
		}
	}
	rate := func(binary string) (rate float64) {
		b.with(b.startOn(binary, ""), func(s *server) {
			s.uploadList("ofac_sdn_entities.csv")
			for _, source := range sources {
				s.deploy(source)
			}
			rate = count / timed(func() { s.load(slices.Values(batches)); s.drain() }).Seconds()
		})
		return rate
	}
	var theirs, ours [turns]float64
	for i := range turns {
		theirs[i], ours[i] = rate(released), rate(b.assay)
	}
	report(releasedCommit, "%.0f/s", medianOf(theirs[:]))
	report("its six starters that need no source, queued", "%s", against(releasedCommit, theirs[:], ours[:]))
}
