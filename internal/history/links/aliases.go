package links

import (
	"slices"
	"strings"

	"github.com/assay-engine/assay/internal/history/keys"
)

// maxAliases is for one party, which is cut short beyond that.
const maxAliases = 8

// Alias is another description of a party with the same document. Screening must try them all.
type Alias struct {
	Name      string `json:"name"`
	Kind      string `json:"kind,omitzero"`
	BirthDate string `json:"birth_date,omitzero"`
}

func aliasOf(member keys.Member) Alias {
	return Alias{
		member.Field("name").Text(), strings.ToLower(member.Field("kind").Text()), member.Field("birth_date").Text(),
	}
}

func (p *Party) addAlias(alias Alias) {
	switch {
	case alias.Name == "", alias == Alias{p.Name, p.Kind, p.BirthDate}, slices.Contains(p.Aliases, alias):
	case len(p.Aliases) == maxAliases:
		p.CutShort = true
	default:
		p.Aliases = append(p.Aliases, alias)
	}
}

// becomeCompany keeps what was said of a person, whose document may equal a company's number by chance.
func (p *Party) becomeCompany() {
	was := Alias{p.Name, p.Kind, p.BirthDate}
	if p.Kind = companyKind; was.Kind != "" || was.BirthDate != "" {
		p.addAlias(was)
	}
}
