package sandbox

import (
	"bytes"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/assay-engine/assay/engine/score"
)

var testTime = time.Date(2026, 3, 14, 15, 9, 26, 0, time.UTC)

const testCompany = `{"name": "Café Açaí Ltda", "national_id": "05.246.123/0001-20", "country": "BR",
	"members": [{"name": "Ana", "share": 60}, {"name": "Bo", "share": 40}],
	"tags": ["a", null, "c"], "none": [], "nothing": {}, "absent": null, "big": 12345678901234567890}`

// algorithm puts the body of generate_context on line 1, and that of evaluate_context on the line after it.
func algorithm(generate, evaluate string) string {
	return `return { name = "test", should_run_for = "true", generate_context = function(company, world) ` + generate +
		"\nend, evaluate_context = function(context) " + evaluate + "\nend }"
}

func mustCompile(t testing.TB, source string) *Program {
	t.Helper()
	program, err := Compile(source, nil)
	if err != nil {
		t.Fatal(err)
	}
	return program
}

func mustCompany(t testing.TB, text string) *score.Company {
	t.Helper()
	company, err := score.ParseCompany([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return company
}

// generate runs a body on the test company. A fault found at upload is given as the outcome's error.
func generate(t testing.TB, body string) Outcome {
	t.Helper()
	program, err := Compile(algorithm(body, ""), nil)
	if err != nil {
		return Outcome{Error: &score.DiagnosticsOf(err)[0]}
	}
	return program.Generate(mustCompany(t, testCompany), World{Now: testTime}, nil)
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func readLines[T any](t testing.TB, path string) (items []T) {
	t.Helper()
	for line := range bytes.Lines([]byte(readFile(t, path))) {
		var item T
		if err := json.Unmarshal(line, &item); err != nil {
			t.Fatal(err)
		}
		items = append(items, item)
	}
	return items
}

type luaCase struct {
	Name     string `json:"name"`
	Body     string `json:"body"`
	Expected any    `json:"expected"`
	Limit    string `json:"limit"`
}

// These are the cases in which gopher-lua, used as it comes, differs from Lua 5.1.5.
func TestKnownDifferences(t *testing.T) {
	for _, c := range readLines[luaCase](t, "testdata/cases.jsonl") {
		t.Run(c.Name, func(t *testing.T) {
			outcome := generate(t, c.Body)
			if c.Name == "recursion_1000" && outcome.Error != nil && strings.Contains(outcome.Error.Message, "depth limit") {
				return
			}
			got, _ := score.DecodeJSON(outcome.Context)
			if !reflect.DeepEqual(got, c.Expected) {
				t.Errorf("got %s (%v), want %v", outcome.Context, outcome.Error, c.Expected)
			}
		})
	}
}

// expect takes the context as JSON, or "error: " and a part of the error.
func expect(t *testing.T, name string, got Outcome, want string) {
	t.Helper()
	if message, isError := strings.CutPrefix(want, "error: "); isError {
		if got.Error == nil || !strings.Contains(got.Error.Error(), message) {
			t.Errorf("%s\ngot %s (%v), want %s", name, got.Context, got.Error, want)
		}
	} else if string(got.Context) != want {
		t.Errorf("%s\ngot %s (%v), want %s", name, got.Context, got.Error, want)
	}
}

func expectAll(t *testing.T, cases map[string]string) {
	t.Helper()
	for body, want := range cases {
		expect(t, body, generate(t, body), want)
	}
}
