// Package mention finds a company or a person in evaluations, and tells a sure mention from a doubtful one.
//
// subject.go says whom to find, this file judges whole evaluations and rows, and signs.go reads their JSON and text.
// docs/data.md has the rules.
package mention

import (
	"bytes"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"github.com/assay-engine/assay/engine/names"
	"github.com/assay-engine/assay/engine/score"
)

// Search finds one subject. It is safe for concurrent use.
type Search struct {
	Subject
	identifiers []string       // squashed; the last is part of every other
	distinctive bool           // the identifier is unlikely to stand for anything else
	inText      *regexp.Regexp // nil if it is too short to mean anything in free text
	names       [][]string     // the sorted words of each
}

// NewSearch prepares a search. A subject that gains a name needs a new one.
func NewSearch(subject Subject) *Search {
	s := &Search{Subject: subject}
	for _, identifier := range subject.Identifiers() {
		s.identifiers = append(s.identifiers, squash(identifier))
	}
	if s.distinctive = isDistinctive(s.bare()); len(s.bare()) >= shortestInText {
		s.inText = identifierPattern(s.identifiers)
	}
	for _, name := range subject.Names {
		s.names = append(s.names, strings.Fields(name))
	}
	return s
}

func (s *Search) bare() string { return s.identifiers[len(s.identifiers)-1] }

// Possible is a quick look at an evaluation, which rules out most without parsing their JSON.
func (s *Search) Possible(evaluation *score.Evaluation) bool {
	text := slices.Clone([]byte(evaluation.Company))
	for i := range evaluation.Runs {
		run := &evaluation.Runs[i]
		text = appendText(append(text, run.Context...), run.Reason)
		text = appendText(text, run.Log...)
		if run.Error != nil {
			text = appendText(text, run.Error.Message, run.Error.Field)
		}
		for _, call := range run.Calls {
			text = appendText(text, call.Target, call.Subject, call.Error)
			text = append(append(append(append(text, call.Params...), call.Body...), call.Answer...), call.Cleared...)
		}
	}
	return s.possibleIn(text)
}

