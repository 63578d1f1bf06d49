package links

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/history/keys"
	"github.com/assay-engine/assay/internal/record"
)

// These bound a graph of owners. The largest holders are taken first.
const (
	MaxLevels       = 32
	maxParties      = 5001 // a company with the most members that a script can screen
	maxHoldings     = 10_000
	maxStoredOwners = 200
)

// Owners is who holds a company, directly or through others. Shares are in percent.
type Owners struct {
	Parties  []Party   `json:"parties"` // the first is the company itself; the nearer come before the farther
	Holdings []Holding `json:"holdings"`
	Ultimate []Party   `json:"ultimate"` // the parties at the ends of the chains, the largest share first

	UnknownShare float64 `json:"unknown_share"` // what cannot be traced to an ultimate owner
	Cyclic       bool    `json:"cyclic"`        // some party holds itself, through others
	Truncated    bool    `json:"truncated"`     // some party is cut short
}

// Party is a person or a company in a graph of owners.
type Party struct {
	ID        int    `json:"id"` // its place among the parties, from 1
	Name      string `json:"name"`
	Document  string `json:"document,omitzero"` // folded; absent if it has none, or a placeholder
	Country   string `json:"country,omitzero"`
	Kind      string `json:"kind,omitzero"` // as it was submitted, or "company" for one that is stored or has members
	BirthDate string `json:"birth_date,omitzero"`

	CountryStated bool    `json:"country_stated,omitzero"` // by a mention, and not taken from what it is a member of
	Aliases       []Alias `json:"aliases,omitzero"`        // what other mentions, or its own submission, say otherwise

	Share      float64 `json:"share"`               // of the first party: multiplied along each chain, and added up
	Undeclared float64 `json:"undeclared,omitzero"` // of this party, if it is a company: what no known holding accounts for
	CutShort   bool    `json:"cut_short,omitzero"`  // a bound or an erasure hides some of its members

	Stored *Company `json:"stored,omitzero"` // the stored company that it is
}

// Holding says that one party is a member of another.
type Holding struct {
	Owner int      `json:"owner"`
	Owned int      `json:"owned"`
	Share *float64 `json:"share,omitzero"` // absent if none is stated, as for a director
}

const companyKind = "company"

// ownersSearch goes up from a company, a level at a time.
type ownersSearch struct {
	*View
	Owners
	asker    *Asker
	known    map[score.CompanyKey]int // the ID of each party that has an identity
	expanded map[int]bool
	opened   int
}

// mention is a party as some list of members has it.
type mention struct {
	id       int
	identity score.CompanyKey
	keys.Member
}

// Owners follows the asker's members through the members nested in them and, where they have none, through
// the stored companies that they are.
func (v *View) Owners(ctx context.Context, asker *Asker) (*Owners, error) {
	if err := v.readExpectedOwners(ctx); err != nil {
		return nil, err
	}
	s := &ownersSearch{View: v, asker: asker, known: map[score.CompanyKey]int{asker.Key(): 1}, expanded: map[int]bool{}}
	own := asker.Subject.Normalized()
	s.Parties = []Party{
		{ID: 1, Name: own.Name, Document: score.FoldIdentifier(own.NationalID), Country: own.Country, Kind: companyKind},
	}
	var level []mention
	if s.Parties[0].CutShort = asker.erased; !asker.erased {
		level = s.expand(1, asker.Data, own.Country)
	}
	for depth := 1; len(level) > 0; depth++ {
		var err error
		if level, err = s.climb(ctx, level, depth == MaxLevels); err != nil {
			return nil, err
		}
	}
	s.Truncated = slices.ContainsFunc(s.Parties, func(p Party) bool { return p.CutShort })
	s.workOutShares()
	return &s.Owners, nil
}

