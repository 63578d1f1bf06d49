package files

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/assay-engine/assay/engine/names"
	"github.com/assay-engine/assay/engine/score"
)

// usualNames are what registers and spreadsheets call the required columns. A word that may as well mean something
// else, such as "id" or "company", is left out.
var usualNames = map[string][]string{
	"name": {
		"company name", "legal name", "business name", "entity name", "registered name", "corporate name", "firm name",
		"organisation name", "organization name", "entity legal name", "legal entity name", "company legal name",
		"razão social", "razón social", "raison sociale", "ragione sociale", "nome empresarial", "nome da empresa",
		"dénomination", "dénomination sociale", "denominazione", "firmenname", "unternehmensname", "bedrijfsnaam",
	},
	"national_id": {
		"company number", "company no", "registration number", "registration no", "company registration number",
		"registered number", "register number", "reg no", "crn", "business number", "organisation number",
		"organization number", "tax id", "cnpj", "siren", "abn", "acn", "ein", "cik", "uen", "nzbn", "nif", "cif",
		"nipc", "cuit", "ruc", "rut", "cvr", "krs", "kvk", "kvk nummer", "handelsregisternummer", "codice fiscale",
	},
}

// usualSpellings has each of them with and without its accents.
var usualSpellings = func() map[string][]string {
	spellings := map[string][]string{}
	for field, usual := range usualNames {
		for _, name := range usual {
			spellings[field] = append(spellings[field], slices.Compact([]string{name, names.Fold(name)})...)
		}
	}
	return spellings
}()

// companyColumns are the names by which a header is told from other rows.
var companyColumns = slices.Concat(
	companySchema.known, usualSpellings["name"], usualSpellings["national_id"], []string{"lei"})

// openCompanies finds or makes the header of a table of companies.
func openCompanies(text *source, head []byte, options Options, want schema) (table, error) {
	if len(options.Columns) > 0 {
		given, err := givenHeader(head, options.Columns)
		return table{text: text, header: given}, err
	}
	t, err := openTable(text, head, slices.AppendSeq(slices.Concat(companyColumns, want.only), maps.Values(options.Map)))
	if cell, isData := t.valueIn(options); isData && !lineOfJSON.Match(head) {
		return t, faultAt(t.line, "the file seems to have no header: %.60q is a value, not a column's name; "+
			"name the columns in order, as in --columns national_id,name", cell)
	}
	return t, err
}

// valueIn finds a sign that the row is a company's. Taken for a header, that company would be lost in silence.
// A real header may have a year or a date in it, so once the user has chosen the columns, only the id's counts.
func (h header) valueIn(options Options) (cell string, found bool) {
	if hasAny(h.names, companySchema.known) {
		return "", false
	}
	cells := h.names
	if i := findColumn(h.names, options.Map["national_id"]); options.Map["national_id"] != "" && i >= 0 {
		cells = cells[i : i+1]
	} else if hasAny(h.names, companyColumns) {
		return "", false
	}
	if i := slices.IndexFunc(cells, isMostlyDigits); i >= 0 {
		return cells[i], true
	}
	return "", false
}

func hasAny(columns, wanted []string) bool {
	return slices.ContainsFunc(wanted, func(name string) bool { return findColumn(columns, name) >= 0 })
}

// isMostlyDigits also holds for a code such as an LEI, but not for "Revenue 2024".
func isMostlyDigits(cell string) bool {
	count := 0
	for _, r := range cell {
		if unicode.IsDigit(r) {
			count++
		}
	}
	return count > len("2024") || count > 0 && 2*count >= len(score.FoldIdentifier(cell))
}

// givenHeader is for a file that has none. Its separator is the one that gives the typical row the most cells.
func givenHeader(head []byte, columns []string) (header, error) {
	var best, first header
	for _, separator := range "\t;|," { // a comma loses a tie, since text and numbers have it too
		rows := candidateHeaders(head, separator, companyColumns)
		if len(rows) == 0 {
			continue
		}
		top := rows[0]
		slices.SortFunc(rows, func(a, b header) int { return a.maxCells - b.maxCells })
		if typical := rows[(len(rows)-1)/2]; typical.maxCells > best.maxCells {
			best, first = header{separator: separator, maxCells: typical.maxCells}, top
		}
	}
	if first.matches > 0 && !slices.ContainsFunc(first.names, isMostlyDigits) {
		return best, faultAt(first.line, "the file has a header, so leave out --columns; --map renames a column")
	}
	if len(columns) > best.maxCells {
		return best, score.Invalid("--columns", "names %d columns, but the rows have %d", len(columns), best.maxCells)
	}
	best.names = make([]string, best.maxCells)
	for i, name := range columns {
		best.names[i] = strings.TrimSpace(name)
	}
	return best, nil
}

// withUsualNames maps each field that has no column to the one column with a usual name for it.
func (h header) withUsualNames(options Options, want schema) (Options, error) {
	mapped := map[string]string{}
	maps.Copy(mapped, options.Map)
	for _, field := range slices.Sorted(maps.Keys(want.usual)) {
		own := findColumn(h.names, field)
		if mapped[field] != "" || options.Set[field] != "" || own >= 0 {
			continue
		}
		fitting := slices.DeleteFunc(slices.Clone(h.names), func(name string) bool {
			return name == "" || findColumn(want.usual[field], name) < 0
		})
		if len(fitting) > 1 {
			return options, faultAt(h.line, "the %s may be in any of %s; choose one with --map %[1]s=COLUMN",
				field, listed(fitting))
		}
		if len(fitting) == 1 {
			mapped[field] = fitting[0]
		} else if field == "national_id" && findColumn(h.names, "lei") >= 0 && mapped["lei"] == "" {
			mapped[field], mapped["lei"] = "lei", "lei" // it is no national id, so it serves only where there is none
		}
	}
	options.Map = mapped
	return options, nil
}
