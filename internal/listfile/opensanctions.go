package listfile

import (
	"encoding/csv"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/internal/files"
)

// readOpenSanctionsRow reads targets.simple.csv, in which a cell is itself a row with its own quoting.
func readOpenSanctionsRow(ps *parties, r row) error {
	values := map[string][]string{}
	for _, column := range []string{"aliases", "birth_date", "countries", "identifiers", "program_ids", "dataset"} {
		cell := r.get(column)
		if !strings.Contains(cell, `"`) {
			values[column] = splitOn(cell, ";")
			continue
		}
		in := csv.NewReader(strings.NewReader(cell))
		in.Comma, in.LazyQuotes, in.FieldsPerRecord = ';', true, -1
		rows, err := in.ReadAll()
		if err != nil {
			return fmt.Errorf("%s: %w", column, err)
		}
		values[column] = slices.Concat(rows...)
	}
	p := ps.get(r.get("id"))
	p.Kind = kindOf(r.get("schema"))
	p.addName(r.get("name"))
	for _, alias := range values["aliases"] {
		p.addAlias(alias, false)
	}
	for _, date := range values["birth_date"] {
		p.addBirthDate(date)
	}
	p.addCountries(values["countries"]...)
	p.addIdentifiers(values["identifiers"]...)
	p.addField("programs", values["program_ids"]...)
	p.addField("source", values["dataset"]...)
	return nil
}

// ftmEntity is a line of OpenSanctions' JSON, in the FollowTheMoney model. Most are not parties.
type ftmEntity struct {
	ID         string                      `json:"id"`
	Caption    string                      `json:"caption"`
	Schema     string                      `json:"schema"`
	Target     *bool                       `json:"target"`
	Datasets   []string                    `json:"datasets"`
	Properties map[string][]jsontext.Value `json:"properties"` // texts or, in the nested export, other entities
}

var ftmIdentifiers = strings.Fields(`registrationNumber idNumber taxNumber vatCode passportNumber socialSecurityNumber
	innCode ogrnCode okpoCode leiCode dunsCode swiftBic bikCode uscCode npiCode cikCode uniqueEntityId permId
	imoNumber mmsi callSign serialNumber isin isinCode publicKey`)

func isFollowTheMoney(text *files.Text) bool {
	for row, err := range text.Objects() {
		var first ftmEntity
		return err == nil && json.Unmarshal(row.JSON, &first) == nil && first.Schema != "" && first.Properties != nil
	}
	return false
}

func readFollowTheMoney(text *files.Text) (File, error) {
	var ps parties
	documents := map[string][]string{} // by holder, who may come later in the file
	for row, err := range text.Objects() {
		if err != nil {
			return File{}, err
		}
		var entity ftmEntity
		if err := json.Unmarshal(row.JSON, &entity); err != nil {
			return File{}, faultAt(row.Line, "the line is damaged, or no entity of OpenSanctions: %v", err)
		}
		if entity.isTarget() {
			entity.addTo(&ps)
		}
		for _, holder := range entity.texts("holder") {
			documents[holder] = append(documents[holder], entity.texts("number", "passportNumber")...)
		}
	}
	for _, p := range ps.order {
		p.addIdentifiers(documents[p.ID]...)
	}
	return ps.file("OpenSanctions JSON")
}

// isTarget takes every party of an export that marks no targets.
func (e *ftmEntity) isTarget() bool {
	if e.Target != nil {
		return *e.Target
	}
	return kindOf(e.Schema) != "" || e.Schema == "LegalEntity"
}

func (e *ftmEntity) texts(properties ...string) (texts []string) {
	for _, property := range properties {
		for _, value := range e.Properties[property] {
			var text string
			if json.Unmarshal(value, &text) == nil {
				texts = append(texts, text)
			}
		}
	}
	return texts
}

func (e *ftmEntity) addTo(ps *parties) {
	p := ps.get(e.ID)
	p.Kind = kindOf(e.Schema)
	p.addName(e.Caption)
	for _, alias := range e.texts("name", "alias", "previousName") {
		if alias != e.Caption { // which is one of the names
			p.addAlias(alias, false)
		}
	}
	for _, alias := range e.texts("weakAlias", "abbreviation") {
		p.addAlias(alias, true)
	}
	for _, date := range e.texts("birthDate") {
		p.addBirthDate(date)
	}
	for _, value := range e.Properties["identification"] {
		var document ftmEntity
		if json.Unmarshal(value, &document) == nil {
			p.addIdentifiers(document.texts("number", "passportNumber")...)
		}
	}
	p.addIdentifiers(e.texts(ftmIdentifiers...)...)
	p.addCountries(e.texts("country", "nationality", "citizenship", "jurisdiction", "mainCountry", "flag")...)
	p.addField("programs", e.texts("programId")...)
	p.addField("topics", e.texts("topics")...)
	p.addField("source", e.Datasets...)
}
