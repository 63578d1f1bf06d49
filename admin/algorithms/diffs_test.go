package algorithms_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/assay-engine/assay/admin/algorithms"
	. "github.com/assay-engine/assay/test/servertest"
)

func TestADiffSetsTheDeclarationApart(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	s.Deploy(Threshold("size", 1))
	s.Upload(strings.NewReplacer(`!= nil",`, `> 0", weight = 2, sources = { "b", "a" }, lists = { "l" }, links = true,`).Replace(Threshold("size", 1)))
	s.Upload(strings.ReplaceAll(Threshold("size", 5), "\n", "\r\n"))
	s.Call("GET /admin/algorithms/size/diff?from=1&to=2", nil).Want(http.StatusOK,
		`"should_run_for":{"from":"company.employees != nil","to":"company.employees > 0"}`, `"weight":{"from":1,"to":2}`,
		`"sources":{"from":[],"to":["a","b"]}`, `"lists":{"from":[],"to":["l"]}`, `"links":{"from":false,"to":true}`)
	s.Call("GET /admin/algorithms/size/diff", nil).Want(http.StatusOK, `"from":1,"to":3,"changes":{}`,
		`@@ -5,7 +5,7 @@`, `{"kind":"insert","to_line":8,"text":"    if context.employees >= 5 then"}`)
	s.Call("GET /admin/algorithms/size/diff?to=1", nil).Want(http.StatusOK, `"from":0`, `+return {`)
	s.Call("GET /admin/algorithms/size/diff?from=9", nil).Want(http.StatusNotFound, "has no version 9")
}

func TestHunksNumberTheLinesOfBothVersions(t *testing.T) {
	t.Parallel()
	s, random := Start(t, Options{NoWorkers: true}), rand.New(rand.NewPCG(1, 2))
	var before []string
	for range 30 {
		var source strings.Builder
		for line := range 80 {
			for range []int{0, 3, 1}[min(random.IntN(25), 2)] {
				fmt.Fprintf(&source, "-- line %d\n", line)
			}
		}
		after := strings.Split(s.Upload(source.String()+Threshold("size", 1)).Source, "\n")
		rebuilt := slices.Clone(before)
		for _, hunk := range slices.Backward(Get[algorithms.Diff](s.Caller, "/admin/algorithms/size/diff").Hunks) {
			for _, line := range hunk.Lines {
				if line.From > 0 && before[line.From-1] != line.Text || line.To > 0 && after[line.To-1] != line.Text {
					t.Fatalf("%+v is misnumbered", line)
				}
			}
			rebuilt = applyHunk(rebuilt, hunk)
		}
		if before != nil && !slices.Equal(rebuilt, after) {
			t.Fatal("the hunks do not turn one version into the other")
		}
		before = after
	}
}

func applyHunk(lines []string, hunk algorithms.Hunk) []string {
	var numbers []int
	var texts []string
	for _, line := range hunk.Lines {
		if line.From > 0 {
			numbers = append(numbers, line.From)
		}
		if line.To > 0 {
			texts = append(texts, line.Text)
		}
	}
	if numbers == nil {
		return texts
	}
	return slices.Replace(lines, numbers[0]-1, numbers[len(numbers)-1], texts...)
}
