package model

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"

	"github.com/assay-engine/assay/scripts"
	"github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

// Cases have a world of their own, with a list and two policies, in which each step has at most one submission.

var deskPolicies = []string{"default", "lending"}

const deskPolicy = `return {
  name = %q,
  decide = function(evaluation)
    if evaluation.results.size == "negative" then return "decline" end
    return evaluation.results.watch_list == "negative" and "review" or "approve"
  end,
}`

var strictness = []string{"approve", "review", "decline"}

// application is the facts of a company. Its only member has a listed name, if it has a document.
type application struct {
	employees int
	document  string
}

// match is what a clearing binds, within a company.
type match struct {
	document string
	edition  int // of the entry
}

// finding is an evaluation.
type finding struct {
	application
	id       string
	hit      match // zero for none
	leftOut  match // because it was cleared
	decision string
}

// account is a company under a policy.
type account struct {
	company company
	policy  string
}

// clearing binds every policy, and remembers under which it was made.
type clearing struct{ id, policy string }

// customer is all that the model knows of an account.
type customer struct {
	account
	current    finding
	open, last int // cases, or 0
	ruling     string
	seen       finding // by the analyst who made the ruling
	inForce    string  // and by whom
}

type desk struct {
	*world
	customers map[account]*customer
	cleared   map[company]map[match]clearing
	edition   int
	opened    int
}

var deskSteps = []func(*desk, *customer){
	(*desk).apply, (*desk).apply, (*desk).apply, (*desk).applyAgain, (*desk).applyAgain, (*desk).applyAgain,
	(*desk).decide, (*desk).decide, (*desk).decide, (*desk).reopen, (*desk).withdraw, (*desk).disturb,
}

func TestCasesAgreeWithTheirModel(t *testing.T) {
	t.Parallel()
	screen, err := scripts.Files.ReadFile("watch_list.lua")
	servertest.Check(t, err)
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			w := &world{t: t, server: servertest.Start(t, servertest.Options{}), random: rand.New(rand.NewPCG(seed, 1))}
			d := &desk{world: w, customers: map[account]*customer{}, cleared: map[company]map[match]clearing{}}
			d.server.Deploy(string(screen), servertest.Threshold("size", 10))
			for _, policy := range deskPolicies {
				d.server.Deploy(fmt.Sprintf(deskPolicy, policy))
			}
			d.editEntry()
			for range 3 * *stepCount {
				key := account{pick(w, companies[:2]), pick(w, deskPolicies)}
				step := pick(w, deskSteps)
				if d.customers[key] == nil {
					d.customers[key], step = &customer{account: key}, (*desk).apply
				}
				if d.cleared[key.company] == nil {
					d.cleared[key.company] = map[match]clearing{}
				}
				step(d, d.customers[key])
				d.checkCases()
			}
		})
	}
}

func (d *desk) apply(c *customer) {
	d.score(c, application{pick(d.world, []int{5, 10, 10, 11}), pick(d.world, []string{"", "P1", "P1", "P2"})})
}

func (d *desk) applyAgain(c *customer) { d.score(c, c.current.application) }

func (d *desk) score(c *customer, a application) {
	d.t.Logf("submit %v %+v", c.account, a)
	submitted := facts{Name: "Aurora", Country: c.company.country(), NationalID: c.company.nationalID(), Employees: a.employees}
	if a.document != "" {
		submitted.Members = []member{{Name: "Malvolio Grice", Document: a.document}}
	}
	reply := d.server.Call("POST /score_evaluations?wait=1m&policy="+c.policy, []facts{submitted}).Want(http.StatusOK)
	d.evaluated(c, a, servertest.Decode[[]evaluationReply](reply)[0].ID)
}

func (d *desk) evaluated(c *customer, a application, id string) {
	found := finding{application: a, id: id, decision: "approve"}
	if hit := (match{a.document, d.edition}); d.cleared[c.company][hit].id != "" {
		found.leftOut = hit
	} else if a.document != "" {
		found.hit, found.decision = hit, "review"
	}
	if a.employees < 10 {
		found.decision = "decline"
	}
	c.current, c.inForce = found, found.decision+" by policy"
	stands := a == c.seen.application && (found.hit == match{} || found.hit == c.seen.hit)
	switch {
	case c.ruling == "" && (c.open != 0 || found.decision != "review"):
	case c.ruling == "":
		d.openCase(c)
	case c.open != 0:
		c.putStricterInForce()
	case stands, c.ruling == "decline" && found.decision == "decline":
		c.inForce = c.ruling + " by admin"
	case c.ruling == "approve" && found.decision == "approve":
		c.ruling = ""
	default:
		d.openCase(c)
		c.putStricterInForce()
	}
}

func (d *desk) openCase(c *customer) {
	d.opened++
	c.open, c.last = d.opened, d.opened
}

func (c *customer) putStricterInForce() {
	c.inForce = c.current.decision + " by policy"
	if slices.Index(strictness, c.ruling) >= slices.Index(strictness, c.current.decision) {
		c.inForce = c.ruling + " by admin"
	}
}

type caseReply struct {
	ID         int    `json:"id"`
	Evaluation string `json:"evaluation_id"`
	Matches    []struct {
		ID string `json:"id"`
	} `json:"matches"`
}

