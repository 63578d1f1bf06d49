package keys

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/record"
)

// Member is an item of some `members`.
type Member struct {
	score.Data
	Country       string // its own, or else that of what it is a member of
	StatesCountry bool
}

// Members gives the members of a company, or of a member, that is in a country.
func Members(of score.Data, country string) iter.Seq[Member] {
	return func(yield func(Member) bool) {
		members := of.Field("members")
		if members.Kind() != score.List {
			return
		}
		for _, member := range members.All() {
			own := strings.TrimSpace(member.Field("country").Text())
			if code, known := score.CountryCode(own); known {
				own = code
			} else if isBlank(score.FoldIdentifier(own)) {
				own = ""
			}
			if member.Kind() == score.Object && !yield(Member{member, cmp.Or(own, country), own != ""}) {
				return
			}
		}
	}
}

// Identity is the member's country and document, in the form of a company's key: it is that company, if there is one.
// It is empty if the member has no document, or a placeholder.
func (m Member) Identity() score.CompanyKey {
	document := m.Field("document").Text()
	if IsPlaceholder(score.FoldIdentifier(document)) {
		return ""
	}
	return score.KeyOf(m.Country, document)
}

// Document is a member's identity with its key.
type Document struct {
	Key      record.Key
	Identity score.CompanyKey
}

// DocumentOf also serves for a company, to find those that have it as a member.
func DocumentOf(identity score.CompanyKey) Document {
	return Document{record.KeyOf(string(Documents), string(identity)), identity}
}

// Number is the folded document, without its country.
func (d Document) Number() string {
	_, number, _ := strings.Cut(string(d.Identity), ":")
	return number
}

// DocumentsOf gives the documents of a company's members, and of the members nested in those, each once and in order.
func DocumentsOf(company *score.Company) []Document {
	documents := appendDocuments(nil, company.Data, company.Country)
	slices.SortFunc(documents, func(a, b Document) int { return cmp.Compare(a.Identity, b.Identity) })
	return slices.Compact(documents)
}

func appendDocuments(documents []Document, of score.Data, country string) []Document {
	for member := range Members(of, country) {
		if identity := member.Identity(); identity != "" {
			documents = append(documents, DocumentOf(identity))
		}
		documents = appendDocuments(documents, member.Data, member.Country)
	}
	return documents
}
