package sandbox

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-engine/assay/engine/score"
)

func TestDeclaration(t *testing.T) {
	source := strings.Join([]string{
		`local NAME = "a-1_b"`,
		`return { name = NAME, description = "Ação", weight = 0.5, links = true,`,
		`  should_run_for = "true", sources = { "b", "a", "b" },`,
		`  generate_context = function() return { name = 1, should_run_for = 2 } end, evaluate_context = print }`,
	}, "\n")
	want := score.Declaration{Name: "a-1_b", Kind: score.KindAlgorithm, Description: "Ação", Selector: "true", Weight: 0.5, Sources: []string{"a", "b"}, Lists: []string{}, Links: true}
	for _, saved := range []string{source, "\uFEFF" + strings.ReplaceAll(source, "\n", "\r\n"), strings.ReplaceAll(source, "\n", "\r")} {
		program := mustCompile(t, saved)
		if diff := cmp.Diff(want, program.Declaration); diff != "" || program.SelectorLine != 3 {
			t.Errorf("selector on line %d\n%s", program.SelectorLine, diff)
		}
	}
	if weight := mustCompile(t, algorithm("", "")).Declaration.Weight; weight != 1 {
		t.Errorf("the default weight is %v", weight)
	}
}

func TestEveryFaultIsReported(t *testing.T) {
	_, err := Compile(`return {
		name = "Bad Name",
		wieght = 2,
		should_run_for = "1 +",
		weight = 0 / 0,
		sources = "registry",
		lists = { sanctions = true },
		generate_context = function(company)
			return { commpany.name, os.time(), string.lowr("A"), math.random() }
		end,
	}`, func(string) error { return errors.New("it ends too soon") })
	want := `line 1: evaluate_context: is required
line 2: name: must start with a lower-case letter, go on with a-z, 0-9, "_" or "-", and have at most 64 characters
line 3: wieght: unknown key; did you mean "weight"?
line 4: should_run_for: it ends too soon
line 5: weight: must be a finite number from 0 to 1e+12
line 6: sources: must be a table, not a string
line 7: lists: must be a list of at most 100 names, as in { "first", "second" }
line 9: undefined function "string.lowr"; did you mean "lower"?
line 9: math.random is not available to scripts; a decision must be repeatable
line 9: undefined global "commpany"; did you mean "company"?
line 9: os is not available to scripts; the time is world.now`
	if diff := cmp.Diff(want, score.DiagnosticsOf(err).Error()); diff != "" {
		t.Error(diff)
	}
}

func TestFaultsThatEndTheCheck(t *testing.T) {
	for source, want := range map[string]string{
		"":                          `line 1: the script must return a table, as in return { name = … }, but it returns nothing`,
		"\nreturn 'x'":              `line 2: the script must return a table, as in return { name = … }, but it returns a string`,
		"\nreturn { name = namez }": `line 2: undefined global "namez"; did you mean "names"?`,
		"\nwhile true do end":       `line 2: the script ran past the fuel limit of 10000000 steps`,
		"\nerror('no')":             `line 2: no`,
		"return {\na = 1\nb = 2 }":  `line 3: syntax error near "b"; is a comma missing before it?`,
		"return { a = 1 2 }":        `line 1: syntax error near "2"`,
		"return { 'a' = 1 }":        `line 1: syntax error near "="`,
		"if a.b = 1 then end":       `line 1: syntax error near "="; to compare, write "=="`,
		"n += 1":                    `line 1: syntax error near "+"; write it in full, as in n = n + 1`,
		"// note":                   `line 1: syntax error near "/"; a comment starts with "--"`,
		"n = 7 // 2":                `line 1: syntax error near "/"; a comment starts with "--", and math.floor(a / b) divides whole`,
		"while a do\ncontinue\nend": `line 3: syntax error near "end"; Lua has no "continue", so put the rest of the loop in an "if"`,
		"return world.today":        `line 1: undefined global "world"; only generate_context is given it, as its second parameter`,
		"return table.unpack({})":   `line 1: undefined function "table.unpack"; in Lua 5.1 it is unpack`,
		"if a then\nb()\n\n":        `line 2: syntax error: the script ends too soon; is an "end" or a "}" missing?`,
		"\nlocal a = 'x\nlocal b\n": `line 2: syntax error: a string is not closed on its line`,
		"\nlocal a = 'x":            `line 2: syntax error: a string is not closed on its line`,
		"\nlocal a = [[x\ny\nz\n":   `line 2: syntax error: a long string or comment is never closed`,
		"\nif a != b then end":      `line 2: syntax error: unexpected character '!'; Lua writes "~=" and "not"`,
		"local a = “x”":             `line 1: syntax error: unexpected character '“'; use straight quotes`,
		"local\u00a0a":              `line 1: syntax error: unexpected character '\u00a0'`,
		"\n-- S\xe3o Paulo":         `line 2: the script is not UTF-8 text; save it as UTF-8`,
		"\xff\xfer\x00e\x00":        `line 1: the script is not UTF-8 text; save it as UTF-8`,
		"\nbreak":                   `line 2: syntax error: break is outside a loop`,
		"\ngoto done":               `line 2: syntax error: goto and labels are not part of Lua 5.1`,
		"error(1e+x)":               `line 1: syntax error: malformed number "1e+x"`,
		"error(function() f(...) end) function f() end": `line 1: syntax error: "..." is used outside a function that takes it`,
	} {
		if _, err := Compile(source, nil); err == nil || err.Error() != want {
			t.Errorf("%q\ngot  %v\nwant %s", source, err, want)
		}
	}
}
