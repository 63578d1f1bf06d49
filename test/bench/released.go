package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

// releasedCommit is the last release, which kept everything in Redis.
const releasedCommit = "dcf0557"

// buildReleased builds it from the repository's history, once.
func (b *bench) buildReleased() string {
	binary := filepath.Join(b.tools, "assay-"+releasedCommit)
	if _, err := os.Stat(binary); err == nil {
		return binary
	}
	source := must(os.MkdirTemp(b.dir, ""))
	unpack := exec.Command("tar", "-x", "-C", source)
	unpack.Stdin = bytes.NewReader(output(exec.Command("git", "archive", releasedCommit)))
	output(unpack)
	output(exec.Command("go", "build", "-C", source, "-o", binary, "."))
	return binary
}

// besideReleased runs for long enough that a filer which cannot keep up would show.
func (b *bench) besideReleased() {
	const turns, length = 3, time.Minute
	released := b.buildReleased()
	var theirs, ours, behind [turns]float64
	for i := range turns {
		b.with(b.startOn(released, ""), func(s *server) {
			s.setUpWorkload()
			theirs[i] = b.wrkWaiting(s, 64, length).rate
		})
		b.with(b.startAssay(), func(s *server) {
			ours[i] = b.wrkWaiting(s, 64, length).rate
			behind[i] = timed(s.awaitFiler).Seconds()
		})
	}
	report(releasedCommit, "%.0f/s", medianOf(theirs[:]))
	report("?wait for a minute, 64 connections", "%s", against(releasedCommit, theirs[:], ours[:]))
	report("the filer is behind at the end by", "at most %.2f s", slices.Max(behind[:]))
}
