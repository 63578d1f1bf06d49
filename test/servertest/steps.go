package servertest

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/assay-engine/assay/admin/access"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/test/testkit"
)

// As gives a caller with a new key in this role, which belongs to a new user of that name.
func (c Caller) As(name string, role auth.Role) Caller {
	c.T.Helper()
	c.Call("POST /admin/users", access.NewUser{Name: name, Roles: []auth.Role{role}}).Want(http.StatusCreated)
	c.Key = Decode[access.IssuedKey](c.Call("POST /admin/keys",
		access.NewKey{Name: name, Role: role, User: name}).Want(http.StatusCreated)).Secret
	return c
}

// Upload stores a new version.
func (c Caller) Upload(source string) catalog.Version {
	c.T.Helper()
	return Decode[catalog.Version](
		c.Call("POST /admin/algorithms", source, "Content-Type", "text/plain").Want(http.StatusCreated),
	)
}

// Activate makes a version live.
func (c Caller) Activate(name string, version int) {
	c.T.Helper()
	c.Call(fmt.Sprintf("POST /admin/algorithms/%s/versions/%d/activate", name, version), nil).Want(http.StatusOK)
}

// Deploy uploads and activates algorithms.
func (c Caller) Deploy(sources ...string) {
	c.T.Helper()
	for _, source := range sources {
		version := c.Upload(source)
		c.Activate(version.Name, version.Version)
	}
}

// Submit queues companies, each given as JSON.
func (c Caller) Submit(companies ...string) []score.Evaluation {
	c.T.Helper()
	return Decode[[]score.Evaluation](c.Call("POST /score_evaluations", List(companies...)).Want(http.StatusAccepted))
}

// Score submits companies and waits for their evaluations.
func (c Caller) Score(companies ...string) []score.Evaluation {
	c.T.Helper()
	return Decode[[]score.Evaluation](c.Call("POST /score_evaluations?wait=1m", List(companies...)).Want(http.StatusOK))
}

// Await gives an evaluation once it has finished.
func (c Caller) Await(id string) (evaluation score.Evaluation) {
	c.T.Helper()
	testkit.Eventually(c.T, "evaluation "+id+" finishes", func() bool {
		evaluation = Get[score.Evaluation](c, "/score_evaluations/"+id)
		return evaluation.Status.Finished()
	})
	return evaluation
}

// List joins JSON values into a list.
func List(values ...string) string { return "[" + strings.Join(values, ",") + "]" }

// Company is a company of a number, with any further fields, as in Company(1, `"employees":5`).
func Company(number int, fields ...string) string {
	return fmt.Sprintf(`{"name":"Company %d","national_id":"%08d","country":"GB"%s}`, number, number,
		strings.Join(append([]string{""}, fields...), ","))
}

// Threshold is an algorithm that finds a company positive if it has at least so many employees.
func Threshold(name string, least int) string {
	return fmt.Sprintf(`return {
  name = %q,
  should_run_for = "company.employees != nil",
  generate_context = function(company)
    return { employees = company.employees }
  end,
  evaluate_context = function(context)
    if context.employees >= %d then
      return "positive", "large enough"
    end
    return "negative", "only " .. context.employees .. " employees"
  end,
}
`, name, least)
}
