package monitoring_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/assay-engine/assay/admin/lists"
	"github.com/assay-engine/assay/engine"
	watchlist "github.com/assay-engine/assay/engine/lists"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/files"
	"github.com/assay-engine/assay/internal/record"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

// book gives every current evaluation.
func book(s *Server) map[record.CompanyRef]*score.Evaluation {
	Check(s.T, s.History.CatchUp(s.T.Context()))
	entries, err := s.History.Book(s.T.Context(), record.CompanyRef{}, 1_000_000)
	Check(s.T, err)
	all := map[record.CompanyRef]*score.Evaluation{}
	for _, entry := range entries {
		all[entry.Company], err = entry.Evaluation()
		Check(s.T, err)
	}
	return all
}

// essence is all of an evaluation that does not depend on when it was made.
func essence(e *score.Evaluation) string {
	var text strings.Builder
	fmt.Fprintln(&text, e.Scores, e.PolicyVersion, e.Decision, e.DecisionReason)
	for _, run := range e.Runs {
		fmt.Fprintln(&text, run.AlgorithmVersion, run.Verdict(), run.Explanation(), string(run.Context))
		for _, call := range run.Calls {
			fmt.Fprintln(&text, call.Question(), string(call.Answer), call.Error)
		}
	}
	return text.String()
}

// wantAsIfEvaluatedAnew compares the book with the long way round: each earlier evaluation made again from nothing, by
// its own scripts and at its own time, with the live list indexed afresh. It counts the companies that this changes.
func wantAsIfEvaluatedAnew(s *Server, earlier map[record.CompanyRef]*score.Evaluation) (changed int) {
	s.T.Helper()
	live, now := s.Queue.Catalog.Current().Lists["sanctions"], book(s)
	live.List = watchlist.Collect(live.All())
	releases := map[int]*engine.Release{}
	for ref, before := range earlier {
		if releases[before.Release] == nil {
			bare, err := s.Queue.Catalog.BareRelease(s.T.Context(), before.Release)
			Check(s.T, err)
			releases[before.Release] = engine.NewRelease(bare.Scripts(), map[string]engine.List{"sanctions": live})
		}
		company, err := engine.CompanyOf(before)
		Check(s.T, err)
		wanted := essence(releases[before.Release].Evaluate(s.T.Context(), company, before.FixedTime(), nil))
		if got := essence(now[ref]); got != wanted {
			s.T.Fatalf("%s has\n%s\nand should have\n%s", company.Name, got, wanted)
		}
		if wanted != essence(before) {
			changed++
		}
	}
	return changed
}

func renewed(s *Server, earlier map[record.CompanyRef]*score.Evaluation) (count int) {
	for ref, evaluation := range book(s) {
		if before := earlier[ref]; before != nil && before.ID != evaluation.ID {
			count++
		}
	}
	return count
}

// following asks its second question only because of the first answer, and pages and thresholds as scripts may.
const following = `return { name = "following", should_run_for = "company.employees > 3", lists = { "sanctions" },
  generate_context = function(company, world)
    local found = { near = #world.search("sanctions", company.members[1].name, { threshold = 0.6, limit = 2 }) }
    found.second = #world.search("sanctions", company.members[1].name, { limit = 1, offset = 1 })
    for _, entry in ipairs(world.lookup("sanctions", company.members[1].document)) do
      found.namesakes = #world.search("sanctions", entry.name)
    end
    return found
  end,
  evaluate_context = function(found) return found.namesakes and -found.namesakes or found.near end }`

type drawing struct{ *rand.Rand }

func (d drawing) name() string {
	first := strings.Fields("Ysolde Isolde Barnaby Cressida Orrin Mohammed Muhammad Thessaly Osric")
	last := strings.Fields("Prawnberg Prawnburg Quillfeather Thorn Vexmoor Fennimore Grice Al-Rashid")
	return first[d.IntN(len(first))] + " " + last[d.IntN(len(last))]
}

func (d drawing) entry(id int) string {
	return fmt.Sprintf(`{"id":"%d","name":%q,"identifiers":["D%d"],"birth_dates":["19%d0"],"program":"P%d"}`,
		id, d.name(), d.IntN(60), 5+d.IntN(3), d.IntN(2))
}

func (d drawing) companies(count int) (companies []string) {
	for range count {
		companies = append(companies, Company(d.IntN(60), fmt.Sprintf(
			`"employees":%d,"members":[{"name":%q,"document":"D%d","birth_date":"19%d0"},{"name":%q}]`,
			d.IntN(9), d.name(), d.IntN(200), 5+d.IntN(3), d.name())))
	}
	return companies
}

// changeList adds, changes and removes a few entries, or rolls back. It gives the version that is then live.
func (d drawing) changeList(s *Server, entries map[int]string, live int) int {
	latest := Get[struct {
		Items []lists.ListVersion `json:"items"`
	}](s.Caller, "/admin/lists/sanctions/versions").Items[0].Version
	if back := 1 + d.IntN(latest); d.IntN(4) == 0 && back != live {
		s.Call(fmt.Sprintf("POST /admin/lists/sanctions/versions/%d/activate", back), nil).Want(http.StatusOK)
		return back
	}
	for range 1 + d.IntN(3) {
		if id := d.IntN(12); d.IntN(3) == 0 {
			delete(entries, id)
		} else {
			entries[id] = d.entry(id)
		}
	}
	all := []string{fmt.Sprintf(`{"id":"edition","name":"Edition %d"}`, latest)}
	for i := range 150 {
		all = append(all, fmt.Sprintf(`{"id":"f%d","name":"Zyxwabble %[1]d","identifiers":["F%[1]d"]}`, i), entries[i])
	}
	file := List(slices.DeleteFunc(all, func(entry string) bool { return entry == "" })...)
	return Decode[lists.ListVersion](s.Call("PUT /admin/lists/sanctions", file).Want(http.StatusCreated)).Version
}

