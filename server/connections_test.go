package server_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/history/links"
	"github.com/assay-engine/assay/scripts"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

// asking is an algorithm whose context is the answer to one question, and which adds nothing to a score.
func asking(name, declared, question string) string {
	return fmt.Sprintf(`return { name = %q, should_run_for = "true", %s,
	  generate_context = function(company, world) return %s end,
	  evaluate_context = function() return 0 end }`, name, declared, question)
}

var (
	askingLinks  = asking("asks", "links = true", "world.links()")
	askingEmails = asking("asks", `counts = { "contact.email" }`, `world.count("contact.email", "24h")`)
)

func answerOf[T any](t *testing.T, evaluation score.Evaluation) (answer T) {
	t.Helper()
	run := evaluation.Run("asks")
	if err := json.Unmarshal(run.Context, &answer); err != nil || run.Error != nil {
		t.Fatalf("the run gave %s: %v", run.Explanation(), err)
	}
	return answer
}

func starter(t *testing.T, name string) string {
	source, err := scripts.Files.ReadFile(name + ".lua")
	Check(t, err)
	return string(source)
}

func mailing(number int, email string) string {
	return Company(number, fmt.Sprintf(`"contact":{"email":%q}`, email))
}

func member(document string) string {
	return fmt.Sprintf(`"members":[{"name":"M","document":%q}]`, document)
}

func TestSiblingsInOneRequestAreJudgedByEachOther(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	s.Call("PUT /admin/lists/sanctions", "name\nZephyr Petrochemical\n").Want(http.StatusCreated)
	s.Deploy(starter(t, "watch_list"), starter(t, "linked_companies"))
	// The small request is run by its caller, and the large one by several jobs, with the listed companies last.
	for _, pairs := range []int{2, 200} {
		var siblings, listed []string
		for i := range pairs {
			number := 1000*pairs + i
			shared := member(fmt.Sprint("d", number))
			siblings = append(siblings, Company(number, shared))
			listed = append(listed, fmt.Sprintf(`{"name":"Zephyr Petrochemical","national_id":"z%d","country":"GB",%s}`, number, shared))
		}
		clean := []string{Company(pairs, member(fmt.Sprint("c", pairs))), Company(pairs+1, member(fmt.Sprint("c", pairs)))}
		all := s.Score(slices.Concat(clean, siblings, listed)...)
		for i, evaluation := range all[:2+pairs] {
			want := map[bool]score.Result{true: score.Positive, false: score.Negative}[i < 2]
			if run := evaluation.Run("linked_companies"); run.Result != want {
				t.Fatalf("company %d of %d: got %s: %s", i, len(all), run.Verdict(), run.Explanation())
			}
		}
		s.Call("POST /score_evaluations/"+all[2].ID+"/replay", nil).Want(http.StatusOK, `"matches":true`)
	}
}

func TestOfConcurrentRequestsEachSeesAllThatCameBefore(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	s.Deploy(asking("asks", `links = true, counts = { "email" }`,
		`{ #world.links().companies, world.count("email", "1h").submissions }`))
	servers := []*Server{s, Start(t, Options{Redis: s.Redis})}
	var linked, counted [20]int
	var requests sync.WaitGroup
	for i := range linked {
		requests.Go(func() {
			answer := answerOf[[2]int](t, servers[i%2].Score(Company(i, member("d1"), `"email":"a@b.c"`))[0])
			linked[i], counted[i] = answer[0], answer[1]
		})
	}
	requests.Wait()
	for _, seen := range [][]int{linked[:], counted[:]} {
		slices.Sort(seen)
		for before, count := range seen {
			if count < before || count >= len(seen) {
				t.Fatalf("they saw %v", seen)
			}
		}
	}
}

func TestWorkAcceptedBeforeAnActivationIsSeenAfterIt(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	s.Deploy(Threshold("size", 10))
	s.Submit(Company(1, member("d1"), `"employees":1`, `"email":"a@b.c"`))
	s.Deploy(asking("asks", `links = true, counts = { "email" }`, `{ links = world.links(), count = world.count("email", "1h") }`))
	answer := answerOf[struct {
		Links links.Links `json:"links"`
		Count links.Count `json:"count"`
	}](t, s.Score(Company(2, member("d1"), `"email":"a@b.c"`))[0])
	if found := answer.Links.Companies; len(found) != 1 || !found[0].Pending || found[0].Unscored || found[0].TrustScore != -1 {
		t.Errorf("got %+v", found)
	}
	if answer.Count != (links.Count{Submissions: 1, Companies: 1}) {
		t.Errorf("got %+v", answer.Count)
	}
}

