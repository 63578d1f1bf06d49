package mention_test

import (
	"cmp"
	"testing"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/mention"
)

func TestWhatCountsAsAMention(t *testing.T) {
	person := mention.Subject{Person: true, Identifier: "20200115", Names: []string{"conceicao maria"}}
	common := mention.Subject{Person: true, Identifier: "20200115", Names: person.Names, Namesake: true}
	short := mention.Subject{Person: true, Identifier: "42"}
	company := mention.Subject{Country: "GB", Identifier: "SC421617", Names: []string{"zenith"}}
	for _, c := range []struct {
		subject                mention.Subject
		fields, context, found string
	}{
		{person, `,"members":[{"document":"20.200.115"}]`, ``, "snapshot"},
		{person, `,"owners":{"20200115":0.5}`, ``, "snapshot"},
		{person, ``, `"see\n202-001-15."`, "run"},
		{person, `,"tax":"202.001 - 15"`, ``, "snapshot"},
		{person, ``, `"see 202.001–15"`, "run"},
		{person, ``, `"see 202‑001‑15"`, "run"},
		{person, `,"tax":"(2020) 01+15"`, ``, "doubtful"},
		{person, ``, `{"document":20200115}`, "run"},
		{person, ``, `"by CONCEIÇÃO, Maria"`, "run"},
		{person, ``, `"by Maria Concei\u00e7\u00e3o"`, "run"},
		{person, ``, `"see\f20200115"`, "run"},
		{person, ``, `["2020-01-15","120200115","202001159","0.20200115","x20200115",20200115]`, ""},
		{person, `,"revenue":20200115`, `"revenue is 20200115"`, ""},
		{person, `,"members":[{"name":"Maria Conceição","document":"7"}]`, `"Maria Conceição"`, ""},
		{person, `,"members":[{"name":"Maria Conceição"}]`, ``, "doubtful"},
		{common, ``, `"Maria Conceição"`, "doubtful"},
		{short, `,"members":[{"document":"4-2"}]`, ``, "snapshot"},
		{short, `,"employees":42`, `"42 filings"`, ""},
		{short, ``, `{"code":"42"}`, "doubtful"},
		{company, ``, `{"key":"GB:SC421617"}`, "run"},
		{company, ``, `"VAT GBSC421617"`, "run"},
		{company, ``, `{"key":"IE:SC421617","national_id":"SC421617","country":"IE"}`, ""},
		{company, ``, `{"national_id":"SC421617","country":"United Kingdom"}`, "run"},
		{company, ``, `"at its zenith"`, "doubtful"},
	} {
		snapshot, err := score.ParseCompany([]byte(`{"name":"Other","national_id":"1"` + c.fields + `}`))
		if err != nil {
			t.Fatal(err)
		}
		search := mention.NewSearch(c.subject)
		finding := search.In(&score.Evaluation{Runs: []score.Run{{Context: []byte(cmp.Or(c.context, "null"))}}}, snapshot)
		found := ""
		switch {
		case finding.Snapshot:
			found = "snapshot"
		case len(finding.Runs) > 0:
			found = "run"
		case finding.Doubtful:
			found = "doubtful"
		}
		if found != c.found || found != "" && !search.Possible([]byte(c.fields+c.context)) {
			t.Errorf("%s in %s%s: found %q, want %q, and past the quick look", c.subject.Identifier, c.fields, c.context, found, c.found)
		}
	}
}
