package server_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"

	"github.com/assay-engine/assay/internal/history/links"
	. "github.com/assay-engine/assay/test/servertest"
)

func owned(number int, documents ...int) string {
	var members []string
	for _, document := range documents {
		members = append(members, fmt.Sprintf(`{"name":"M","document":"d-%d"}`, document))
	}
	return Company(number, `"members":`+List(members...))
}

func pathOf(s *Server, from, to int) links.Path {
	return Get[links.Path](s.Caller, fmt.Sprintf("/companies/GB:%08d/path/gb:%08d", from, to))
}

func TestLinksFollowTheLatestEvaluation(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	s.Deploy(`return { name = "linked", should_run_for = "true", links = true,
	  generate_context = function(company, world) return { links = world.links().companies } end,
	  evaluate_context = function(context) return #context.links == 0 and "positive" or "negative", context.links[1] and context.links[1].name end }`)

	s.Score(owned(1, 7))
	if run := s.Score(owned(2, 7, 8))[0].Runs[0]; run.Reason != "Company 1" {
		t.Errorf("got %+v", run)
	}
	s.Call("GET /companies/GB:00000001/links", nil).Want(http.StatusOK, `"name":"Company 2"`, `"trust_score":-1`, `"documents":["D7"]`)
	s.Score(owned(2, 8))
	s.Call("GET /companies/GB:00000001/links", nil).Want(http.StatusOK, `"companies":[]`)
	s.Call("GET /companies/GB:404/links", nil).Want(http.StatusNotFound)
}

func TestANomineeIsReportedAndNotFollowed(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	all := []string{owned(10_000, 1), owned(10_001, 2), owned(0, 0, 1), owned(1, 0, 2)}
	for i := 2; i < 9000; i++ {
		all = append(all, owned(i, 0))
	}
	s.Score(all...)
	s.Call("GET /companies/GB:00000005/links", nil).Want(http.StatusOK, `"companies":[]`, `"crowded":["D0"]`)
	for ends, steps := range map[[2]int]int{{5, 6}: 2, {5, 10_000}: 3, {10_000, 10_001}: 4} {
		if path := pathOf(s, ends[0], ends[1]); len(path.Steps) != steps {
			t.Errorf("%v: got %+v, want %d steps", ends, path, steps)
		}
	}
}

func TestPathsAreAsShortAsAPlainSearchFinds(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	random := rand.New(rand.NewPCG(1, 2))
	documents := make([][]int, 40)
	for i := range documents {
		documents[i] = []int{random.IntN(50), random.IntN(50)}
		s.Score(owned(i, documents[i]...))
	}
	linked := func(a, b int) bool {
		return slices.Contains(documents[a], documents[b][0]) || slices.Contains(documents[a], documents[b][1])
	}
	for from := range 6 {
		hops := map[int]int{from: 0}
		for reached := []int{from}; len(reached) > 0; reached = reached[1:] {
			for next := range documents {
				if _, seen := hops[next]; !seen && linked(reached[0], next) {
					hops[next], reached = hops[reached[0]]+1, append(reached, next)
				}
			}
		}
		for to := range documents {
			want, connected := hops[to]
			path := pathOf(s, from, to)
			if path.Found != (connected && want <= links.MaxHops) || path.Found && len(path.Steps) != want+1 || !path.Found && connected && path.Exhaustive {
				t.Errorf("%d to %d: got %+v, want %d hops (connected: %v)", from, to, path, want, connected)
			}
		}
	}
}
