// Package demo is the made-up world of `assay demo`: companies, a sanctions list and a registry.
// Any likeness to a real company or person is chance.
package demo

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

// Company is a submission.
type Company struct {
	Name           string   `json:"name"`
	NationalID     string   `json:"national_id"`
	Country        string   `json:"country"`
	Type           string   `json:"type"`
	Description    string   `json:"business_description"`
	IncorporatedOn string   `json:"incorporated_on"`
	Members        []Member `json:"members"`
}

// Member owns part of a company.
type Member struct {
	Name     string `json:"name"`
	Document string `json:"document"`
	Share    int    `json:"share"`
	Country  string `json:"country,omitempty"` // of the document
}

// Showcase is a few companies that between them meet every starter algorithm. Each may depend on those before it.
func Showcase(now time.Time) []Company {
	ago := func(days int) string { return now.AddDate(0, 0, -days).Format(time.DateOnly) }
	ana, oskar := Member{"Ana Quintela", "BR-52998224", 100, "BR"}, Member{"Oskar Vellmann", "DE-70112458", 50, "DE"}
	return []Company{
		{"Padaria Aurora Ltda", "11.222.333/0001-81", "BR", "Ltda", "Bakery and coffee shop", ago(4400), []Member{ana}},
		{
			"Transportes Jacarandá SA", "11.222.333/0002-00", "BR", "SA", "Road freight", ago(2900),
			[]Member{{"Caio Brandão", "BR-11144477", 100, "BR"}},
		},
		{
			"Lucky Heron Leisure Ltd", "09911204", "GB", "Ltd", "Online casino and sports betting", ago(90),
			[]Member{{"Imogen Thrale", "GB-44817702", 60, "GB"}},
		},
		{
			"Krasnoyar Maritime Trading Ltd", "HE771302", "CY", "Ltd", "Ship chartering", ago(1500),
			[]Member{oskar, {"Dmitri Zhelezov", "RU-66120093", 50, "RU"}},
		},
		{
			"Vellmann Logistik GmbH", "HRB88213", "DE", "GmbH", "Freight forwarding", ago(3300),
			[]Member{oskar, {"Greta Vellmann", "DE-70112459", 50, "DE"}},
		},
		{
			"Old Mill Textiles Ltd", "04410299", "GB", "Ltd", "Wool weaving", ago(9000),
			[]Member{{"Edmund Harrowby", "GB-20931185", 100, "GB"}},
		},
	}
}

var (
	stems = strings.Fields(`Alder Amber Arbor Basalt Beacon Birch Bramble Cedar Cobalt Copper Delta Ember Fable
		Fern Flint Garnet Harbor Hazel Heron Indigo Juniper Kestrel Larch Linden Maple Meadow
		Nimbus Onyx Orchard Pebble Quarry Rowan Sable Summit Thistle Umber Vale Willow Wren
		Yarrow`)
	places     = strings.Fields("Bay Bridge Brook Court Creek Cross Field Gate Grove Hill Lane Park Point Ridge Row Valley")
	firstNames = strings.Fields(`Amara Beatriz Callum Dara Elif Farid Greta Hugo Ines Jonas Keiko Lars Mirela Noor Otto
		Priya Quentin Rosa Samir Tessa`)
	lastNames = strings.Fields(`Abara Bellamy Castellan Dunmore Eskildsen Fontaine Galloway Hartigan Ivers Jansky
		Kowal Lindqvist Marchetti Novak Okoro Pellerin`)

	trades = []struct{ name, description string }{
		{"Foods", "Wholesale of dairy and baked goods"}, {"Freight", "Road freight and warehousing"},
		{"Software", "Payroll software for small firms"}, {"Timber", "Sawmilling and timber supply"},
		{"Solar", "Installation of solar panels"}, {"Clinics", "Outpatient physiotherapy"},
		{"Print", "Commercial printing"}, {"Marine", "Boat repair and moorings"},
		{"Textiles", "Import of fabrics"}, {"Catering", "Event catering"},
		{"Roofing", "Roofing and guttering"}, {"Optics", "Retail of spectacles"},
		{"Analytics", "Market research"}, {"Leasing", "Leasing of farm machinery"},
		{"Leisure", "Arcades and betting shops"}, {"Finance", "Payday loans"},
	}
	homes = []struct{ country, form string }{
		{"GB", "Ltd"}, {"GB", "Ltd"}, {"US", "Inc"}, {"US", "LLC"}, {"DE", "GmbH"}, {"FR", "SARL"}, {"NL", "BV"},
	}
)

// Crowd makes ordinary companies, a few of them flawed. The same count and day give the same ones.
func Crowd(count int, now time.Time) []Company {
	random := rand.New(rand.NewPCG(1, 1))
	companies := make([]Company, count)
	for i := range companies {
		trade, home := pick(random, trades), pick(random, homes)
		companies[i] = Company{
			Name:           strings.Join([]string{pick(random, stems), pick(random, places), trade.name, home.form}, " "),
			NationalID:     fmt.Sprintf("%08d", 1_000_000+i*7919),
			Country:        home.country,
			Type:           home.form,
			Description:    trade.description,
			IncorporatedOn: now.AddDate(0, 0, -int(random.ExpFloat64()*3500)-1).Format(time.DateOnly),
			Members:        members(random, 4*count),
		}
	}
	return companies
}

// members draws from a fixed population, so that some people turn up in several companies.
func members(random *rand.Rand, population int) []Member {
	members := make([]Member, 1+random.IntN(3))
	declared := 100
	if random.IntN(12) == 0 {
		declared = 40 + random.IntN(50)
	}
	for i := range members {
		person := random.IntN(population)
		name := firstNames[person%len(firstNames)] + " " + lastNames[person/len(firstNames)%len(lastNames)]
		members[i] = Member{Name: name, Document: fmt.Sprintf("P%07d", person), Share: declared / len(members)}
	}
	if random.IntN(150) == 0 {
		members[0].Name = Sanctions[len(Sanctions)-1].Name
	}
	return members
}

func pick[T any](random *rand.Rand, choices []T) T { return choices[random.IntN(len(choices))] }
