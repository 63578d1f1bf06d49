package keys

import (
	"slices"
	"strings"
)

// unknowns are what people type when they have no value, folded as identifiers are.
var unknowns = sorted(`NA ND NONE NULL NIL NAN UNDEFINED UNKNOWN UNK NOTKNOWN NOTAVAILABLE UNAVAILABLE
	NOTAPPLICABLE NOTPROVIDED NOTGIVEN NOTSUPPLIED NOTSTATED NOTSPECIFIED UNSPECIFIED NOTDISCLOSED UNDISCLOSED WITHHELD
	REDACTED MISSING EMPTY BLANK PENDING TBD TBA TBC NODOCUMENT NOID NODATA NOINFO
	UNBEKANNT KEINE KEINEANGABE INCONNU AUCUN NÉANT NEANT DESCONOCIDO NINGUNO NOAPLICA SINDATOS SINDOCUMENTO
	DESCONHECIDO NÃOINFORMADO NAOINFORMADO NÃOCONSTA NAOCONSTA NENHUM SEMDOCUMENTO ISENTO SCONOSCIUTO ONBEKEND НЕТ`)

func sorted(words string) []string { return slices.Sorted(strings.FieldsSeq(words)) }

// isBlank reports whether a folded value only says that there is none.
func isBlank(folded string) bool {
	_, unknown := slices.BinarySearch(unknowns, folded)
	return unknown || folded == "" || len(folded) > 1 && strings.Trim(folded, "0") == ""
}

// IsPlaceholder reports whether a folded document identifies nobody, as "NA", "000000000" and "XXXX" do.
func IsPlaceholder(folded string) bool {
	const longRun = 5 // short numbers such as 111 are real in small registers
	if isBlank(folded) || strings.Trim(folded, "0") == "" || strings.Trim(folded, "X") == "" {
		return true
	}
	return len(folded) >= longRun && strings.Trim(folded, folded[:1]) == ""
}
