package compile

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/yuin/gopher-lua/ast"
	"github.com/yuin/gopher-lua/parse"

	"github.com/assay-engine/assay/engine/sandbox/internal/vm"
	"github.com/assay-engine/assay/engine/score"
)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func parseSource(source string) ([]ast.Stmt, *score.Diagnostic) {
	if len(source) > MaxSourceBytes {
		return nil, &score.Diagnostic{
			Line: 1, Message: fmt.Sprintf("the script is larger than the limit of %d KiB", MaxSourceBytes>>10),
		}
	}
	source = lineEnds.Replace(strings.TrimPrefix(source, "\uFEFF"))
	lines := strings.Split(strings.TrimRight(source, "\n"), "\n")
	for i, line := range lines {
		if !utf8.ValidString(line) || strings.Contains(line, "\x00") {
			return nil, &score.Diagnostic{Line: i + 1, Message: "the script is not UTF-8 text; save it as UTF-8"}
		}
	}
	body, err := parse.Parse(strings.NewReader(source), vm.ChunkName)
	if err == nil {
		return body, nil
	}
	if syntax, ok := errors.AsType[*parse.Error](err); ok {
		return nil, syntaxFault(syntax, lines)
	}
	return nil, &score.Diagnostic{Line: 1, Message: "the script cannot be parsed: " + err.Error()}
}

// slips are the habits of other languages, by the character at which the parser gives up.
var slips = map[rune]string{
	'!': `; Lua writes "~=" and "not"`,
	'&': `; Lua writes "and"`,
	'|': `; Lua writes "or"`,
	'“': "; use straight quotes", '”': "; use straight quotes", '‘': "; use straight quotes", '’': "; use straight quotes",
}

// mistakes are the usual ones that are made of valid tokens, by the text on each side of where the parser gives up.
var mistakes = []struct {
	before, after *regexp.Regexp
	advice        string
}{
	{
		regexp.MustCompile(`\bcontinue\s*$`), regexp.MustCompile(``),
		`; Lua has no "continue", so put the rest of the loop in an "if"`,
	},
	{regexp.MustCompile(``), regexp.MustCompile(`^([-+*/]|\.\.)=`), "; write it in full, as in n = n + 1"},
	{
		regexp.MustCompile(`/$`), regexp.MustCompile(`^/`),
		`; a comment starts with "--", and math.floor(a / b) divides whole`,
	},
	{regexp.MustCompile(``), regexp.MustCompile(`^//`), `; a comment starts with "--"`},
	{
		regexp.MustCompile(`\b(if|elseif|while|until) [^\n{]*$`), regexp.MustCompile(`^=($|[^=])`),
		`; to compare, write "=="`,
	},
	{regexp.MustCompile(`\n\s*$`), regexp.MustCompile(`^\w+ *=($|[^=])`), "; is a comma missing before it?"},
}

func adviceAt(before, after string) string {
	for _, mistake := range mistakes {
		if mistake.after.MatchString(after) && mistake.before.MatchString(before) {
			return mistake.advice
		}
	}
	return ""
}

func syntaxFault(syntax *parse.Error, lines []string) *score.Diagnostic {
	line, column := syntax.Pos.Line, syntax.Pos.Column
	atEnd := line == parse.EOF || line > len(lines)
	switch {
	case atEnd && strings.Contains(syntax.Message, "multiline"):
		// The token is all that follows the opening bracket.
		line = max(len(lines)-strings.Count(strings.TrimRight(syntax.Token, "\n"), "\n"), 1)
		return &score.Diagnostic{Line: line, Message: "syntax error: a long string or comment is never closed"}
	case syntax.Message == "unterminated string":
		if line--; atEnd {
			line = len(lines)
		}
		return &score.Diagnostic{Line: line, Message: "syntax error: a string is not closed on its line"}
	case atEnd:
		return &score.Diagnostic{
			Line: len(lines), Message: `syntax error: the script ends too soon; is an "end" or a "}" missing?`,
		}
	}
	text := lines[line-1]
	start := min(max(column-1, 0), len(text))
	message := fmt.Sprintf("syntax error near %.40q", syntax.Token)
	switch {
	case syntax.Message == "Invalid token":
		character, _ := utf8.DecodeRuneInString(text[start:])
		message = fmt.Sprintf("syntax error: unexpected character %q%s", character, slips[character])
	case syntax.Message != "syntax error" && syntax.Message != "parse error":
		message += ": " + syntax.Message
	case strings.HasSuffix(text[:min(column, len(text))], syntax.Token):
		start = max(min(column, len(text))-len(syntax.Token), 0)
		message += adviceAt(strings.Join(append(lines[:line-1:line-1], text[:start]), "\n"), text[start:])
	}
	return &score.Diagnostic{Line: line, Column: utf8.RuneCountInString(text[:start]) + 1, Message: message}
}