func (d *desk) decide(c *customer) {
	ruling := pick(d.world, []string{"approve", "approve", "decline"})
	path, cleared := fmt.Sprintf("/companies/%s/override?policy=%s", c.company, c.policy), []string{}
	if c.open == 0 {
		d.openCase(c)
	} else if path = fmt.Sprintf("/cases/%d/resolve", c.open); c.current.hit != (match{}) && d.oneIn(2) {
		id := servertest.Get[caseReply](d.server.Caller, fmt.Sprint("/cases/", c.open)).Matches[0].ID
		if cleared = []string{id}; d.cleared[c.company][c.current.hit].id == "" {
			d.cleared[c.company][c.current.hit] = clearing{id, c.policy}
		}
	}
	d.t.Logf("%s: %s, clearing %v", path, ruling, cleared)
	d.server.Call("POST "+path, map[string]any{
		"evaluation_id": c.current.id, "decision": ruling, "reason": "I have looked", "cleared": cleared,
	}).Want(http.StatusOK)
	c.open, c.ruling, c.seen, c.inForce = 0, ruling, c.current, ruling+" by admin"
}

func (d *desk) reopen(c *customer) {
	if c.last == 0 {
		return
	}
	d.t.Logf("reopen %d", c.last)
	reply := d.server.Call(fmt.Sprintf("POST /cases/%d/reopen", c.last), `{"reason":"A doubt"}`)
	if c.open != 0 {
		reply.Want(http.StatusConflict)
		return
	}
	reply.Want(http.StatusOK)
	c.open = c.last
	c.putStricterInForce()
}

// withdraw reopens the case that cleared the match, and takes up each other decision that had the match before it.
func (d *desk) withdraw(asker *customer) {
	hit := match{asker.current.document, d.edition}
	made := d.cleared[asker.company][hit]
	if made.id == "" {
		return
	}
	d.t.Logf("withdraw %+v of %s", hit, asker.company)
	reply := d.server.Call("POST /clearings/"+made.id+"/withdraw", `{"reason":"It is him"}`).Want(http.StatusOK)
	delete(d.cleared[asker.company], hit)
	for _, policy := range deskPolicies {
		c := d.customers[account{asker.company, policy}]
		if c == nil {
			continue
		}
		if c.seen.hit == hit {
			c.seen.hit = match{}
		}
		switch {
		case c.open != 0:
		case policy == made.policy:
			c.open = servertest.Decode[caseReply](reply).ID
			c.putStricterInForce()
		case c.current.hit == hit, c.current.leftOut == hit:
			d.openCase(c)
			c.putStricterInForce()
		}
	}
}

func (d *desk) disturb(c *customer) {
	switch d.random.IntN(3) {
	case 0:
		d.restart()
	case 1:
		d.editEntry()
	default:
		d.erase(party{company: c.company})
		delete(d.cleared, c.company)
		maps.DeleteFunc(d.customers, func(key account, _ *customer) bool { return key.company == c.company })
	}
}

// editEntry changes the entry's content, on which monitoring re-screens every company that has the member.
func (d *desk) editEntry() {
	d.edition++
	d.t.Logf("edition %d", d.edition)
	entry := fmt.Sprintf(`[{"id":"1","name":"Malvolio Grice","fields":{"edition":%d}}]`, d.edition)
	d.server.Call("PUT /admin/lists/sanctions", entry).Want(http.StatusCreated)
	testkit.Eventually(d.t, "the re-screening ends", func() bool {
		path := fmt.Sprintf("/admin/lists/sanctions/versions/%d/screening", d.edition)
		return servertest.Get[map[string]any](d.server.Caller, path)["status"] == "processed"
	})
	// In the order of the feed, which numbers the cases.
	feed := servertest.Get[struct {
		Items []struct {
			ID      string `json:"id"`
			Company *facts `json:"company"`
			Cause   string `json:"cause"`
			Policy  string `json:"policy"`
		} `json:"items"`
	}](d.server.Caller, "/events?limit=1000")
	for _, e := range feed.Items[d.feed.read:] {
		if e.Cause == "list" {
			c := d.customers[account{e.Company.company(), e.Policy}]
			d.evaluated(c, c.current.application, e.ID)
		}
	}
	d.feed.read = len(feed.Items)
}

func (d *desk) checkCases() {
	d.t.Helper()
	want, got := map[int]string{}, map[int]string{}
	for key, c := range d.customers {
		if c.open != 0 {
			want[c.open] = c.current.id
		}
		inForce := servertest.Get[struct {
			Decision string `json:"decision"`
			By       string `json:"decided_by"`
			Policy   string `json:"policy_decision"`
		}](d.server.Caller, fmt.Sprintf("/companies/%s?policy=%s", key.company, key.policy))
		same(d.world, fmt.Sprint(key, " by the policy"), c.current.decision, inForce.Policy)
		same(d.world, fmt.Sprint(key, " in force"), c.inForce, inForce.Decision+" by "+inForce.By)
	}
	for _, open := range servertest.Get[struct {
		Items []caseReply `json:"items"`
	}](d.server.Caller, "/cases?status=open").Items {
		got[open.ID] = open.Evaluation
	}
	same(d.world, "the open cases", want, got)
}
