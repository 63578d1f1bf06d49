package console

import (
	"net/http"
	"regexp"
	"strings"

	"github.com/assay-engine/assay/engine/score"
)

// This file puts the messages that the API and the commands share into the words of a page.

// titles stand for HTTP's names of its statuses.
var titles = map[int]string{
	http.StatusBadRequest:            "That could not be read",
	http.StatusUnauthorized:          "Sign in first",
	http.StatusForbidden:             "You may not do that",
	http.StatusNotFound:              "There is nothing here",
	http.StatusConflict:              "That cannot be done now",
	http.StatusGone:                  "That is no longer kept",
	http.StatusRequestEntityTooLarge: "That is too large",
	http.StatusUnprocessableEntity:   "Something needs correcting",
	http.StatusTooManyRequests:       "Wait a moment",
	http.StatusInternalServerError:   "Something went wrong",
	http.StatusServiceUnavailable:    "Assay cannot answer just now",
}

// optionLabels are those of the fields under "File options", by the flags that they stand for.
var optionLabels = map[string]string{
	"map": "Columns with other names", "encoding": "Encoding", "columns": "Column names", "sheet": "Sheet",
	"entry": "File in a zip", "set": "Fields to fill in", "text": "Columns to keep as text",
	"decimal": "Decimal mark", "date-order": "Dates",
}

var (
	quotedOrFlag = regexp.MustCompile(`"(?:[^"\\]|\\.)*"` +
		`|--(map|encoding|columns|sheet|entry|set|text|decimal|date-order)\b` +
		`( (?:\w+=\S*\w|\w+,[\w,]+|windows-1252|utf-16le|point|comma|dmy|mdy|[A-Z]{2,}|\w+$))?`)
	choiceLabels = strings.NewReplacer(" dmy", " day first", " mdy", " month first")
)

// advice replaces what a message tells a program or a terminal to do.
var advice = []struct {
	given *regexp.Regexp
	shown string
}{
	{regexp.MustCompile(`(send|confirm with) expected_version \d+`), "reload the page and try again"},
	{regexp.MustCompile(`name release \d+ as the one to replace \(.*?\)`), "reload the page and try again"},
	{regexp.MustCompile(`request it, with assay retire .*/retirement_request,`), "press Request retirement,"},
	{regexp.MustCompile(`:? (with )?assay list (confirm|activate) \S+ (\d+)`), " on the page of version $3"},
	{regexp.MustCompile(`, whom POST /admin/users creates`), ""},
	{regexp.MustCompile(`with --bad and --good`), "under File options"},
	{regexp.MustCompile(`\b(country|kind) and (national|birth)_(id|date)\b`), "$1 and $2 $3"},
}

// worded names a field of the form where a message names a flag. What it quotes is the user's, and stays.
func worded(message string) string {
	for _, each := range advice {
		message = each.given.ReplaceAllString(message, each.shown)
	}
	return quotedOrFlag.ReplaceAllStringFunc(message, func(found string) string {
		if found[0] == '"' {
			return found
		}
		parts := quotedOrFlag.FindStringSubmatch(found)
		if parts[2] == "" {
			return "“" + optionLabels[parts[1]] + "”"
		}
		return "“" + optionLabels[parts[1]] + ":" + choiceLabels.Replace(parts[2]) + "”"
	})
}

// fieldOf gives the name of the form's field that a fault is about, by which console.js finds its label.
// A fault with a line is about the content of a file or a script, and its field is one of those.
func fieldOf(fault score.Diagnostic) string {
	if fault.Line > 0 {
		return ""
	}
	return strings.ReplaceAll(strings.TrimPrefix(fault.Field, "--"), "-", "_")
}

// fieldLabel is what a field is called where the form has no label for it.
func fieldLabel(fault score.Diagnostic) string {
	if fault.Line > 0 || strings.ContainsAny(fault.Field, ".[") {
		return fault.Field
	}
	if strings.HasPrefix(fault.Field, "--") {
		return strings.Trim(worded(fault.Field), "“”")
	}
	return words(fault.Field)
}
