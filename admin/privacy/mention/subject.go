package mention

import (
	"regexp"
	"slices"
	"strings"

	"github.com/assay-engine/assay/engine/score"
)

// Subject is whom to find.
type Subject struct {
	Person     bool     `json:"person"`
	Country    string   `json:"country"`    // of a company, as in its key
	Identifier string   `json:"identifier"` // the national id or document, folded
	Bare       string   `json:"bare"`       // the same without its label or suffix, if it was given with one
	Names      []string `json:"names"`
	Namesake   bool     `json:"namesake"` // someone else has one of the names
}

// Person is whoever has a document.
func Person(document string) Subject {
	return newSubject(Subject{Person: true}, document, withoutLabel(withoutSuffix(document)))
}

// Company takes the country in any spelling. It keeps a suffix, which tells the branches of one firm apart.
func Company(country, nationalID string) Subject {
	return newSubject(Subject{Country: CountryOf(country)}, nationalID, withoutLabel(nationalID))
}

func newSubject(s Subject, identifier, bare string) Subject {
	if s.Identifier = score.FoldIdentifier(identifier); bare != s.Identifier {
		s.Bare = bare
	}
	return s
}

// CountryOf gives a country as a company's key has it.
func CountryOf(country string) string {
	return strings.TrimSuffix(string(score.KeyOf(country, "")), ":")
}

// labels are the names of documents and registers that people write before the number.
var labels = strings.Fields(`ABN ACN BSN CIF CNPJ CPF CRN CUIL CUIT DNI DOC DOCUMENT EIN ID INN KVK LEI NIF NIP NIT OGRN
	PASSPORT PESEL RG RUC RUT SIREN SIRET SSN TIN VAT`)

var (
	labelled = regexp.MustCompile(`^(?:` + strings.Join(labels, "|") + `)(\d.{7,})$`)
	suffixed = regexp.MustCompile(`^(.*\d) ?[\p{Pd}/] ?[\dXx]\s*$`)
)

// withoutLabel folds an identifier, and makes "CPF 529.982.247-25" the same as "52998224725".
func withoutLabel(identifier string) string {
	identifier = score.FoldIdentifier(identifier)
	if match := labelled.FindStringSubmatch(identifier); match != nil {
		return match[1]
	}
	return identifier
}

// withoutSuffix drops the last digit of "52998224725-1", where the rest is long enough to tell people apart.
func withoutSuffix(document string) string {
	if match := suffixed.FindStringSubmatch(document); match != nil && len(withoutLabel(match[1])) >= longIdentifier {
		return match[1]
	}
	return document
}

// Identifiers are those that surely stand for the subject, folded.
func (s Subject) Identifiers() []string {
	if s.Bare == "" {
		return []string{s.Identifier}
	}
	return []string{s.Identifier, s.Bare}
}

// Spellings are the folded identifiers under which an index may have the subject. Some may be other people's.
func (s Subject) Spellings() []string {
	spellings := s.Identifiers()
	bare := spellings[len(spellings)-1]
	if withoutLabel(labels[0]+bare) == bare {
		for _, label := range labels {
			spellings = append(spellings, label+bare)
		}
	}
	if len(bare) >= longIdentifier {
		for _, suffix := range "0123456789X" {
			spellings = append(spellings, bare+string(suffix))
		}
	}
	slices.Sort(spellings)
	return slices.Compact(spellings)
}

// MaxNames bounds the work on a placeholder such as "0", which thousands of people may share.
const MaxNames = 100

// AddName reports whether a name is new, and not a known one in another spelling or order of words.
func (s *Subject) AddName(name string) bool {
	words := slices.DeleteFunc(wordsOf(name), func(word string) bool { // a sole trader's may hold the document
		return len(word) >= shortestInText && slices.Contains(s.Identifiers(), strings.ToUpper(word))
	})
	slices.Sort(words)
	if name = strings.Join(words, " "); name == "" || len(s.Names) >= MaxNames || slices.Contains(s.Names, name) {
		return false
	}
	s.Names = append(s.Names, name)
	return true
}
