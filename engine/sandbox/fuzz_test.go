package sandbox

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/assay-engine/assay/engine/score"
)

// checkSound fails on a panic, a stall, an outcome that cannot be stored, or one that a second run does not repeat.
func checkSound(t *testing.T, run func() Outcome) {
	t.Helper()
	outcome := run()
	if outcome.Error != nil && (!outcome.Error.Repeatable() || outcome.Error.Line < 1) {
		t.Fatalf("%+v", *outcome.Error)
	}
	if _, err := json.Marshal(score.Run{Context: outcome.Context, Reason: outcome.Reason, Log: outcome.Log, Error: outcome.Error}); err != nil {
		t.Fatal(err)
	}
	if again := run(); !reflect.DeepEqual(outcome, again) {
		t.Fatalf("first %+v\nthen  %+v", outcome, again)
	}
}

func FuzzScript(f *testing.F) {
	for _, c := range readLines[luaCase](f, "testdata/cases.jsonl") {
		f.Add(c.Body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		checkSound(t, func() Outcome { return generate(t, body) })
	})
}

// FuzzLibrary feeds the pattern matcher, and the parsers of formats, numerals, dates and JSON.
func FuzzLibrary(f *testing.F) {
	f.Add("the (cat) sat", "%f[%a](%b())(.-)%1$", "<%1>")
	f.Add("-0x1.8p3", "%-+#08.3g %5s %q", "16")
	f.Add("1 July 2019", "D MMMM YYYY", `{"a": [1e400]}`)
	f.Add("2020-02-29T10:00:00+01:00", "[^%]a-]+()", "3")
	f.Fuzz(func(t *testing.T, a, b, c string) {
		body := fmt.Sprintf(`local a, b, c = "%s", "%s", "%s"
			for _, f in ipairs({ string.find, string.match, string.gsub, tonumber, date.parse, date.add_days, json.decode, text.split, math.round }) do
				print(pcall(f, a)) print(pcall(f, a, b)) print(pcall(f, a, c)) print(pcall(f, a, b, c))
			end
			print(pcall(string.format, b, a, c, a))
			for match in a:gmatch(b) do print(match) end
			return 1`, escaped(a), escaped(b), escaped(c))
		checkSound(t, func() Outcome { return generate(t, body) })
	})
}

func escaped(text string) (out []byte) {
	for i := range len(text) {
		out = fmt.Appendf(out, `\%03d`, text[i])
	}
	return out
}
