package engine

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/engine/lists"
	"github.com/assay-engine/assay/engine/names"
	"github.com/assay-engine/assay/engine/score"
)

// Match is a list's entry that a run found for a company or one of its members.
type Match struct {
	// ID is a hash of the company, the list, all of the entry, and the subjects' names, documents and birth dates.
	// A clearing names it, and so ends when any of those changes. Stored clearings depend on how it is made.
	ID string `json:"id"`

	Algorithm string      `json:"algorithm_name"`
	List      string      `json:"list"`
	Sought    string      `json:"sought"`   // the name or identifier that the script asked for
	Subjects  []Party     `json:"subjects"` // those who bear it; none if the script had it from elsewhere
	Entry     lists.Entry `json:"entry"`

	// A match by identifier has none of these.
	Score   float64 `json:"score,omitzero"`
	Matched string  `json:"matched,omitempty"`
	Why     string  `json:"why,omitempty"`
}

// Party is a company, or one of its members or indirect owners.
type Party struct {
	Member    bool   `json:"member"`
	Name      string `json:"name"`
	Document  string `json:"document"` // or the company's national id
	BirthDate string `json:"birth_date,omitempty"`
	Country   string `json:"country,omitempty"`
}

// MatchesOf gives each match that counted against a company once, and apart from them those that had been cleared.
func MatchesOf(evaluation *score.Evaluation, company *score.Company) (found, cleared []Match) {
	if company == nil {
		return nil, nil
	}
	var parties *parties // of the run in hand
	seen := map[string]bool{}
	add := func(to *[]Match, run *score.Run, call int, answer jsontext.Value) {
		if !isHit(answer) {
			return
		}
		if parties == nil {
			parties = partiesOf(company)
		}
		parties.learn(run.Calls[:call])
		request := run.Calls[call].Request
		var hits []lists.Match
		_ = json.Unmarshal(answer, &hits) // a list wrote it
		for _, hit := range hits {
			if id := parties.matchID(request, hit.Entry); !seen[id] {
				seen[id] = true
				*to = append(*to, Match{
					ID: id, Algorithm: run.Name, List: request.Target, Sought: request.Subject,
					Subjects: parties.bearers(request), Entry: hit.Entry, Score: hit.Score, Matched: hit.Matched, Why: hit.Why,
				})
			}
		}
	}
	for i := range evaluation.Runs {
		run := &evaluation.Runs[i]
		parties = nil
		for j, call := range run.Calls {
			if call.ReadsList() && run.Result != score.Positive {
				add(&found, run, j, call.Answer)
			}
			add(&cleared, run, j, call.Cleared)
		}
	}
	return found, cleared
}

// parties tells whom a script's request is about.
type parties struct {
	company      score.CompanyKey
	byName       map[string][]Party
	byIdentifier map[string][]Party
	known        map[string]bool
	everyone     string // the fingerprint of the company and its members
	learned      int    // how many of the run's calls have been read for owners
}

func partiesOf(company *score.Company) *parties {
	all := []Party{partyOf(company.Data, "national_id")}
	for _, member := range company.Data.Field("members").All() {
		all = append(all, partyOf(member, "document"))
	}
	p := &parties{
		company: company.Key(), everyone: fingerprint(all),
		byName: map[string][]Party{}, byIdentifier: map[string][]Party{}, known: map[string]bool{},
	}
	for _, party := range all {
		p.add(party)
	}
	return p
}

func (p *parties) add(party Party) {
	if id := party.id(); !p.known[id] {
		name, identifier := foldName(party.Name), score.FoldIdentifier(party.Document)
		p.byName[name], p.byIdentifier[identifier] = append(p.byName[name], party), append(p.byIdentifier[identifier], party)
		p.known[id] = true
	}
}

// learn adds the indirect owners that a run has been told of so far.
func (p *parties) learn(calls []score.Call) {
	for _, call := range calls[p.learned:] {
		if call.Kind != score.Owners {
			continue
		}
		if owners, err := score.ParseJSON(call.Answer); err == nil {
			// The first is the company itself.
			for i, all := 1, owners.Field("parties"); i < all.Len(); i++ {
				p.add(partyOf(all.Item(i), "document"))
			}
		}
	}
	p.learned = len(calls)
}

func partyOf(data score.Data, identifier string) Party {
	party := Party{
		Member: identifier == "document", Name: data.Field("name").Text(), Document: data.Field(identifier).Text(),
		Country: data.Field("country").Text(),
	}
	if born := data.Field("birth_date"); born.Kind() != score.Null {
		party.BirthDate = fmt.Sprint(born.Any())
	}
	return party
}

func foldName(name string) string { return strings.Join(strings.Fields(names.Fold(name)), " ") }

// bearers gives namesakes together, since one answer serves them all: a new one is then a new match.
func (p *parties) bearers(request score.Request) []Party {
	if request.Kind == score.Lookup {
		return p.byIdentifier[score.FoldIdentifier(request.Subject)]
	}
	return p.byName[foldName(request.Subject)]
}

// matchID is the same whether a party's name or their identifier found the entry.
func (p *parties) matchID(request score.Request, entry lists.Entry) string {
	// A name that the script made or fetched may stand for anyone, so it is bound to everyone.
	subject := []string{request.Subject, birthDateOf(request), p.everyone}
	if bearers := p.bearers(request); bearers != nil {
		subject = []string{fingerprint(bearers)}
	}
	content, _ := json.Marshal(entry, jsontext.AllowInvalidUTF8(true)) // it was read from JSON
	_ = (*jsontext.Value)(&content).Canonicalize(jsontext.CanonicalizeRawInts(false))
	return digest(append(subject, string(p.company), request.Target, string(content)))
}

func birthDateOf(request score.Request) string {
	options, err := score.ParseJSON(request.Params)
	if err != nil {
		return ""
	}
	return options.Field("birth_date").Text()
}

func (p Party) id() string {
	return digest([]string{foldName(p.Name), score.FoldIdentifier(p.Document), p.BirthDate})
}

func fingerprint(parties []Party) string {
	each := make([]string, len(parties))
	for i, party := range parties {
		each[i] = party.id()
	}
	slices.Sort(each)
	return digest(slices.Compact(each))
}

func digest(texts []string) string {
	hash := sha256.New()
	for _, text := range texts {
		fmt.Fprintf(hash, "%d:%s", len(text), text)
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}