func TestANeighbourThatWaitsForASourceIsNotTakenForAGoodOne(t *testing.T) {
	t.Parallel()
	release := make(chan struct{})
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-release:
		case <-r.Context().Done():
		}
		fmt.Fprint(w, "{}")
	}))
	t.Cleanup(registry.Close)
	s := Start(t, Options{})
	s.Call("PUT /admin/sources/registry", fmt.Sprintf(`{"kind":"http","base_url":%q,"timeout":"1m"}`, registry.URL)).Want(http.StatusOK)
	s.Deploy(starter(t, "linked_companies"), `return { name = "slow", should_run_for = "company.slow == true", weight = 5,
	  sources = { "registry" }, generate_context = function(_, world) return world.get("registry", "/") end,
	  evaluate_context = function() return "negative" end }`)
	together := s.Submit(Company(1, member("d1"), `"slow":true`), Company(2, member("d1")))
	if run := s.Score(Company(3, member("d1")))[0].Run("linked_companies"); run.Result != score.Inconclusive {
		t.Errorf("a stranger got %s: %s", run.Verdict(), run.Explanation())
	}
	close(release)
	if sibling := s.Await(together[1].ID); sibling.Run("linked_companies").Result != score.Negative {
		t.Errorf("the sibling got %+v", sibling.Runs)
	}
}

func TestPlaceholdersAndForeignNumbersLinkNothing(t *testing.T) {
	t.Parallel()
	for _, live := range []bool{false, true} { // the two indexes
		s := Start(t, Options{})
		if live {
			s.Deploy(askingLinks)
		}
		members := `"members":[{"document":"N/A"},{"document":"unknown"},{"document":"000000000"},{"document":"-"},{"document":"4471"}]`
		abroad := func(number int, members string) string {
			return strings.Replace(Company(number, members), "GB", "DE", 1)
		}
		s.Score(Company(1, members), abroad(2, members), Company(3, strings.Replace(members, "4471", "9", 1)),
			abroad(4, `"members":[{"name":"H","members":[{"document":"44-71","country":"United Kingdom"}]}]`))
		found := Get[links.Links](s.Caller, "/companies/GB:00000001/links")
		if len(found.Companies) != 1 || found.Companies[0].Key != "DE:00000004" || found.Unidentified != 4 {
			t.Errorf("got %+v", found)
		}
	}
}

func TestANeighbourHasItsScoreUnderTheSamePolicyOrElseAny(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	s.Deploy(askingLinks, Threshold("size", 10), Threshold("tiny", 0),
		`return { name = "lax", algorithms = { "tiny", "asks" }, decide = function() return "approve" end }`)
	under := func(policy, company string) score.Evaluation {
		return Decode[[]score.Evaluation](s.Call("POST /score_evaluations?wait=1m&policy="+policy, List(company)))[0]
	}
	under("default", Company(1, member("d1"), `"employees":1`))
	under("lax", Company(1, member("d1"), `"employees":1`))
	under("lax", Company(2, member("d1"), `"employees":1`))
	found := answerOf[links.Links](t, under("default", Company(3, member("d1")))).Companies
	if len(found) != 2 || found[0].TrustScore != 0 || found[1].TrustScore != 1 || found[1].Decision != score.Approve {
		t.Errorf("got %+v", found)
	}
}

func TestCountsFillFromHistoryAndForgetWhatIsErased(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	s.Score(mailing(1, " Ann@Example.com"), mailing(1, "ann@example.com"), mailing(2, "ANN@example.com "), mailing(3, "n/a"))
	s.Deploy(askingEmails)
	want := func(company string, count links.Count) {
		t.Helper()
		if got := answerOf[links.Count](t, s.Score(company)[0]); got != count {
			t.Errorf("%s: got %+v, want %+v", company, got, count)
		}
	}
	want(mailing(4, "ann@example.com"), links.Count{Submissions: 3, Companies: 2})
	want(mailing(2, "ann@example.com"), links.Count{Submissions: 4, Companies: 2})
	want(mailing(5, "N/A"), links.Count{})
	want(Company(6), links.Count{})

	erasure := Decode[struct {
		ID string `json:"id"`
	}](s.Call("POST /admin/erasures", `{"country":"GB","national_id":"00000001"}`).Want(http.StatusAccepted))
	testkit.Eventually(t, "the erasure ends", func() bool {
		return Get[map[string]any](s.Caller, "/admin/erasures/"+erasure.ID)["status"] == "processed"
	})
	want(mailing(7, "ann@example.com"), links.Count{Submissions: 3, Companies: 2})
}

