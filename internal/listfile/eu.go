package listfile

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"

	"github.com/assay-engine/assay/engine/lists"
)

const euFormat = "EU financial sanctions"

// euEntry is an entry of the EU's XML. A row of its CSV is read as a part of one.
type euEntry struct {
	ID        string `xml:"logicalId,attr"`
	Reference string `xml:"euReferenceNumber,attr"`
	Subject   struct {
		Code string `xml:"code,attr"`
	} `xml:"subjectType"`
	Remarks      []string       `xml:"remark"`
	Regulations  []euRegulation `xml:"regulation"`
	Names        []euName       `xml:"nameAlias"`
	Births       []euBirth      `xml:"birthdate"`
	Documents    []euDocument   `xml:"identification"`
	Citizenships []euCountry    `xml:"citizenship"`
	Addresses    []euCountry    `xml:"address"`
}

type euRegulation struct {
	Programme string `xml:"programme,attr"`
}

type euName struct {
	ID     string `xml:"logicalId,attr"`
	Whole  string `xml:"wholeName,attr"`
	First  string `xml:"firstName,attr"`
	Middle string `xml:"middleName,attr"`
	Last   string `xml:"lastName,attr"`
	Strong string `xml:"strong,attr"`
	Remark string `xml:"remark"`
}

type euBirth struct {
	Date  string `xml:"birthdate,attr"`
	Year  string `xml:"year,attr"`
	From  string `xml:"yearRangeFrom,attr"`
	To    string `xml:"yearRangeTo,attr"`
	Circa string `xml:"circa,attr"`
}

type euDocument struct {
	Number  string `xml:"number,attr"`
	Latin   string `xml:"latinNumber,attr"`
	Country string `xml:"countryIso2Code,attr"`
}

type euCountry struct {
	Code string `xml:"countryIso2Code,attr"`
}

// readEURow reads both versions of the CSV.
func readEURow(ps *parties, r row) error {
	e := euEntry{
		ID:          r.get("Entity_LogicalId"),
		Reference:   r.get("Entity_EU_ReferenceNumber", "EU_ref_num"),
		Remarks:     []string{r.get("Entity_Remark")},
		Regulations: []euRegulation{{r.get("Entity_Regulation_Programme", "Programme")}},
		Names: []euName{{
			ID: r.get("NameAlias_LogicalId", "Naal_logical_id"), Whole: r.get("NameAlias_WholeName", "Naal_wholename"),
			First:  r.get("NameAlias_FirstName", "Naal_firstname"),
			Middle: r.get("NameAlias_MiddleName", "Naal_middlename"),
			Last:   r.get("NameAlias_LastName", "Naal_lastname"), Remark: r.get("NameAlias_Remark"),
		}},
		Births: []euBirth{{
			Date: r.get("BirthDate_BirthDate", "Birt_date"), Year: r.get("BirthDate_Year"),
			From: r.get("BirthDate_YearRangeFrom"), To: r.get("BirthDate_YearRangeTo"), Circa: r.get("BirthDate_Circa"),
		}},
		Documents: []euDocument{{
			Number: r.get("Identification_Number", "Iden_number"), Latin: r.get("Identification_LatinNumber"),
			Country: r.get("Identification_CountryIso2Code", "Iden_country"),
		}},
		Citizenships: []euCountry{{r.get("Citizenship_CountryIso2Code", "Citi_country")}},
		Addresses:    []euCountry{{r.get("Address_CountryIso2Code", "Addr_country")}},
	}
	if e.ID == "" {
		return errNoID
	}
	e.Subject.Code = r.get("Entity_SubjectType", "Subject_type")
	e.addTo(ps)
	return nil
}

var euKinds = map[string]lists.Kind{"P": lists.Person, "E": lists.Company}

func (e *euEntry) addTo(ps *parties) {
	p := ps.get(e.ID)
	p.Kind = cmp.Or(euKinds[e.Subject.Code], kindOf(e.Subject.Code), p.Kind)
	for _, name := range e.Names {
		name.addTo(p)
	}
	for _, birth := range e.Births {
		approximate := strings.EqualFold(birth.Circa, "true") || strings.EqualFold(birth.Circa, "yes")
		p.addBirthDate(birthDateOf(birth.Date, birth.Year, birth.From, birth.To, approximate))
	}
	for _, document := range e.Documents {
		p.addIdentifiers(numbersIn(document.Number)...)
		p.addIdentifiers(numbersIn(document.Latin)...)
		p.addCountries(document.Country)
	}
	for _, country := range append(e.Citizenships, e.Addresses...) {
		p.addCountries(country.Code)
	}
	for _, regulation := range e.Regulations {
		p.addField("programs", regulation.Programme)
	}
	p.addField("reference", e.Reference)
	p.addField("remarks", e.Remarks...)
}

// addTo makes the oldest name in Latin letters the entry's own. The EU marks none as such, and their order varies.
func (n euName) addTo(p *party) {
	name := cmp.Or(joinWords(n.Whole), joinWords(n.First, n.Middle, n.Last))
	weak := n.Strong == "false" || strings.Contains(strings.ToLower(n.Remark), "low quality")
	age, _ := strconv.Atoi(n.ID) // with no id, the first name stays
	latin := strings.ContainsFunc(name, func(r rune) bool { return unicode.Is(unicode.Latin, r) })
	if weak || !latin || p.Name != "" && age >= p.nameID {
		p.addAlias(name, weak)
		return
	}
	younger := p.Name
	p.Name, p.nameID = "", age
	p.addName(name)
	p.addAlias(younger, false)
}
