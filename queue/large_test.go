package queue_test

import (
	"fmt"
	"io/fs"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/store"
	"github.com/assay-engine/assay/scripts"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

func withMembers(number, count int) string {
	members := make([]string, count)
	for i := range members {
		members[i] = fmt.Sprintf(`{"name":"Ann Lee","document":"D%d-%d"}`, number, i)
	}
	return Company(number, `"members":`+List(members...))
}

// redisCalls counts the commands that Redis has run, those of scripts included, whose names match.
func redisCalls(s *Server, names string) (total int) {
	info, err := s.Queue.Tasks.Info(s.T.Context(), "commandstats").Result()
	Check(s.T, err)
	for _, match := range regexp.MustCompile(`cmdstat_(?:`+names+`):calls=(\d+)`).FindAllStringSubmatch(info, -1) {
		calls, _ := strconv.Atoi(match[1])
		total += calls
	}
	return total
}

func TestAcceptingCompaniesCostsRedisNothingForEachMember(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	s.Deploy(`return { name = "linked", should_run_for = "true", links = true,
	  generate_context = function(company, world) return { count = #world.links().companies } end,
	  evaluate_context = function() return "positive" end }`)
	const count, members = 20, 9000
	var companies []string
	for i := range count {
		companies = append(companies, withMembers(i, members))
	}
	const writes = "[shz]add|hset|set|xadd"
	before := redisCalls(s, writes)
	s.Submit(companies...)
	if calls := redisCalls(s, writes) - before; calls < 1 || calls > count*members/20 {
		t.Errorf("it took %d writes", calls)
	}
}

func TestPagesAndBatchesEndAtTheirDecodedBytes(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	s.Deploy(Threshold("size", 1))
	const count, size = 12, 2 << 20
	large := fmt.Sprintf(`"employees":1,"notes":%q`, strings.Repeat("x", size)) // which is stored in a few bytes
	for i := range count {
		s.Score(Company(i, large))
		s.Submit(Company(i, large))
	}
	for path, want := range map[string]int{
		"/events?limit=1000": count, "/score_evaluations?limit=1000": 2 * count, "/score_evaluations?limit=1000&status=waiting": count,
	} {
		seen := map[string]bool{}
		for cursor := ""; ; {
			reply := s.Call("GET "+path+cursor, nil).Want(http.StatusOK)
			if len(reply.Body) > 8<<20+size+size/2 {
				t.Fatalf("%s gave %d bytes", path, len(reply.Body))
			}
			page := Decode[db.Page[score.Evaluation]](reply)
			for _, evaluation := range page.Items {
				seen[evaluation.ID] = true
			}
			if page.Next == nil || len(page.Items) == 0 {
				break
			}
			cursor = "&cursor=" + *page.Next
		}
		if len(seen) != want {
			t.Errorf("%s gave %d evaluations in all", path, len(seen))
		}
	}
}

func TestWaitingLongPollsAskRedisNothing(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	s.Deploy(Threshold("size", 1))
	const polls = 100
	everything := func() int { return redisCalls(s, `[^:]+`) }
	var polling sync.WaitGroup
	for range polls {
		polling.Go(func() {
			page, err := s.Queue.ReadFeed(t.Context(), store.FeedCursor{}, 10, time.Minute)
			if err != nil || len(page.Records) != 1 {
				t.Errorf("got %d events: %v", len(page.Records), err)
			}
		})
	}
	// A poll reads each shard once as it starts. Were it to go on, each would do so four times in this second.
	testkit.Eventually(t, "a second passes with less than one reading for each poll", func() bool {
		before := everything()
		time.Sleep(time.Second)
		return everything()-before < polls*16
	})
	Start(t, Options{Redis: s.Redis, NoWorkers: true}).Score(Company(1, `"employees":1`))
	polling.Wait()
}

func TestScreeningThousandsOfMembersDoesNotOutlastTheWait(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	s.Call("PUT /admin/lists/sanctions", "name\nAnn Leigh\nIvan Petrov\n").Want(http.StatusCreated)
	starter, err := fs.ReadFile(scripts.Files, "watch_list.lua")
	Check(t, err)
	s.Deploy(string(starter))
	reply := s.Call("POST /score_evaluations?wait=1ms", List(withMembers(1, 5000))).Want(http.StatusAccepted)
	large := Decode[[]score.Evaluation](reply)[0]
	if small := s.Score(withMembers(2, 3))[0]; !small.Complete || large.Runs[0].Status != score.Waiting {
		t.Fatalf("the small one is %s, and the large one's run is %s", small.Status, large.Runs[0].Status)
	}

	Start(t, Options{Redis: s.Redis})
	if got := s.Await(large.ID); !got.Complete || len(got.Runs[0].Calls) != 2*5001 {
		t.Errorf("got %s after %d calls", got.Runs[0].Explanation(), len(got.Runs[0].Calls))
	}
	s.Call("POST /admin/replays", nil).Want(http.StatusOK, `"skipped":0,"mismatches":[]`)
}
