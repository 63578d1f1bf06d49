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

func (c *console) submitPage(v *visit) error { return v.page("submit", "Score companies", rand.Text()) }

// idempotency makes a form that is sent twice count once.
func idempotency(v *visit, content []byte) *store.Idempotency {
	return store.NewIdempotency(v.who.Actor(), v.form("once")+auth.HashKey(string(content)), content)
}

func (c *console) submitCompany(v *visit) error {
	company, err := companyOf(v)
	if err != nil {
		return err
	}
	return v.showReceipt(c.queue.Submit(v.ctx, queue.Submission{
		Companies: []*score.Company{company}, Idempotency: idempotency(v, company.Snapshot), Wait: resultPatience,
	}))
}

// companyOf joins the form's own fields with those given as JSON, which stay as they were written.
func companyOf(v *visit) (*score.Company, error) {
	fields := map[string]jsontext.Value{}
	if more := v.field("more"); more != "" {
		if _, err := score.DecodeJSON([]byte(more)); err != nil {
			return nil, score.Invalid("more fields", "%v", err)
		} else if !strings.HasPrefix(more, "{") || json.Unmarshal([]byte(more), &fields) != nil {
			return nil, score.Invalid("more fields", "must be a JSON object, in { and }")
		}
	}
	for _, name := range []string{"name", "national_id", "country"} {
		if text := v.field(name); text != "" {
			fields[name], _ = jsontext.AppendQuote(nil, text) // it mends what is not UTF-8
		}
	}
	snapshot, err := json.Marshal(fields, json.Deterministic(true))
	if err != nil {
		return nil, err
	}
	return score.ParseSubmission(snapshot)
}

func (v *visit) showReceipt(receipt *queue.Receipt, err error) error {
	if err != nil {
		return err
	}
	return v.redirect("/evaluations/" + receipt.Evaluations[0].ID)
}