func TestOwnersAndPathsPassThroughHoldingCompanies(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	s.Deploy(asking("asks", "links = true", "world.owners()"))
	all := s.Score(
		Company(1, `"members":[{"name":"Holding","document":"0000-0002","share":80}]`),
		Company(2, `"members":[{"name":"X","document":"x1","share":75},{"name":"Y","share":25}]`),
		Company(3, member("x1")))
	owners := answerOf[links.Owners](t, all[0])
	if len(owners.Ultimate) != 2 || owners.Ultimate[0].Name != "X" || owners.Ultimate[0].Share != 60 || owners.UnknownShare != 20 {
		t.Errorf("got %+v", owners)
	}
	s.Call("GET /companies/GB:00000001/owners", nil).Want(http.StatusOK, `"unknown_share":20`, `"key":"GB:00000002"`)
	for ends, steps := range map[[2]int]int{{1, 2}: 2, {2, 1}: 2, {1, 3}: 3, {3, 1}: 3} {
		if path := pathOf(s, ends[0], ends[1]); len(path.Steps) != steps || len(path.Steps[1].Documents) != 1 {
			t.Errorf("%v: got %+v, want %d steps", ends, path, steps)
		}
	}
}

func TestLookalikesAreFoundFiledOrNot(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	named := func(number int, name string) string {
		return fmt.Sprintf(`{"name":%q,"national_id":"%d","country":"GB"}`, name, number)
	}
	s.Score(named(1, "Northwind Trading Ltd"), named(2, "Southwind Trading Ltd"), named(3, "Northwind Trading"))
	s.Call("GET /companies/GB:3/similar", nil).Want(http.StatusOK, `"key":"GB:1"`)
	s.Deploy(asking("asks", "links = true", "world.similar(company.name)"))
	similar := answerOf[links.Links](t, s.Score(named(3, "Northwnd Trading Limited"), named(4, "NORTHWND TRADING"))[0])
	if found := similar.Companies; len(found) != 2 || found[0].Key != "GB:4" || found[1].Key != "GB:1" || similar.Truncated {
		t.Errorf("got %+v", similar)
	}
}

func TestABacktestCountsAsOfEachEvaluation(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	s.Deploy(Threshold("size", 1))
	apply := func(number int) string { return Company(number, `"email":"a@b.c"`) }
	for number := range 2 {
		s.Score(apply(number))
	}
	s.Score(apply(2), apply(3)) // each has three others, as it would have had live
	last := s.Score(apply(4))[0]
	s.Upload(starter(t, "repeat_applications"))
	type backtest struct {
		ID     string `json:"id"`
		Status string `json:"status"`
	}
	path := "/admin/backtests/" + Decode[backtest](s.Call("POST /admin/backtests", `{"versions":{"repeat_applications":1}}`)).ID
	testkit.Eventually(t, "the backtest ends", func() bool { return Get[backtest](s.Caller, path).Status == "processed" })
	var reasons []string
	for _, change := range Get[struct {
		Items []struct {
			Reason string `json:"reason_after"`
		} `json:"items"`
	}](s.Caller, path+"/changes").Items {
		reasons = append(reasons, strings.Fields(change.Reason)[0])
	}
	if slices.Sort(reasons); !slices.Equal(reasons, []string{"3", "3", "4", "no", "no"}) {
		t.Errorf("got %q", reasons)
	}
	s.Call("POST /admin/drafts/try", map[string]string{"source": starter(t, "repeat_applications"), "evaluation_id": last.ID}).
		Want(http.StatusOK, "4 other companies")
}

func TestARingThatCameInOneRequestSeesAllOfItself(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	s.Deploy(asking("asks", "links = true", "{ #world.links().companies }"))
	var ring []string
	for i := range 600 { // whose answers are enough for the reply to be streamed
		ring = append(ring, Company(i, member(fmt.Sprint("d", i%6+1))))
	}
	all := s.Score(ring...)
	for _, evaluation := range all {
		if seen := answerOf[[1]int](t, evaluation)[0]; seen != 99 || len(all) != len(ring) {
			t.Fatalf("one of %d saw %d", len(all), seen)
		}
	}
}

func TestAnErasureDoesNotMakeAFormerOwnerTheOwner(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	s.Score(Company(1, `"members":[{"name":"Paula Stone","document":"11144477735","share":100}]`))
	s.Score(Company(1, `"members":[{"name":"Ivan Petrov","document":"90511827364","share":100}]`))
	s.Call("POST /admin/erasures", `{"document":"90511827364"}`).Want(http.StatusAccepted)
	var owners links.Owners
	testkit.Eventually(t, "the owners are cut short", func() bool {
		owners = Get[links.Owners](s.Caller, "/companies/GB:00000001/owners")
		return owners.Truncated
	})
	if len(owners.Parties) != 1 || owners.UnknownShare != 100 {
		t.Errorf("got %+v", owners)
	}
	s.Call("GET /companies/GB:00000001/links", nil).Want(http.StatusOK, `"truncated":true`)
}