// climb gives the members of a level's parties. Nested members come first, since the submission is the newer word.
func (s *ownersSearch) climb(ctx context.Context, level []mention, last bool) (next []mention, err error) {
	var refs []record.CompanyRef
	for _, each := range level {
		if each.identity != "" && each.id != 1 {
			refs = append(refs, record.RefOf(each.identity))
		}
		if party := s.party(each.id); each.Field("members").Len() > 0 && !s.expanded[each.id] {
			party.becomeCompany()
			if party.CutShort = party.CutShort || last; !last {
				next = append(next, s.expand(each.id, each.Data, each.Country)...)
			}
		}
	}
	if err := s.load(ctx, refs); err != nil {
		return nil, err
	}
	for _, each := range level {
		stored, party := s.parties[record.RefOf(each.identity)], s.party(each.id)
		if stored == nil || each.id == 1 || party.Stored != nil {
			continue
		}
		party.Stored = new(stored.under(s.asker.Policy).Company)
		party.Name = cmp.Or(party.Name, party.Stored.Name)
		party.becomeCompany()
		party.addAlias(Alias{party.Stored.Name, companyKind, party.BirthDate})
		if s.expanded[each.id] {
			continue
		}
		if s.opened++; last || s.opened > maxStoredOwners {
			party.CutShort = true
			continue
		}
		snapshot, erased, err := s.registry.snapshot(ctx, stored.summaries[0])
		if err != nil {
			return nil, err
		}
		if party.CutShort = party.CutShort || erased; !erased {
			next = append(next, s.expand(each.id, snapshot.Data, party.Stored.Country)...)
		}
	}
	return next, nil
}

func (s *ownersSearch) party(id int) *Party { return &s.Parties[id-1] }

// expand adds the members of a party. One that is listed twice holds the sum.
func (s *ownersSearch) expand(owned int, data score.Data, country string) (mentions []mention) {
	s.expanded[owned] = true
	members := slices.Collect(keys.Members(data, country))
	slices.SortStableFunc(members, func(a, b keys.Member) int {
		x, _ := shareOf(a)
		y, _ := shareOf(b)
		return cmp.Compare(y, x)
	})
	holdingOf := map[int]int{}
	for _, member := range members {
		identity := member.Identity()
		owner := s.known[identity]
		if len(s.Holdings) == maxHoldings || owner == 0 && len(s.Parties) == maxParties {
			s.party(owned).CutShort = true
			continue
		}
		if owner == 0 {
			owner = s.add(member, identity)
		}
		party := s.party(owner)
		party.addAlias(aliasOf(member))
		party.CountryStated = party.CountryStated || member.StatesCountry
		if _, listed := holdingOf[owner]; !listed {
			holdingOf[owner], s.Holdings = len(s.Holdings), append(s.Holdings, Holding{Owner: owner, Owned: owned})
		}
		if share, stated := shareOf(member); stated {
			holding := &s.Holdings[holdingOf[owner]]
			holding.Share = new(rounded(share + *cmp.Or(holding.Share, new(0.0))))
		}
		mentions = append(mentions, mention{owner, identity, member})
	}
	return mentions
}

func (s *ownersSearch) add(member keys.Member, identity score.CompanyKey) (id int) {
	id = len(s.Parties) + 1
	if identity != "" {
		s.known[identity] = id
	}
	said, document := aliasOf(member), keys.Document{Identity: identity}.Number()
	if given := member.Field("document"); given.Kind() == score.Number { // only a direct member's is refused for that
		document = strconv.FormatFloat(given.Number(), 'f', -1, 64)
	}
	s.Parties = append(s.Parties, Party{
		ID: id, Name: said.Name, Document: document, Country: member.Country, Kind: said.Kind, BirthDate: said.BirthDate,
	})
	return id
}

// shareOf also reads "50" and "50%". What is no percentage counts as not stated.
func shareOf(member keys.Member) (share float64, stated bool) {
	field := member.Field("share")
	if share, stated = field.Number(), field.Kind() == score.Number; field.Kind() == score.Text {
		number, err := strconv.ParseFloat(strings.Trim(field.Text(), " %"), 64)
		share, stated = number, err == nil
	}
	if inRange := share >= 0 && share <= 100; !stated || !inRange {
		return 0, false
	}
	return share, true
}