func TestAScreeningEqualsEvaluatingEveryoneAnew(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			s, d, entries := Start(t, Options{}), drawing{rand.New(rand.NewPCG(seed, 18))}, map[int]string{}
			var fillers []string
			for i := range 150 {
				fillers = append(fillers, fmt.Sprintf(`{"id":"f%d","name":"Zyxwabble %[1]d","identifiers":["F%[1]d"]}`, i))
			}
			s.Call("PUT /admin/lists/sanctions", List(fillers...)).Want(http.StatusCreated)
			s.Deploy(watchList(t), following, policy(""))
			live, changes := 1, 0
			for round := range 10 {
				s.Score(d.companies(12)...)
				if round%4 == 3 {
					s.Deploy(strings.Replace(watchList(t), "weight = 10", fmt.Sprint("weight = ", round), 1))
				}
				earlier, versions := book(s), make([]int, 1+d.IntN(2))
				for i := range versions {
					live = d.changeList(s, entries, live)
					versions[i] = live
				}
				for _, version := range versions {
					screening(s, version)
				}
				changed := wantAsIfEvaluatedAnew(s, earlier)
				if changes += changed; len(versions) == 1 {
					want(t, "new evaluations", renewed(s, earlier), changed)
					want(t, "affected", screening(s, live).Affected, changed)
				}
			}
			if wantAllToReplay(s); changes < 20 {
				t.Errorf("only %d companies changed, which is too few to tell", changes)
			}
		})
	}
}

func TestRealRegistersFromOFAC2019To2021(t *testing.T) {
	t.Parallel()
	read := func(name string) []byte {
		data, err := os.ReadFile(testkit.SharedData(t, name))
		Check(t, err)
		return data
	}
	ofac2019, ofac2021, s := read("lists/ofac-2019-01.zip"), read("lists/ofac-2021-07.zip"), Start(t, Options{})
	s.Call("PUT /admin/lists/sanctions", ofac2019).Want(http.StatusCreated)
	s.Deploy(watchList(t), policy(""))
	var companies []string
	for file, options := range map[string]files.Options{
		"br_receita_companies.csv": {Set: map[string]string{"country": "BR"}},
		"uk_companies_house.csv":   {Set: map[string]string{"country": "GB"}},
		"us_sec_companies.csv":     {Set: map[string]string{"country": "US"}, Map: map[string]string{"national_id": "cik"}},
	} {
		for row, err := range files.Companies(bytes.NewReader(read(file)), options) {
			Check(t, err)
			companies = append(companies, string(row.JSON))
		}
	}
	s.Call("PUT /admin/lists/sanctions?draft=true", ofac2021).Want(http.StatusCreated)
	added, removed := planted(s)
	for i, name := range slices.Concat(added, removed) {
		if companies = append(companies, owned(i, name)); i%2 == 0 {
			companies[len(companies)-1] = fmt.Sprintf(`{"name":%q,"national_id":"%08d","country":"GB"}`, name, i)
		}
	}
	for some := range slices.Chunk(companies, 2000) {
		s.Score(some...)
	}

	earlier := book(s)
	s.Call("POST /admin/lists/sanctions/versions/2/activate", nil).Want(http.StatusOK)
	pass, changed := screening(s, 2), wantAsIfEvaluatedAnew(s, earlier)
	t.Logf("%s; %v", pass.Summary(), pass.Decisions)
	want(t, "checked", pass.Companies, len(earlier))
	want(t, "affected, and evaluated", [2]int{pass.Affected, renewed(s, earlier)}, [2]int{changed, changed})
	for i, name := range slices.Concat(added, removed) {
		want(t, "the cause for "+name, current(s, i).Cause, score.CauseList)
		if i < len(added) {
			want(t, "the decision for "+name, current(s, i).Decision, score.Review)
		}
	}
}

// planted gives some of the people and companies that version 2 adds, and some that it removes.
func planted(s *Server) (added, removed []string) {
	before, err := s.Queue.Catalog.List(s.T.Context(), "sanctions", 1)
	Check(s.T, err)
	after, err := s.Queue.Catalog.List(s.T.Context(), "sanctions", 2)
	Check(s.T, err)
	isParty := func(e *watchlist.Entry) bool { return e.Kind == watchlist.Person || e.Kind == watchlist.Company }
	for i, d := range watchlist.Compare(before.List, after.List) {
		switch {
		case i%10 > 0:
		case d.Added() && isParty(d.After()):
			added = append(added, d.After().Name)
		case d.Removed() && isParty(d.Before()):
			removed = append(removed, d.Before().Name)
		}
	}
	if len(added) < 100 || len(removed) < 10 {
		s.T.Fatalf("only %d and %d names to plant", len(added), len(removed))
	}
	return added, removed
}
