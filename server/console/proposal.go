package console

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-engine/assay/admin/backtests"
	"github.com/assay-engine/assay/admin/lists"
	"github.com/assay-engine/assay/admin/review"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
)

// A change travels in a page's address, so that it can be sent to a colleague, with a parameter for each part:
// "script.NAME" and "list.NAME" have a version. A script's 0 retires it, and a blank leaves the part as it is.
const (
	scriptField = "script."
	listField   = "list."
)

func fieldsOf(change catalog.Changeset) url.Values {
	fields := url.Values{}
	for name, version := range change.Versions {
		fields.Set(scriptField+name, strconv.Itoa(version))
	}
	for _, name := range change.Retire {
		fields.Set(scriptField+name, "0")
	}
	for name, version := range change.Lists {
		fields.Set(listField+name, strconv.Itoa(version))
	}
	return fields
}

// proposalPath is the page, within the console, that plans a change.
func proposalPath(change catalog.Changeset) string {
	return "/releases/new?" + fieldsOf(change).Encode()
}

// proposed reads a change, and the lists whose loss is confirmed, from the address.
func (r *request) proposed() (proposed review.NewRelease) {
	fields, _ := url.ParseQuery(string(r.http.Request().URI().QueryString()))
	proposed.Versions, proposed.Lists = map[string]int{}, map[string]int{}
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		script, isScript := strings.CutPrefix(field, scriptField)
		list, isList := strings.CutPrefix(field, listField)
		switch value := fields.Get(field); {
		case value == "":
		case isScript && value == "0":
			proposed.Retire = append(proposed.Retire, script)
		case isScript:
			proposed.Versions[script] = whole(value)
		case isList:
			proposed.Lists[list] = whole(value)
			if slices.Contains(fields["confirm"], list) {
				proposed.Confirm = append(proposed.Confirm, list)
			}
		}
	}
	return proposed
}

type proposalPage struct {
	review.NewRelease
	Choices          []choice
	Plan             *review.ReleasePlan // nil until a part is chosen
	Backtest, Shadow *report             // the newest of this very change; each may be nil
}

// choice is what a change may do with one script or list.
type choice struct {
	Name, Field, Kind string
	Live              int
	Options           []option
	Chosen            string
}

type option struct{ Value, Label string }

// Action is the address of one of the page's forms.
func (p *proposalPage) Action(path string) string {
	fields := fieldsOf(p.Changeset)
	fields["confirm"] = p.Confirm
	return root + path + "?" + fields.Encode()
}

// Confirms reports whether a list's loss is accepted.
func (p *proposalPage) Confirms(list string) bool { return slices.Contains(p.Confirm, list) }

// Holds reports whether asking for the release would put a list before those who may confirm its loss.
func (p *proposalPage) Holds() bool {
	return slices.ContainsFunc(p.Plan.Parts,
		func(part review.PlannedPart) bool { return part.Loss != "" && !p.Confirms(part.Name) })
}

func (c *console) proposalPage(r *request) error {
	live, err := c.admin.Reviews.CurrentRelease(r.ctx)
	if err != nil {
		return err
	}
	page := &proposalPage{NewRelease: r.proposed()}
	page.Expected = &live.Number
	if err := c.addChoices(r, page, live); err != nil {
		return err
	}
	if page.Size() == 0 {
		return r.page("proposal", "New release", page)
	}
	if page.Plan, err = c.admin.Reviews.Plan(r.ctx, r.who, page.NewRelease); err != nil {
		return err
	}
	backtest, shadow, err := c.admin.Backtests.Latest(r.ctx, page.Changeset)
	if err != nil {
		return err
	}
	if page.Backtest, err = c.glimpse(r, backtest); err != nil {
		return err
	}
	if page.Shadow, err = c.glimpse(r, shadow); err != nil {
		return err
	}
	return r.page("proposal", "New release", page)
}

// glimpse is a report with its first few changes, or nil for none.
func (c *console) glimpse(r *request, backtest *backtests.Backtest) (*report, error) {
	if backtest == nil {
		return nil, nil
	}
	return c.report(r, backtest, "", db.Paging{Limit: 5})
}

var recentVersions = db.Paging{Limit: 20}

func (c *console) addChoices(r *request, page *proposalPage, live *catalog.Release) error {
	scripts, err := c.admin.Algorithms.List(r.ctx, everything)
	if err != nil {
		return err
	}
	for _, script := range scripts.Items {
		versions, err := c.admin.Algorithms.Versions(r.ctx, script.Name, recentVersions)
		if err != nil {
			return err
		}
		row := choice{Name: script.Name, Field: scriptField + script.Name, Kind: "Algorithm"}
		if row.Live = live.Algorithms[script.Name]; versions.Items[0].IsPolicy() {
			row.Kind = "Policy"
		}
		for _, version := range versions.Items {
			row.offer(version.Version, fmt.Sprintf("%s · %.50s", version.CreatedBy, version.Message))
		}
		if row.Live != 0 {
			row.Options = append(row.Options, option{"0", "Retire"})
		}
		page.addChoice(row)
	}
	states, err := lists.States(r.ctx, c.queue.DB)
	if err != nil {
		return err
	}
	for _, list := range states {
		versions, err := c.admin.Lists.Versions(r.ctx, list.Name, recentVersions)
		if err != nil {
			return err
		}
		row := choice{Name: list.Name, Field: listField + list.Name, Kind: "List", Live: live.Lists[list.Name]}
		for _, version := range versions.Items {
			row.offer(version.Version, fmt.Sprintf("%s · %s", version.Status, plural(version.Entries, "entry")))
		}
		page.addChoice(row)
	}
	return nil
}

func (c *choice) offer(version int, about string) {
	if version != c.Live {
		label := strings.TrimSuffix(fmt.Sprintf("v%d · %s", version, about), " · ")
		c.Options = append(c.Options, option{strconv.Itoa(version), label})
	}
}

// addChoice keeps a chosen version among the options, however old it is.
func (p *proposalPage) addChoice(row choice) {
	row.Chosen = fieldsOf(p.Changeset).Get(row.Field)
	if !slices.ContainsFunc(row.Options, func(o option) bool { return o.Value == row.Chosen }) && whole(row.Chosen) > 0 {
		row.offer(whole(row.Chosen), "")
	}
	if len(row.Options) > 0 {
		p.Choices = append(p.Choices, row)
	}
}

func (c *console) publish(r *request) error {
	proposed := r.proposed()
	proposed.Expected = new(whole(r.form("live")))
	released, err := c.admin.Reviews.Publish(r.ctx, r.who, proposed)
	if err != nil {
		return err
	}
	return r.done(nil, "/releases", "Release %d is live. Every submission from now on uses it.", released.Number)
}

func (c *console) backtestProposal(r *request) error {
	request := backtests.ChangeBacktest{Changeset: r.proposed().Changeset, NewBacktest: r.scope()}
	if _, err := c.admin.Backtests.StartChange(r.ctx, r.who, request); err != nil {
		return err
	}
	return r.redirect(proposalPath(request.Changeset) + "#backtest")
}

func (c *console) shadowProposal(r *request) error {
	shadow, _, err := c.admin.Shadows.StartChange(r.ctx, r.who, r.proposed().Changeset)
	if err != nil {
		return err
	}
	return r.redirect(proposalPath(shadow.Change) + "#shadow")
}

func (c *console) stopProposalShadow(r *request) error {
	shadow, err := c.admin.Shadows.StopByID(r.ctx, r.who, r.param("id"))
	if err != nil {
		return err
	}
	return r.redirect(proposalPath(shadow.Change) + "#shadow")
}
