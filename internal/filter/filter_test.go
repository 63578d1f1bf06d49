package filter_test

import (
	"context"
	"strings"
	"testing"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/filter"
	"github.com/assay-engine/assay/internal/record"
)

// acme spells its country as an earlier release may have stored it.
const acme = `{"name":"Acme","national_id":"7","country":"uk","sector":"bank"}`

// stored gives a record of a company, after an edit such as an erasure makes.
func stored(t *testing.T, snapshot string, edit func(*record.Summary)) record.Record {
	t.Helper()
	company, err := score.ParseCompany([]byte(snapshot))
	if err != nil {
		t.Fatal(err)
	}
	whole := record.Summary{Evaluation: score.NewEvaluation(company, score.Now()), Subject: &company.Subject}
	whole.Status, whole.TrustScore = score.Processed, -8
	edit(&whole)
	return record.New(record.NewID(0), whole)
}

func intact(*record.Summary)           {}
func memberErased(h *record.Summary)   { h.Erase(score.Now()) }
func namesakeErased(h *record.Summary) { memberErased(h); h.Subject.Name = "" }
func companyErased(h *record.Summary)  { memberErased(h); h.Subject = nil }

func TestAFilterReadsWhatAnErasureLeavesAndGuessesNothing(t *testing.T) {
	for _, c := range []struct {
		edit    func(*record.Summary)
		where   string
		matches bool
		failure string
	}{
		{intact, `company.country == "GB" && company.sector == "bank"`, true, ""},
		{intact, `company.sales > 1`, false, "company.sales is missing"},
		{memberErased, `company.country == "GB" && company.name == "Acme" && company.national_id == "7"`, true, ""},
		{memberErased, `company.country == "BR" && company.sector == "bank"`, false, ""},
		{memberErased, `company.sector != "shop"`, false, "company.sector has been erased"},
		{memberErased, `len(company.members) == 0`, false, "company.members has been erased"},
		{memberErased, `let c = company; c.sector == nil`, false, "snapshot has been erased"},
		{namesakeErased, `company.name != "Acme"`, false, "company.name has been erased"},
		{companyErased, `company.country != "BR"`, false, ""},
		{companyErased, `trust_score < 0`, true, ""},
	} {
		where, err := filter.Compile(c.where, "")
		if err != nil {
			t.Fatal(err)
		}
		rec := stored(t, acme, c.edit)
		verdict, err := where.Apply(rec)
		if err != nil || verdict.Matches != c.matches {
			t.Errorf("%s: got %+v, %v", c.where, verdict, err)
		}
		var failures filter.Failures
		failures.Note(rec.ID, verdict)
		got, err := where.Explain(t.Context(), failures, func(context.Context, []record.ID) ([]record.Record, error) {
			return []record.Record{rec}, nil
		})
		switch {
		case err != nil:
			t.Fatal(err)
		case c.failure == "" && got != filter.FilterErrors{}:
			t.Errorf("%s failed: %+v", c.where, got.LastError)
		case c.failure != "" && (got.Errors != 1 || !strings.Contains(got.LastError.Message, c.failure)):
			t.Errorf("%s: got %+v, want %q", c.where, got.LastError, c.failure)
		}
	}
}
