// Package keys says what a company can be found by: its members' documents, its name, and the values that algorithms
// count. Redis indexes these keys for unfiled work and the database for the rest, so a change here needs a migration.
//
// members.go reads members and their documents, and placeholder.go knows the stand-ins for "not known".
package keys

import (
	"slices"
	"strconv"
	"strings"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/names"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/record"
)

// Field is a part of a company that can be indexed: one of the constants, or the path of a counted field.
type Field string

// No counted field can be named as these are.
const (
	Documents Field = "(documents)"
	Names     Field = "(names)"
)

// IsCounted reports whether the field is one that an algorithm names in its counts.
func (f Field) IsCounted() bool { return f != Documents && f != Names }

// asksForSimilar spares other scripts the indexing of names, which have many keys.
func asksForSimilar(algorithm *engine.Algorithm) bool {
	in := func(source string) bool {
		return strings.Count(source, ".similar") > strings.Count(source, ".similarity")
	}
	return in(algorithm.Source) || slices.ContainsFunc(algorithm.Modules, func(m score.Module) bool { return in(m.Source) })
}

// FieldsOf gives the fields that some algorithms look up, in order.
func FieldsOf(algorithms ...*engine.Algorithm) (fields []Field) {
	for _, algorithm := range algorithms {
		for _, path := range algorithm.Counts {
			fields = append(fields, Field(path))
		}
		if algorithm.Links {
			fields = append(fields, Documents)
		}
		if algorithm.Links && asksForSimilar(algorithm) {
			fields = append(fields, Names)
		}
	}
	slices.Sort(fields)
	return slices.Compact(fields)
}

// Of gives a company's keys in one field, each once and in order.
func (f Field) Of(company *score.Company) (keys []record.Key) {
	switch f {
	case Documents:
		for _, document := range DocumentsOf(company) {
			keys = append(keys, document.Key)
		}
	case Names:
		keys = OfName(company.Name)
	default:
		keys = f.appendCounted(nil, company.Data, string(f))
	}
	slices.SortFunc(keys, record.Key.Compare)
	return slices.Compact(keys)
}

// Unfiled gives the keys by which Redis must find an evaluation of a company, while the fields are in use.
// One that repeats the facts of another, as a retry does, is no submission to be counted.
func Unfiled(company *score.Company, fields []Field, repeat bool) (keys []record.Key) {
	if slices.Contains(fields, Documents) {
		keys = append(keys, OfCompany(record.RefOf(company.Key())))
	}
	for _, field := range fields {
		if !repeat || !field.IsCounted() {
			keys = append(keys, field.Of(company)...)
		}
	}
	return keys
}

// OfCompany is the key of the company itself. The database needs none, since it has the current evaluations.
func OfCompany(company record.CompanyRef) record.Key {
	return record.KeyOf("(company)", string(company[:]))
}

// OfName gives keys of which a similar name has at least one.
func OfName(name string) (keys []record.Key) {
	for _, text := range names.LookalikeKeys(name) {
		keys = append(keys, record.KeyOf(string(Names), text))
	}
	return keys
}

// appendCounted follows what is left of the field's path. A list stands for each of its items.
func (f Field) appendCounted(keys []record.Key, data score.Data, path string) []record.Key {
	switch {
	case data.Kind() == score.List:
		for _, item := range data.All() {
			keys = f.appendCounted(keys, item, path)
		}
	case path != "":
		name, rest, _ := strings.Cut(path, ".")
		return f.appendCounted(keys, data.Field(name), rest)
	default:
		if value := countedText(data); value != "" {
			keys = append(keys, record.KeyOf(string(f), value))
		}
	}
	return keys
}

// countedText is empty for what is no value. A number equals the text of its digits.
func countedText(value score.Data) string {
	switch value.Kind() {
	case score.Number:
		return strconv.FormatFloat(value.Number(), 'f', -1, 64)
	case score.True, score.False:
		return strconv.FormatBool(value.Kind() == score.True)
	}
	if value.Kind() == score.Object || value.Kind() == score.List {
		return wholeText(value)
	}
	if isBlank(score.FoldIdentifier(value.Text())) {
		return ""
	}
	return strings.ToLower(strings.ToUpper(strings.TrimSpace(value.Text()))) // both, for letters such as the final sigma
}

// wholeText is equal for objects with equal values under the same keys, such as two addresses.
func wholeText(value score.Data) string {
	var parts []string
	for name, part := range value.All() {
		if text := countedText(part); text != "" {
			parts = append(parts, name+"\x00"+text)
		}
	}
	slices.Sort(parts)
	return strings.Join(parts, "\x00")
}
