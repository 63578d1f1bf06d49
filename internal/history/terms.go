package history

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/assay-engine/assay/engine/names"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
)

// These are the terms of the inverted index. The first letter of each tells its kind. A match is only a candidate:
// whoever asks checks it against the record, so a hash may be short. A change here needs a migration that reindexes.

const (
	incompleteTerm = "xincomplete"
	timedOutTerm   = "xtimedout"
)

var termDigits = base32.NewEncoding("0123456789abcdefghijklmnopqrstuv").WithPadding(base32.NoPadding)

const termHashSize = 6

func hashedTerm(kind, text string) string {
	sum := sha256.Sum256([]byte(text))
	return kind + termDigits.EncodeToString(sum[:termHashSize])
}

// nationalIDTerm is the same in every country.
func nationalIDTerm(company record.CompanyRef) string {
	return "n" + termDigits.EncodeToString(company.NationalID()[:termHashSize])
}

func documentTerm(folded string) string      { return hashedTerm("d", folded) }
func countryTerm(country string) string      { return hashedTerm("c", country) }
func resultTerm(name, verdict string) string { return hashedTerm("r", name+":"+verdict) }
func policyTerm(policy string) string        { return hashedTerm("p", policy) }
func decisionTerm(d score.Decision) string   { return "x" + string(d) }
func wordTerm(word string) string            { return "w" + word }

// nameTerm is the start of a name with nothing between its words.
func nameTerm(words []string) string { return "s" + firstLetters(strings.Join(words, "")) }

func termsOf(whole record.Summary, snapshot *score.Company, company record.CompanyRef) []string {
	terms := make([]string, 0, 16)
	if !whole.Complete {
		terms = append(terms, incompleteTerm)
	}
	if whole.Status == score.TimedOut {
		terms = append(terms, timedOutTerm)
	}
	if whole.Policy != score.DefaultPolicy {
		terms = append(terms, policyTerm(whole.Policy))
	}
	if whole.Decision.Stricter(score.Approve) {
		terms = append(terms, decisionTerm(whole.Decision))
	}
	for i := range whole.Runs {
		// Positive results are most of them, and a scan finds those as quickly.
		if run := &whole.Runs[i]; run.Result != score.Positive {
			terms = append(terms, resultTerm(run.Name, run.Verdict()))
		}
	}
	if whole.Subject == nil {
		return terms
	}
	words := wordsOf(whole.Subject.Name)
	terms = append(terms, nationalIDTerm(company), countryTerm(countryOf(whole.Subject)), nameTerm(words))
	for _, word := range append(searchWords(words), embeddedWords(words)...) {
		terms = append(terms, wordTerm(word))
	}
	if snapshot != nil {
		terms = appendDocumentTerms(terms, snapshot.Data)
	}
	return terms
}

// appendDocumentTerms takes the members of members too.
func appendDocumentTerms(terms []string, of score.Data) []string {
	for _, member := range of.Field("members").All() {
		if document := score.FoldIdentifier(member.Field("document").Text()); document != "" {
			terms = append(terms, documentTerm(document))
		}
		terms = appendDocumentTerms(terms, member)
	}
	return terms
}

const (
	maxNameWords   = 64
	maxWordLetters = 32
)

// wordsOf splits a name, and drops case, accents and punctuation.
func wordsOf(name string) []string {
	words := strings.FieldsFunc(names.Fold(name), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r)
	})
	return words[:min(len(words), maxNameWords)]
}

// searchWords cuts a word of a script that has no spaces into overlapping pairs of letters, so any part can be found.
func searchWords(words []string) []string {
	cut := make([]string, 0, len(words))
	for _, word := range words {
		if !strings.ContainsFunc(word, hasNoSpaces) || utf8.RuneCountInString(word) == 1 {
			cut = append(cut, firstLetters(word))
			continue
		}
		for letters := []rune(word); len(letters) > 1 && len(cut) < maxNameWords; letters = letters[1:] {
			cut = append(cut, string(letters[:2]))
		}
	}
	return cut
}

// embeddedWords gives the words that stand within such a script, as ABC does in 株式会社ABC.
func embeddedWords(words []string) (embedded []string) {
	for _, word := range words {
		if strings.ContainsFunc(word, hasNoSpaces) {
			for part := range strings.FieldsFuncSeq(word, hasNoSpaces) {
				embedded = append(embedded, firstLetters(part))
			}
		}
	}
	return embedded[:min(len(embedded), maxNameWords)]
}

func hasNoSpaces(r rune) bool {
	return r >= 0x0E00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
}

func firstLetters(word string) string {
	if len(word) <= maxWordLetters {
		return word
	}
	return fmt.Sprintf("%.*s", maxWordLetters, word)
}

// eachMatch gives visit the seqs of matching evaluations, newest first and some at a time, until it returns false.
func (h *History) eachMatch(
	ctx context.Context, q db.Querier, terms db.Terms, visit func([]int64) (bool, error),
) error {
	for before, count := int64(math.MaxInt64), 64; ; count = min(4*count, 4096) {
		seqs, err := h.db.Match(ctx, q, terms, before, count)
		if err != nil || len(seqs) == 0 {
			return err
		}
		if more, err := visit(seqs); err != nil || !more || len(seqs) < count {
			return err
		}
		before = seqs[len(seqs)-1]
	}
}

// match is what tells whose evaluation a match is.
type match struct {
	Seq     int64
	ID      record.ID
	Company record.CompanyRef
}

// matchesOf gives them newest first.
func matchesOf(ctx context.Context, q db.Querier, seqs []int64) ([]match, error) {
	matches, err := db.AllIn[match](ctx, q, "SELECT seq, id, company FROM evaluation_records WHERE seq IN", seqs)
	slices.SortFunc(matches, func(a, b match) int { return cmp.Compare(b.Seq, a.Seq) })
	return matches, err
}

func (h *History) allMatches(ctx context.Context, q db.Querier, terms db.Terms) (all []match, err error) {
	err = h.eachMatch(ctx, q, terms, func(seqs []int64) (bool, error) {
		matches, err := matchesOf(ctx, q, seqs)
		all = append(all, matches...)
		return true, err
	})
	return all, err
}