// appendText blanks backslashes, which outside JSON begin no escape.
func appendText(all []byte, texts ...string) []byte {
	for _, text := range texts {
		all = append(all, strings.ReplaceAll(text, `\`, " ")...)
	}
	return all
}

// possibleIn takes JSON, or pieces of it.
func (s *Search) possibleIn(text []byte) bool {
	if bytes.Contains(text, []byte(`\u`)) {
		return true // it may spell any letter
	}
	squashed := squash(escapes.Replace(string(text)))
	lacks := func(word string) bool { return !strings.Contains(squashed, word) }
	return !lacks(strings.TrimLeft(s.bare(), "0")) ||
		slices.ContainsFunc(s.names, func(words []string) bool { return !slices.ContainsFunc(words, lacks) })
}

var escapes = strings.NewReplacer(`\\`, " ", `\b`, " ", `\f`, " ", `\n`, " ", `\r`, " ", `\t`, " ")

// Finding is what an evaluation holds of the subject.
type Finding struct {
	Snapshot bool     // the company is the subject, or holds its identifier
	Runs     []string // otherwise, the algorithms whose runs mention it
	Doubtful bool     // something else may be the subject, and may as well not

	Names    []string // that stand beside the identifier
	Namesake bool     // a name of the subject stands beside another identifier
}

// Sure reports whether something is to be erased.
func (f Finding) Sure() bool { return f.Snapshot || len(f.Runs) > 0 }

// In examines an evaluation that has not been erased.
func (s *Search) In(evaluation *score.Evaluation, company *score.Company) Finding {
	own := signs{Search: s, country: CountryOf(company.Country)}
	own.company(company.Subject)
	for key, value := range company.Data.All() {
		if key != "name" && key != "national_id" {
			own.member(key, value.Any())
		}
	}
	found := Finding{Snapshot: own.sure(), Doubtful: own.doubtful || own.anyName(), Names: own.learned}
	found.Namesake = own.namesake
	// What the snapshot explains, such as a revenue with the same digits, is no sign where a run repeats it.
	nameExplained := own.anyName() || own.namesake
	for i := range evaluation.Runs {
		run := &evaluation.Runs[i]
		seen := signs{Search: s, country: own.country}
		seen.run(run, own.coincidence && !own.sure())
		if seen.identified || (seen.sure() || seen.named && !seen.namesake) && !nameExplained {
			found.Runs = append(found.Runs, run.Name)
		} else if seen.doubtful || seen.anyName() && !nameExplained {
			found.Doubtful = true
		}
		found.Names, found.Namesake = append(found.Names, seen.learned...), found.Namesake || seen.namesake
	}
	return found
}

// InTombstone examines what a tombstone keeps of its company. Only a name can be lost by mistake here,
// so a person's name is as sure as it is in a run.
func (s *Search) InTombstone(company score.Subject) Finding {
	own := signs{Search: s, country: CountryOf(company.Country)}
	own.company(company)
	return Finding{
		Snapshot: own.sure() || own.named && s.Person, Doubtful: own.doubtful || own.anyName(),
		Names: own.learned, Namesake: own.namesake,
	}
}

// Remains gives what the tombstone of an evaluation that is being erased may keep of its company: nothing if that
// is the subject, as a sole trader is, and otherwise all but a name that is taken from the subject's.
func (s *Search) Remains(company score.Subject) *score.Subject {
	id, name := signs{Search: s}, signs{Search: s}
	id.text(company.NationalID)
	name.text(company.Name)
	sameID := s.is(company.NationalID) || s.Person && (id.identified || id.digits)
	if sameID && (s.Person || !s.elsewhere(CountryOf(company.Country))) {
		return nil
	}
	if name.identified || name.digits || name.anyName() || s.Person && s.sharesWords(wordsOf(company.Name)) {
		company.Name = ""
	}
	return &company
}

// sharesWords finds a part of a name, as "Maria Silva ME" has of "Maria da Conceição Silva".
func (s *Search) sharesWords(words []string) bool {
	return slices.ContainsFunc(s.names, func(name []string) bool {
		unshared := func(word string) bool { return len(word) < 3 || !slices.Contains(words, word) }
		return len(slices.DeleteFunc(slices.Clone(name), unshared)) >= 2
	})
}

// InValue tells whether decoded JSON surely holds the identifier, and whether it may mention the subject at all.
func (s *Search) InValue(value any) (identified, mentioned bool) {
	seen := signs{Search: s}
	seen.value("", value)
	return seen.sure(), seen.identified || seen.digits || seen.anyName()
}

// InRow is [Search.InValue] for the columns of a row, each of which is JSON or plain text.
func (s *Search) InRow(columns map[string]string) (identified, mentioned bool) {
	var all []byte
	for text := range maps.Values(columns) {
		all = appendText(append(all, text...), text) // read both ways
	}
	if !s.possibleIn(all) {
		return false, false
	}
	row := map[string]any{}
	for column, text := range columns {
		if row[column] = text; strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[") {
			row[column] = decode([]byte(text))
		}
	}
	return s.InValue(row)
}

func (g *signs) company(company score.Subject) {
	sameID := g.is(company.NationalID)
	switch {
	case sameID && g.Person: // a sole trader, or chance: the name decides
		g.doubtful, g.digits, g.coincidence = true, true, true
		g.text(company.Name)
	case sameID && g.country == g.Country:
		g.identified, g.learned = true, []string{company.Name}
	case sameID:
		g.coincidence, g.doubtful = true, !g.elsewhere(g.country)
		if !g.doubtful {
			g.party(company.Name, false)
		}
	case g.Person:
		g.text(company.Name)
	default:
		g.party(company.Name, false)
	}
}

func (g *signs) run(run *score.Run, explained bool) {
	text, _ := json.Marshal([]any{run.Context, run.Reason, run.Error, run.Log, run.Calls}) // it was read from JSON
	if g.value("", decode(text)); explained {
		g.identified, g.digits, g.doubtful, g.learned = false, false, false, nil
	}
	for _, call := range run.Calls {
		if call.ReadsHistory() {
			g.value("", decode(call.Answer))
		}
	}
}

// squash drops case, accents and punctuation. Most text is ASCII, which it passes in one go.
func squash(text string) string {
	kept := make([]byte, 0, len(text))
	for i := range len(text) {
		switch b := text[i]; {
		case b >= utf8.RuneSelf:
			return string(kept) + strings.Join(wordsOf(text[i:]), "")
		case '0' <= b && b <= '9', 'a' <= b && b <= 'z':
			kept = append(kept, b)
		case 'A' <= b && b <= 'Z':
			kept = append(kept, b-'A'+'a')
		}
	}
	return string(kept)
}

func wordsOf(text string) []string { return strings.FieldsFunc(names.Fold(text), isSeparator) }
