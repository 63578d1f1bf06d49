package mention_test

import (
	"cmp"
	"fmt"
	"testing"

	"github.com/assay-engine/assay/admin/privacy/mention"
	"github.com/assay-engine/assay/engine/score"
)

func named(subject mention.Subject, name string) mention.Subject {
	subject.AddName(name)
	return subject
}

func TestWhatCountsAsAMention(t *testing.T) {
	person, long := named(mention.Person("20200115"), "Maria Conceição"), mention.Person("529.982.247-25")
	common, short := person, mention.Person("42")
	common.Namesake = true
	company, bank := named(mention.Company("uk", "SC421617"), "Zenith"), mention.Company("BR", "00000000000191")
	british, french := named(mention.Company("GB", "01310100"), "Zenith"), mention.Company("France", "01310100")
	for _, c := range []struct {
		subject                mention.Subject
		fields, context, found string
	}{
		{person, `,"members":[{"document":"20.200.115"}]`, ``, "snapshot"},
		{person, `,"tax":"202.001 - 15"`, ``, "snapshot"},
		{person, `,"code":"(2020) 01+15"`, ``, "doubtful"},
		{person, ``, `{"document":20200115}`, "run"},
		{person, ``, `"passport no. 202-001-15"`, "run"},
		{person, ``, `"by CONCEIÇÃO, Maria"`, "run"},
		{person, ``, `"by Maria Concei\u00e7\u00e3o"`, "run"},
		{person, ``, `["2020-01-15","120200115","202001159","0.20200115","x20200115",20200115]`, ""},
		{person, `,"revenue":20200115`, `"revenue is 20200115"`, ""},
		{person, `,"founded":"20200115"`, `{"since":"20200115"}`, "doubtful"},
		{person, `,"founded":"20200115"`, `"by Maria Conceição"`, "run"},
		{person, `,"note":"order 20200115"`, ``, "doubtful"},
		{person, `,"members":[{"name":"Maria Conceição","document":"7"}]`, `"Maria Conceição"`, ""},
		{person, `,"members":[{"name":"Maria Conceição"}]`, ``, "doubtful"},
		{person, `,"members":[{"name":"Other","document":"AB20200115"}]`, ``, "doubtful"},
		{person, `,"members":[{"name":"Other","document":"20200115-1"}]`, ``, "doubtful"},
		{person, `,"members":[{"name":"Maria Conceição","document":"20200115-1"}]`, ``, "snapshot"},
		{common, ``, `"Maria Conceição"`, "doubtful"},
		{common, ``, `"Maria Conceição (20200115)"`, "run"},

		{long, `,"members":[{"document":"CPF52998224725"}]`, ``, "snapshot"},
		{long, `,"members":[{"document":"52998224725-1"}]`, ``, "snapshot"},
		{long, `,"members":[{"document":"cpf: 529.982.247-25/1"}]`, ``, "snapshot"},
		{long, `,"members":[{"document":"529982247251"}]`, ``, ""},
		{long, `,"owners":{"52998224725":0.5}`, ``, "snapshot"},
		{long, `,"cpf":52998224725`, ``, "snapshot"},
		{long, `,"phone":"52 99822-4725"`, `"call 52 99822-4725"`, "doubtful"},
		{long, `,"revenue":52998224725`, `"revenue is 52998224725"`, "doubtful"},
		{long, ``, `"see\n529-982-247-25."`, "run"},
		{long, ``, `"see 529.982.247–25"`, "run"},
		{long, ``, `"see 529‑982‑24725"`, "run"},
		{long, ``, `"see\f52998224725"`, "run"},
		{long, ``, `"CPF52998224725"`, "run"},
		{long, ``, `"holder 52998224725-1."`, "run"},
		{long, ``, `"REF52998224725"`, "doubtful"},
		{long, ``, `["152998224725","52998224725.50","52998224725-12"]`, ""},
		{mention.Person("CPF 52998224725-1"), `,"members":[{"document":"529.982.247-25"}]`, ``, "snapshot"},
		{mention.Person("52998224725-1"), `,"members":[{"document":"529982247251"}]`, ``, "snapshot"},

		{short, `,"members":[{"document":"4-2"}]`, ``, "snapshot"},
		{short, `,"employees":42,"documents_filed":42`, `"42 filings"`, ""},
		{short, ``, `{"code":"42"}`, "doubtful"},

		{company, ``, `{"key":"GB:SC421617"}`, "run"},
		{company, ``, `"VAT GBSC421617"`, "run"},
		{company, ``, `{"key":"IE:SC421617","national_id":"SC421617","country":"IE"}`, ""},
		{company, ``, `{"national_id":"SC421617","country":"United Kingdom"}`, "run"},
		{company, ``, `"at its zenith"`, "doubtful"},
		{bank, `,"employees":191`, `{"employees":191}`, ""},
		{bank, `,"invoice":"00000000000191"`, ``, "doubtful"},
		{bank, ``, `"owned by 00.000.000/0001-91"`, "run"},
		{british, `,"postcode":"01310-100"`, `"in 01310-100"`, "doubtful"},
		{british, `,"members":[{"name":"Jean","document":"01310100"}]`, ``, "doubtful"},
		{british, `,"members":[{"name":"Zenith","document":"01310100"}]`, ``, "snapshot"},
		{british, `,"members":[{"document":"01310100","country":"GBR"}]`, ``, "snapshot"},
		{british, ``, `["FR:01310100"]`, ""},
		{british, ``, `["GB:01310100"]`, "run"},
		{french, `,"members":[{"document":"01310100"}]`, ``, "snapshot"},
	} {
		snapshot, err := score.ParseCompany([]byte(`{"name":"Other","national_id":"1","country":"FR"` + c.fields + `}`))
		if err != nil {
			t.Fatal(err)
		}
		search := mention.NewSearch(c.subject)
		run := score.Run{Context: []byte(cmp.Or(c.context, "null"))}
		evaluation := &score.Evaluation{Company: snapshot.Snapshot, Runs: []score.Run{run}}
		finding, found := search.In(evaluation, snapshot), ""
		switch {
		case finding.Snapshot:
			found = "snapshot"
		case len(finding.Runs) > 0:
			found = "run"
		case finding.Doubtful:
			found = "doubtful"
		}
		if found != c.found || found != "" && !search.Possible(evaluation) {
			t.Errorf("%s in %s%s: found %q, want %q, and past the quick look",
				c.subject.Identifier, c.fields, c.context, found, c.found)
		}
	}
}

func TestWhatATombstoneKeeps(t *testing.T) {
	search := mention.NewSearch(named(mention.Person("52998224725"), "Maria da Conceição Silva"))
	for company, want := range map[score.Subject]string{
		{Name: "Padaria Boa", NationalID: "7"}:           "&{Padaria Boa 7 }",
		{Name: "Silva Transportes", NationalID: "7"}:     "&{Silva Transportes 7 }",
		{Name: "Maria Silva ME", NationalID: "7"}:        "&{ 7 }",
		{Name: "MCS 52998224725", NationalID: "7"}:       "&{ 7 }",
		{Name: "Padaria", NationalID: "529.982.247-25"}:  "<nil>",
		{Name: "Padaria", NationalID: "CPF 52998224725"}: "<nil>",
	} {
		if got := fmt.Sprint(search.Remains(company)); got != want {
			t.Errorf("%v leaves %s, want %s", company, got, want)
		}
	}
}
