// Package mention finds a company or a person in evaluations, and tells a sure mention from a doubtful one.
//
// This file judges whole evaluations, and signs.go reads their JSON and text. docs/data.md has the rules.
package mention

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/assay-engine/assay/engine/names"
	"github.com/assay-engine/assay/engine/score"
)

// Subject is whom to find.
type Subject struct {
	Person     bool     `json:"person"`
	Country    string   `json:"country"`    // of a company, folded
	Identifier string   `json:"identifier"` // the national id or document, folded
	Names      []string `json:"names"`
	Namesake   bool     `json:"namesake"` // someone else has one of the names
}

// MaxNames bounds the work on a placeholder such as "0", which thousands of people may share.
const MaxNames = 100

// AddName ignores a name that is known, in whatever spelling or order of words.
func (s *Subject) AddName(name string) {
	words := wordsOf(name)
	slices.Sort(words)
	if name = strings.Join(words, " "); name != "" && len(s.Names) < MaxNames && !slices.Contains(s.Names, name) {
		s.Names = append(s.Names, name)
	}
}

// Search finds one subject.
type Search struct {
	Subject
	identifier string         // squashed
	inText     *regexp.Regexp // nil if the identifier is too short to mean anything in free text
	names      [][]string     // the sorted words of each
}

// NewSearch prepares a search. A subject that gains a name needs a new one.
func NewSearch(subject Subject) *Search {
	s := &Search{Subject: subject, identifier: squash(subject.Identifier)}
	if len(s.identifier) >= shortestInText {
		s.inText = identifierPattern(squash(subject.Country), s.identifier)
	}
	for _, name := range subject.Names {
		s.names = append(s.names, strings.Fields(name))
	}
	return s
}

// Possible is a quick look at JSON, which rules out most of it.
func (s *Search) Possible(text []byte) bool {
	if bytes.Contains(text, []byte(`\u`)) {
		return true // it may spell any letter
	}
	squashed := squash(escapes.Replace(string(text)))
	return strings.Contains(squashed, strings.TrimLeft(s.identifier, "0")) || slices.ContainsFunc(s.names, func(words []string) bool {
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(squashed, word) })
	})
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

// In examines an evaluation that has not been erased.
func (s *Search) In(evaluation *score.Evaluation, company *score.Company) Finding {
	own := signs{Search: s}
	own.snapshot(company)
	found := Finding{Snapshot: own.identified, Doubtful: own.doubtful || own.named || own.vaguelyNamed, Names: own.learned, Namesake: own.namesake}
	for i := range evaluation.Runs {
		run := &evaluation.Runs[i]
		seen := signs{Search: s}
		// What the snapshot explains, such as a revenue with the same digits, is no sign where a run repeats it.
		seen.run(run, own.coincidence)
		nameExplained := own.named || own.vaguelyNamed || own.namesake
		if seen.identified || seen.named && !nameExplained && !seen.namesake {
			found.Runs = append(found.Runs, run.Name)
		} else if seen.doubtful || (seen.named || seen.vaguelyNamed) && !nameExplained {
			found.Doubtful = true
		}
		found.Names, found.Namesake = append(found.Names, seen.learned...), found.Namesake || seen.namesake
	}
	return found
}

// InJSON tells whether any JSON holds the identifier, and whether it holds that or a name.
func (s *Search) InJSON(text []byte) (identified, mentioned bool) {
	seen := signs{Search: s}
	if s.Possible(text) {
		seen.json(text)
	}
	return seen.identified, seen.identified || seen.named || seen.vaguelyNamed
}

func (g *signs) snapshot(company *score.Company) {
	sameID := squash(company.NationalID) == g.identifier
	switch {
	case sameID && g.Person:
		g.doubtful, g.coincidence = true, true // a sole trader, or chance
	case sameID && score.FoldIdentifier(company.Country) == g.Country:
		g.identified, g.learned = true, []string{company.Name}
	case sameID:
		g.coincidence = true
		g.party(company.Name, false)
	case g.Person:
		g.text(company.Name)
	default:
		g.party(company.Name, false)
	}
	for key, value := range company.Data.All() {
		if key != "name" && key != "national_id" {
			g.member(key, value.Any())
		}
	}
}

func (g *signs) run(run *score.Run, onlyLinks bool) {
	for _, call := range run.Calls {
		if call.Kind == score.Links {
			g.json(call.Answer)
		}
	}
	if !onlyLinks {
		text, _ := json.Marshal([]any{run.Context, run.Reason, run.Error, run.Log, run.Calls}) // it was read from JSON
		g.json(text)
	}
}

// squash drops case, accents and punctuation.
func squash(text string) string {
	return strings.Map(func(r rune) rune {
		if isSeparator(r) {
			return -1
		}
		return r
	}, names.Fold(text))
}

func wordsOf(text string) []string { return strings.FieldsFunc(names.Fold(text), isSeparator) }
