package cases_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/assay-engine/assay/admin/cases"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/history"
	. "github.com/assay-engine/assay/test/servertest"
)

// screen takes only the best match of each member, so a cleared one would hide the next if it counted.
const screen = `return {
  name = "screen", should_run_for = "true", lists = { "watch" },
  generate_context = function(company, world)
    local hits = {}
    for _, member in ipairs(company.members) do
      for _, hit in ipairs(world.search("watch", member.name, { limit = 1 })) do table.insert(hits, hit.id) end
      for _, hit in ipairs(world.lookup("watch", member.document)) do table.insert(hits, hit.id) end
    end
    return { hits = hits }
  end,
  evaluate_context = function(context)
    if #context.hits == 0 then return "positive" end
    return "negative", "matches " .. table.concat(context.hits, ", ")
  end,
}`

func policy(name, more string) string {
	return fmt.Sprintf(`return {
  name = %q, %s
  decide = function(evaluation)
    if evaluation.results.size == "negative" then return "decline", "too small" end
    if evaluation.results.screen == "negative" then return "review", evaluation.runs.screen.reason end
    return "approve"
  end,
}`, name, more)
}

const (
	ivan      = `{"id":"1","name":"Ivan Petrov","kind":"person","birth_dates":["1961"],"identifiers":["X1"]}`
	otherIvan = `{"id":"2","name":"Ivan Petrov","kind":"person"}`
)

// desk is a server with a list, a policy and two analysts.
type desk struct {
	*Server
	t        *testing.T
	lia, max Caller
}

func newDesk(t *testing.T, options Options) *desk {
	t.Parallel()
	s := Start(t, options)
	d := &desk{Server: s, t: t, lia: s.As("lia", auth.Analyst), max: s.As("max", auth.Analyst)}
	d.list(ivan)
	d.Deploy(screen, Threshold("size", 5), policy("default", ""))
	return d
}

func (d *desk) list(entries ...string) {
	d.t.Helper()
	d.Call("PUT /admin/lists/watch", List(entries...)).Want(http.StatusCreated)
}

// firm has a member whose name is listed.
func firm(number, employees int) string {
	return Company(number, fmt.Sprint(`"employees":`, employees), `"members":[{"name":"Ivan Petrov","document":"P1"}]`)
}

func clean(number, employees int) string {
	return Company(number, fmt.Sprint(`"employees":`, employees))
}

func companyPath(number int) string { return fmt.Sprintf("/companies/GB:%08d", number) }

func (d *desk) decide(company string, want score.Decision) score.Evaluation {
	d.t.Helper()
	e := d.Score(company)[0]
	if e.Decision != want {
		d.t.Fatalf("the policy decided %s (%s), want %s", e.Decision, e.DecisionReason, want)
	}
	return e
}

func (d *desk) cases(query string) []cases.Case {
	d.t.Helper()
	return Get[db.Page[cases.Case]](d.Caller, "/cases?"+query).Items
}

func (d *desk) wantOpen(count int) {
	d.t.Helper()
	if open := d.cases("status=open"); len(open) != count {
		d.t.Fatalf("got %d open cases, want %d: %+v", len(open), count, open)
	}
}

// open gives the only open case.
func (d *desk) open() cases.Detail {
	d.t.Helper()
	d.wantOpen(1)
	return Get[cases.Detail](d.Caller, fmt.Sprint("/cases/", d.cases("status=open")[0].ID))
}

func resolve(who Caller, c cases.Detail, decision string, cleared ...string) Reply {
	who.T.Helper()
	return who.Call(fmt.Sprintf("POST /cases/%d/resolve", c.ID), cases.Resolution{
		Evaluation: c.Evaluation.String(), Decision: decision, Reason: "Ivan Petrov was born in 1985", Cleared: cleared,
	})
}

// clear approves the only open case, with its first match cleared.
func (d *desk) clear() cases.Detail {
	d.t.Helper()
	c := d.open()
	return Decode[cases.Detail](resolve(d.lia, c, "approve", c.Matches[0].ID).Want(http.StatusOK))
}

// wantInForce asks in every way that there is.
func (d *desk) wantInForce(number int, decision score.Decision, by string) {
	d.t.Helper()
	got := Get[history.CompanyScore](d.Caller, companyPath(number))
	if got.Decision != decision || *got.DecidedBy != by {
		d.t.Fatalf("%s by %s is in force, want %s by %s", got.Decision, *got.DecidedBy, decision, by)
	}
	for _, asked := range score.Decisions {
		for _, name := range []string{"", "company"} {
			listed := false
			for _, each := range Get[db.Page[history.CompanyScore]](d.Caller, "/companies?name="+name+"&decision="+string(asked)).Items {
				listed = listed || each.Key == got.Key && *each.DecidedBy == by
			}
			if listed != (asked == decision) {
				d.t.Fatalf("with %s in force, is it listed under %s? %v", decision, asked, listed)
			}
		}
	}
	viewed, err := db.One[score.Decision](d.t.Context(), d.DB,
		"SELECT decision FROM companies WHERE national_id = $1 AND policy = 'default'", got.NationalID)
	if err != nil || viewed != decision {
		d.t.Fatalf("the SQL view has %s (%v), want %s", viewed, err, decision)
	}
}
