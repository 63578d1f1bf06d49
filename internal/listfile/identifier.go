package listfile

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/assay-engine/assay/engine/score"
)

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

var (
	// The US Treasury files legal notes, dates and contacts among its identifiers.
	noteLabel = regexp.MustCompile(`(?i)sanction|executive order|directive|determination|prohibit|information|` +
		`\bsection\b|\bdate\b|phone|\bfax|\btel\b|telex|website|e-?mail|gender|\bmodel\b|operator|\btype\b|\bflag\b|` +
		`nationality|tonnage|year of|linked to|listing|issuer name|\bbox\b|\bDOB\b|\bPOB\b`)

	// identifierLabel tells a label from prose, and from the number beside it.
	identifierLabel = regexp.MustCompile(`(?i:passport|\bno\b|number|numero|\bid\b|ident|#|\bcode\b|licen[cs]e|` +
		`regist|cedula|\bcard\b|cartilla|credencial|currency address|permit|document|certificate|call sign)|` +
		`^(?:(?:[A-Z]\.){2,}[A-Z]?|SWIFT/BIC|BIK \(RU\)|US FEIN|MMSI|SSN|RFC|RTN|ISIN|LEI|OKPO|CNP.*)$`)

	// These identifiers may be all letters.
	lettersLabel = regexp.MustCompile(`SWIFT/BIC|Tail Number|Call Sign`)
)

// isIdentifier judges a value that the US Treasury has labelled.
func isIdentifier(label, value string) bool {
	return !noteLabel.MatchString(label) && (hasDigit(value) || lettersLabel.MatchString(label))
}

// treasuryNumbers gives a value as it is, unless words stand beside the number, as in "16218702 (Medellin)".
func treasuryNumbers(value string) []string {
	if strings.Contains(value, " ") && strings.ContainsFunc(value, unicode.IsLower) {
		if numbers := numbersIn(value); numbers != nil {
			return numbers
		}
	}
	return []string{value}
}

var (
	// Numbering such as "(2)", and dates.
	notANumber = regexp.MustCompile(`\(?\b\d\d?\)|\b\d\d?[./-]\d\d?[./-](?:19|20)\d\d\b|` +
		`(?i:\b(?:\d\d? )?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? (?:\d\d?, )?\d{4}\b)`)

	// Groups that each have a digit, perhaps after a series of capitals, as in "D 000912" or "45 09 123456".
	numberInText = regexp.MustCompile(`(?:\b([A-Z]{1,4}) )?\b(` + numberGroup + `(?: ` + numberGroup + `)*)`)

	loneYear = regexp.MustCompile(`^(19|20)\d\d$`)
)

const (
	numberGroup    = `(?:[A-Z]+[/-]?)*\d(?:[A-Z\d./-]*[A-Z\d])?`
	shortestInText = 4
)

// numbersIn gives the identifiers in a text that may be one number, or prose such as
// "(1) K929139 (Tunisian), issued on 14 Feb 1995 (2) INN 7706061801".
func numbersIn(text string) (numbers []string) {
	add := func(number string) {
		key := score.FoldIdentifier(number)
		if !slices.ContainsFunc(numbers, func(other string) bool { return score.FoldIdentifier(other) == key }) {
			numbers = append(numbers, number)
		}
	}
	if text = strings.TrimSpace(text); !hasDigit(text) {
		return nil
	}
	if !strings.ContainsAny(text, " (),;:|\n") {
		return []string{text}
	}
	if !strings.ContainsAny(text, "(),;:|\n") && !strings.ContainsFunc(text, unicode.IsLower) {
		add(text)
	}
	for _, match := range numberInText.FindAllStringSubmatch(notANumber.ReplaceAllString(text, ";"), -1) {
		series, number := match[1], match[2]
		if len(number) < shortestInText || loneYear.MatchString(number) {
			continue
		}
		if series != "" {
			add(match[0])
		}
		if len(series) != 1 { // a longer one may be a label
			add(number)
		}
	}
	return numbers
}

// labelled matches an identifier with its scheme and country, as in "Tax ID No. 7724244406 (Russia)".
var labelled = regexp.MustCompile(`^(?:alt\. )?` +
	`(?:[^\d(]*(?:Number|No\.|ID|#|R\.F\.C\.|SWIFT/BIC|D-U-N-S|Passport) +)?` +
	`(.+?)(?: \(\D+\))?(?: (?:issued|expires) .*)?$`)

// withoutLabel gives an identifier as a script will look it up.
func withoutLabel(identifier string) string {
	if !strings.Contains(identifier, " ") {
		return identifier
	}
	if match := labelled.FindStringSubmatch(identifier); match != nil {
		return match[1]
	}
	return identifier
}
