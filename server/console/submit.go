package console

import (
	"crypto/rand"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/store"
	"github.com/assay-engine/assay/queue"
)

// resultPatience is how long a request waits for results. The page asks again after that.
const resultPatience = 2 * time.Second

func (c *console) submitPage(r *request) error {
	var page struct {
		Once     string
		Policies []string // that are live, besides the default one
	}
	for _, policy := range c.queue.Catalog.Current().Policies {
		if policy.Name != score.DefaultPolicy {
			page.Policies = append(page.Policies, policy.Name)
		}
	}
	page.Once = rand.Text()
	return r.page("submit", "Score companies", page)
}

// idempotency makes a form that is sent twice count once.
func idempotency(r *request, content []byte) *store.Idempotency {
	return store.NewIdempotency(r.who.Actor(), r.form("once")+auth.HashKey(string(content)), content)
}

func (c *console) submitCompany(r *request) error {
	company, err := companyOf(r)
	if err != nil {
		return err
	}
	return r.showReceipt(c.queue.Submit(r.ctx, queue.Submission{
		Companies: []*score.Company{company}, Policy: r.form("policy"), By: r.who.Actor(),
		Idempotency: idempotency(r, company.Snapshot), Wait: resultPatience,
	}))
}

// companyOf joins the form's own fields with those given as JSON, which stay as they were written.
func companyOf(r *request) (*score.Company, error) {
	fields := map[string]jsontext.Value{}
	if more := r.field("more"); more != "" {
		if _, err := score.DecodeJSON([]byte(more)); err != nil {
			return nil, score.Invalid("more fields", "%v", err)
		} else if !strings.HasPrefix(more, "{") || json.Unmarshal([]byte(more), &fields) != nil {
			return nil, score.Invalid("more fields", "must be a JSON object, in { and }")
		}
	}
	for _, name := range []string{"name", "national_id", "country"} {
		if text := r.field(name); text != "" {
			fields[name], _ = jsontext.AppendQuote(nil, text) // it mends what is not UTF-8
		}
	}
	snapshot, err := json.Marshal(fields, json.Deterministic(true))
	if err != nil {
		return nil, err
	}
	return score.ParseSubmission(snapshot)
}

func (r *request) showReceipt(receipt *queue.Receipt, err error) error {
	if err != nil {
		return err
	}
	return r.redirect("/evaluations/" + receipt.Evaluations[0].ID)
}
