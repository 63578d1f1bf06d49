package console

import (
	"embed"
	"fmt"
	"html/template"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/alecthomas/chroma/v2"
	"github.com/go-json-experiment/json/jsontext"
	lru "github.com/hashicorp/golang-lru/v2"
)

// The file is chroma's own. Importing it from there would bring in some 250 other languages.
//
//go:embed lexer/lua.xml
var lexerFile embed.FS

var luaLexer = sync.OnceValue(func() chroma.Lexer { return chroma.MustNewXMLLexer(lexerFile, "lexer/lua.xml") })

// codeLine is the tokens of one line, without its end.
type codeLine []chroma.Token

// highlighted spares the lexer, which is the slowest part of a review page. Versions never change.
var highlighted, _ = lru.New[string, []codeLine](64)

// lexerPatience bounds the work on a script that makes the lexer backtrack. What is left stays plain.
const lexerPatience = time.Second

func highlight(source string) []codeLine {
	if lines, ok := highlighted.Get(source); ok {
		return lines
	}
	lines := []codeLine{nil}
	for _, token := range luaTokens(strings.TrimSuffix(strings.ReplaceAll(source, "\r\n", "\n"), "\n")) {
		for i, text := range strings.Split(token.Value, "\n") {
			if i > 0 {
				lines = append(lines, nil)
			}
			lines[len(lines)-1] = append(lines[len(lines)-1], chroma.Token{Type: token.Type, Value: text})
		}
	}
	highlighted.Add(source, lines)
	return lines
}

// uncoloured is [highlight] for a text that is not Lua.
func uncoloured(text string) (lines []codeLine) {
	for line := range strings.Lines(text) {
		lines = append(lines, codeLine{{Type: chroma.Text, Value: strings.TrimSuffix(line, "\n")}})
	}
	return lines
}

// luaTokens always add up to the source, so that a reviewer sees all of it whatever the lexer makes of it.
func luaTokens(source string) (tokens []chroma.Token) {
	next, err := luaLexer().Tokenise(&chroma.TokeniseOptions{State: "root"}, source)
	for start := time.Now(); err == nil && time.Since(start) < lexerPatience; {
		token := next()
		if token == chroma.EOF || !strings.HasPrefix(source, token.Value) {
			break
		}
		tokens, source = append(tokens, token), source[len(token.Value):]
	}
	return append(tokens, chroma.Token{Type: chroma.Text, Value: source})
}

func (l codeLine) text() string { return chroma.Stringify(l...) }

// HTML gives the line in colour.
func (l codeLine) HTML() template.HTML { return l.marked(0, 0) }

// marked is [codeLine.HTML] with the bytes from one offset to another set off.
func (l codeLine) marked(from, to int) template.HTML {
	var out strings.Builder
	for _, token := range l {
		text, class := token.Value, classOf(token.Type)
		start, end := min(max(from, 0), len(text)), min(max(to, 0), len(text))
		writeSpan(&out, class, text[:start])
		writeSpan(&out, strings.TrimSpace(class+" changed"), text[start:end])
		writeSpan(&out, class, text[end:])
		from, to = from-len(text), to-len(text)
	}
	return template.HTML(out.String())
}

func writeSpan(out *strings.Builder, class, text string) {
	text = unseen.ReplaceAllStringFunc(template.HTMLEscapeString(text), spellOut)
	if class != "" && text != "" {
		text = `<span class="` + class + `">` + text + `</span>`
	}
	out.WriteString(text)
}

// unseen is the characters that would make code read otherwise than it runs: a lone carriage return ends a comment,
// some reorder text, and others take no room, so that two strings which look the same are not.
var unseen = regexp.MustCompile(`[\x00-\x08\x0a-\x1f\x7f-\x{9f}\p{Cf}\p{Zl}\p{Zp}]`)

func spellOut(character string) string {
	return fmt.Sprintf(`<span class="unseen">%U</span>`, []rune(character)[0])
}

// classOf gives the classes that the editor uses too.
func classOf(kind chroma.TokenType) string {
	switch {
	case kind.InCategory(chroma.Comment):
		return "t-comment"
	case kind.InSubCategory(chroma.LiteralString):
		return "t-string"
	case kind.InSubCategory(chroma.LiteralNumber), kind == chroma.KeywordConstant:
		return "t-number"
	case kind.InCategory(chroma.Keyword), kind == chroma.OperatorWord:
		return "t-keyword"
	case kind == chroma.NameFunction:
		return "t-function"
	}
	return ""
}

// maxShownJSON keeps a page light. The whole record is a link away.
const maxShownJSON = 64 << 10

func indentJSON(value jsontext.Value) string {
	value = value.Clone()
	_ = value.Indent(jsontext.WithIndent("  ")) // what is not JSON is shown as it is
	if len(value) > maxShownJSON {
		shown := strings.ToValidUTF8(string(value[:maxShownJSON]), "")
		return shown + "\n… and " + count(len(value)-maxShownJSON) + " more bytes"
	}
	return string(value)
}
